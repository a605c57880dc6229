#include "core/tensor/tensor.h"

#include <algorithm>

#include "core/base/varint.h"

namespace tare {
namespace {

constexpr char string_data_tag = 6 << 3 | 2;

}  // namespace

const std::string* Extras::find(std::string_view key) const {
  const auto found = std::ranges::find(metadata, key, &Entry::key);
  return found == metadata.end() ? nullptr : &found->value;
}

TensorPtr make_tensor(ElementType type, Dims dims, PayloadPtr data) {
  return std::make_shared<const Tensor>(Tensor{type, std::move(dims), std::move(data)});
}

void append_string_item(std::string& data, std::string_view item) {
  data += string_data_tag;
  append_varint(data, item.size());
  data += item;
}

TensorPtr make_string_tensor(Dims dims, const std::vector<std::string>& items) {
  std::string data;
  for (const std::string& item : items) append_string_item(data, item);
  return make_tensor(ElementType::string, std::move(dims), memory_payload(std::move(data)));
}

std::vector<std::string> string_items(const Tensor& tensor) {
  std::vector<std::string> items;
  const std::string data = tensor.data->read_all();
  std::string_view rest = data;
  for (uint64_t tag = 0, length = 0; take_varint(rest, tag) && take_varint(rest, length);) {
    items.emplace_back(rest.substr(0, length));
    rest.remove_prefix(items.back().size());
  }
  return items;
}

std::string describe(const Tensor& tensor) {
  return type_name(tensor.type) + " " + format_dims(tensor.dims);
}

}  // namespace tare
