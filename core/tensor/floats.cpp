#include "core/tensor/floats.h"

#include <algorithm>
#include <cstring>

#include "core/base/parallel.h"
#include "core/tensor/kernels.h"
#include "core/tensor/numbers.h"

namespace tare {

bool is_float_sized(ElementType type) {
  return type == ElementType::float32 || type == ElementType::float16 ||
         type == ElementType::bfloat16;
}

void read_floats(const Tensor& tensor, uint64_t first, std::span<float> out) {
  if (tensor.type == ElementType::float32) {
    tensor.data->read(first * sizeof(float), std::as_writable_bytes(out));
  } else if (is_float_sized(tensor.type)) {
    const Buffer<uint16_t> halves(out.size());
    tensor.data->read(first * sizeof(uint16_t), std::as_writable_bytes(halves.span()));
    (tensor.type == ElementType::float16 ? kernels().from_half : kernels().from_bfloat)(
        halves.span(), out);
  } else {
    const Buffer<double> wide(out.size());
    read_numbers(tensor, first, wide.span());
    std::ranges::transform(wide.span(), out.begin(),
                           [](double value) { return static_cast<float>(value); });
  }
}

void store_floats(std::span<const float> values, ElementType type, std::span<std::byte> out) {
  if (type == ElementType::float32) {
    // g++ 12 would make a loop over single bytes of std::ranges::copy.
    if (!values.empty()) std::memcpy(out.data(), values.data(), values.size_bytes());
  } else {
    (type == ElementType::float16 ? kernels().to_half : kernels().to_bfloat)(
        values, elements_of<uint16_t>(out));
  }
}

void for_each_float_block(const Tensor& tensor, Progress& progress,
                          const std::function<void(uint64_t first, std::span<float>)>& visit) {
  const uint64_t count = tensor.count();
  parallel_for((count + block_floats - 1) / block_floats, [&](size_t block) {
    const uint64_t first = block * block_floats;
    const Buffer<float> values(std::min<uint64_t>(block_floats, count - first));
    read_floats(tensor, first, values.span());
    visit(first, values.span());
    progress.advance(packed_bytes(tensor.type, values.span().size()));
  });
}

}  // namespace tare
