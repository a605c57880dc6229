#include "core/shapes/facts.h"

#include <cstring>

namespace tare {
namespace {

bool holds_items(ElementType type) {
  return type == ElementType::int64 || type == ElementType::int32 || type == ElementType::boolean;
}

}  // namespace

TensorPtr Fact::as_tensor() const {
  const auto values = numbers();
  const auto shape = fixed_dims();
  if (!values || !shape) return nullptr;
  std::string bytes;
  for (const int64_t value : *values)
    bytes.append(reinterpret_cast<const char*>(&value), bit_width(element) / 8);
  return make_tensor(element, *shape, memory_payload(std::move(bytes)));
}

Fact tensor_fact(const Tensor& tensor) {
  Fact fact{tensor.type, Exprs(tensor.dims.begin(), tensor.dims.end())};
  if (!holds_items(tensor.type) || tensor.count() > Fact::most_items || tensor.opaque ||
      !tensor.data->readable()) {
    return fact;
  }
  const std::string bytes = tensor.data->read_all();
  const size_t width = bit_width(tensor.type) / 8;
  fact.items.emplace();
  for (size_t offset = 0; offset < bytes.size(); offset += width) {
    int64_t value = 0;
    std::memcpy(&value, &bytes[offset], width);
    if (tensor.type == ElementType::int32) value = static_cast<int32_t>(value);
    if (tensor.type == ElementType::boolean) value = value != 0 ? 1 : 0;
    fact.items->emplace_back(value);
  }
  return fact;
}

std::string dimension_key(const std::string& input, size_t axis, const Dim& dim) {
  return dim.symbol.empty() ? input + "[" + std::to_string(axis) + "]" : dim.symbol;
}

const Fact& Facts::operator[](ValueId value) const {
  static const Fact nothing;
  return value.index < by_value.size() ? by_value[value.index] : nothing;
}

}  // namespace tare
