#include "core/tensor/narrowing.h"

#include <algorithm>
#include <cmath>

#include "core/tensor/floats.h"
#include "core/tensor/kernels.h"
#include "core/tensor/numbers.h"
#include "core/tensor/remembered.h"

namespace tare {
namespace {

using Candidates = std::vector<ElementType>;

Candidates narrower_candidates(ElementType type) {
  using enum ElementType;
  Candidates types;
  if (type == float32 || type == float64) {
    types = {float16, bfloat16, float32};
  } else if (std::ranges::count(Candidates{int16, uint16, int32, uint32, int64, uint64}, type) >
             0) {
    types = {int8, uint8, int16, uint16, int32, uint32};
  }
  std::erase_if(types, [&](ElementType each) { return bit_width(each) >= bit_width(type); });
  return types;
}

void strike_inexact_halves(std::span<const float> values, Candidates& types) {
  if (kernels().extent(values).nans > 0) types.clear();
  const Buffer<uint16_t> halves(values.size());
  const Buffer<float> back(values.size());
  std::erase_if(types, [&](ElementType type) {
    if (type == ElementType::float32) return false;
    const bool is_half = type == ElementType::float16;
    (is_half ? kernels().to_half : kernels().to_bfloat)(values, halves.span());
    (is_half ? kernels().from_half : kernels().from_bfloat)(halves.span(), back.span());
    return kernels().deviation(values, back.span()).changed > 0;
  });
}

void strike_inexact(const Tensor& tensor, uint64_t first, size_t count, Candidates& types) {
  const Buffer<float> floats(count);
  if (tensor.type == ElementType::float32) {
    read_floats(tensor, first, floats.span());
    return strike_inexact_halves(floats.span(), types);
  }
  const Buffer<double> wide(count);
  read_numbers(tensor, first, wide.span());
  if (tensor.type == ElementType::float64) {
    std::ranges::transform(wide.span(), floats.span().begin(),
                           [](double value) { return static_cast<float>(value); });
    if (!std::ranges::equal(wide.span(), floats.span())) types.clear();
    return strike_inexact_halves(floats.span(), types);
  }
  const auto range = std::ranges::minmax(wide.span());
  std::erase_if(types, [&](ElementType type) {
    const double values = std::ldexp(1, bit_width(type));
    const double least = type_name(type).starts_with('u') ? 0 : -values / 2;
    return range.min < least || range.max >= least + values;
  });
}

}  // namespace

std::vector<ElementType> exact_narrower_types(const Tensor& tensor, Progress& progress) {
  return remembered(tensor, "narrower types", [&] {
    Candidates types = narrower_candidates(tensor.type);
    size_t step = 64;
    for (uint64_t first = 0; first < tensor.count() && !types.empty(); step = block_floats) {
      const size_t count = std::min<uint64_t>(step, tensor.count() - first);
      strike_inexact(tensor, first, count, types);
      progress.advance(packed_bytes(tensor.type, count));
      first += count;
    }
    return types;
  });
}

}  // namespace tare
