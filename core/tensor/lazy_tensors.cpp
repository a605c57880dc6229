#include "core/tensor/lazy_tensors.h"

#include <algorithm>
#include <cstring>

#include "core/base/error.h"
#include "core/base/os/spill.h"
#include "core/tensor/floats.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

class GeneratedPayload final : public Payload {
 public:
  GeneratedPayload(uint64_t size, size_t unit_bytes, size_t block_bytes, ByteSource source)
      : Payload(size),
        unit_(unit_bytes),
        block_(std::max(unit_bytes, block_bytes / unit_bytes * unit_bytes)),
        source_(std::move(source)) {}

  void read(uint64_t offset, std::span<std::byte> out) const override {
    if (out.empty()) return;
    const uint64_t end = offset + out.size();
    const uint64_t first = offset / unit_ * unit_;
    const uint64_t last = std::min(size(), (end + unit_ - 1) / unit_ * unit_);
    const Buffer<std::byte> buffer(std::min<uint64_t>(block_, last - first));
    for (uint64_t start = first; start < last; start += block_) {
      const auto block = buffer.span().first(std::min<uint64_t>(block_, last - start));
      source_(start, block);
      const uint64_t from = std::max(start, offset);
      std::memcpy(out.data() + (from - offset), block.data() + (from - start),
                  std::min(end, start + block.size()) - from);
    }
  }

 private:
  size_t unit_;
  size_t block_;
  ByteSource source_;
};

template <typename T>
TensorPtr computed_as(ElementType type, Dims dims, ElementSource source) {
  const uint64_t size = element_count(dims).value_or(0) * sizeof(T);
  auto fill = [source = std::move(source)](uint64_t offset, std::span<std::byte> out) {
    const Buffer<double> wide(out.size() / sizeof(T));
    source(offset / sizeof(T), wide.span());
    std::ranges::transform(wide.span(), elements_of<T>(out).begin(),
                           [](double value) { return static_cast<T>(value); });
  };
  return make_tensor(type, std::move(dims),
                     generated_payload(size, sizeof(T), 8192 * sizeof(T), std::move(fill)));
}

}  // namespace

PayloadPtr generated_payload(uint64_t size, size_t unit_bytes, size_t block_bytes,
                             ByteSource source) {
  PayloadPtr data =
      std::make_shared<GeneratedPayload>(size, unit_bytes, block_bytes, std::move(source));
  return size <= small_tensor_bytes ? memory_payload(data->read_all()) : data;
}

TensorPtr spilled_tensor(ElementType type, Dims dims, std::shared_ptr<const Spill> bytes) {
  const uint64_t size = packed_bytes(type, element_count(dims).value_or(0));
  const auto read = [bytes = std::move(bytes)](uint64_t offset, std::span<std::byte> out) {
    bytes->read(offset, out);
  };
  return make_tensor(type, std::move(dims), generated_payload(size, 1, chunk_bytes, read));
}

TensorPtr computed(ElementType type, Dims dims, ElementSource source) {
  const auto make = [&](auto as) { return as(type, std::move(dims), std::move(source)); };
  switch (type) {
    case ElementType::float32:
      return make(computed_as<float>);
    case ElementType::float64:
      return make(computed_as<double>);
    case ElementType::int8:
      return make(computed_as<int8_t>);
    case ElementType::uint8:
      return make(computed_as<uint8_t>);
    case ElementType::int16:
      return make(computed_as<int16_t>);
    case ElementType::uint16:
      return make(computed_as<uint16_t>);
    case ElementType::int32:
      return make(computed_as<int32_t>);
    case ElementType::uint32:
      return make(computed_as<uint32_t>);
    default:
      fail("a tensor of {} cannot be computed", type_name(type));
  }
}

TensorPtr converted(const TensorPtr& tensor, ElementType type) {
  if (!is_float_sized(type)) {
    return computed(type, tensor->dims, [tensor](uint64_t first, std::span<double> out) {
      read_numbers(*tensor, first, out);
    });
  }
  const size_t width = bit_width(type) / 8;
  const auto fill = [tensor, type, width](uint64_t offset, std::span<std::byte> out) {
    const Buffer<float> values(out.size() / width);
    read_floats(*tensor, offset / width, values.span());
    store_floats(values.span(), type, out);
  };
  return make_tensor(type, tensor->dims,
                     generated_payload(tensor->count() * width, width, block_floats * width, fill));
}

TensorPtr with_data(const Tensor& old, PayloadPtr data) {
  Tensor tensor = old;
  // float_data holds the same bytes as raw_data; other typed fields do not.
  const bool stays_typed = old.typed_data && old.type == ElementType::float32;
  tensor.typed_data = stays_typed ? data : nullptr;
  if (old.storage == Tensor::Storage::typed && !stays_typed) tensor.storage = Tensor::Storage::raw;
  tensor.data = std::move(data);
  std::erase_if(tensor.external, [](const Entry& entry) { return entry.key == "checksum"; });
  return std::make_shared<const Tensor>(std::move(tensor));
}

}  // namespace tare
