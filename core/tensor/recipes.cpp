#include "core/tensor/recipes.h"

#include <algorithm>
#include <cstring>

#include "core/tensor/numbers.h"

namespace tare {
namespace {

template <typename T>
class ComputedPayload final : public Payload {
 public:
  ComputedPayload(uint64_t count, ElementSource source)
      : Payload(count * sizeof(T)), source_(std::move(source)) {}

  void read(uint64_t offset, std::span<std::byte> out) const override {
    constexpr size_t block = 4096;
    std::array<double, block> wide;
    std::array<T, block> narrow;
    while (!out.empty()) {
      const size_t skipped = offset % sizeof(T);
      const size_t length = std::min(out.size(), block * sizeof(T) - skipped);
      const size_t count = (skipped + length + sizeof(T) - 1) / sizeof(T);
      source_(offset / sizeof(T), std::span(wide).first(count));
      for (size_t i = 0; i < count; ++i) narrow[i] = static_cast<T>(wide[i]);
      std::memcpy(out.data(), std::as_bytes(std::span(narrow)).data() + skipped, length);
      out = out.subspan(length);
      offset += length;
    }
  }

 private:
  ElementSource source_;
};

template <typename T>
PayloadPtr computed_payload(uint64_t count, ElementSource source) {
  return std::make_shared<ComputedPayload<T>>(count, std::move(source));
}

using PayloadMaker = PayloadPtr (*)(uint64_t, ElementSource);

PayloadMaker maker_for(ElementType type) {
  switch (type) {
    case ElementType::float32:
      return computed_payload<float>;
    case ElementType::float64:
      return computed_payload<double>;
    case ElementType::int8:
      return computed_payload<int8_t>;
    case ElementType::uint8:
      return computed_payload<uint8_t>;
    default:
      return nullptr;
  }
}

}  // namespace

TensorPtr computed(ElementType type, Dims dims, ElementSource source) {
  PayloadPtr data = maker_for(type)(element_count(dims).value_or(0), std::move(source));
  if (data->size() <= small_tensor_bytes) data = memory_payload(data->read_all());
  return make_tensor(type, std::move(dims), std::move(data));
}

TensorPtr converted(const TensorPtr& tensor, ElementType type) {
  return computed(type, tensor->dims, [tensor](uint64_t first, std::span<double> out) {
    read_numbers(*tensor, first, out);
  });
}

}  // namespace tare
