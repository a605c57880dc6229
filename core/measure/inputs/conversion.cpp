#include "core/measure/inputs/conversion.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>

#include "core/base/error.h"
#include "core/base/os/spill.h"
#include "core/tensor/floats.h"
#include "core/tensor/kernels.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

uint64_t encoded_element(ElementType type, double value) {
  if (type == ElementType::float64) return std::bit_cast<uint64_t>(value);
  if (type == ElementType::complex64) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return static_cast<int64_t>(is_floating(type) ? std::min(std::abs(value), 1.0) * 48 : value);
}

struct NumberRange {
  double least = 0;
  double most = 0;
};

/// Empty for a type that arrays are not converted to.
std::optional<NumberRange> range_of(ElementType type) {
  // Values pass through a double, which tells integers apart only up to here.
  constexpr double exact = 0x1p53 - 1;
  const double count = std::exp2(bit_width(type));
  switch (type) {
    case ElementType::boolean:
      return NumberRange{0, 1};
    case ElementType::int8:
    case ElementType::int16:
    case ElementType::int32:
    case ElementType::int64:
      return NumberRange{std::max(-count / 2, -exact), std::min(count / 2 - 1, exact)};
    case ElementType::uint8:
    case ElementType::uint16:
    case ElementType::uint32:
    case ElementType::uint64:
      return NumberRange{0, std::min(count - 1, exact)};
    case ElementType::float16:
      return NumberRange{-largest_half, largest_half};
    case ElementType::bfloat16:
    case ElementType::float32:
      return NumberRange{-FLT_MAX, FLT_MAX};
    case ElementType::float64:
      return NumberRange{-DBL_MAX, DBL_MAX};
    default:
      return std::nullopt;
  }
}

bool has_shape_of(const Tensor& array, const ModelInput& input) {
  if (!input.type->shape) return true;
  if (input.shape.size() != array.dims.size()) return false;
  for (size_t axis = 0; axis < array.dims.size(); ++axis) {
    if (input.fixed_size(axis).value_or(array.dims[axis]) != array.dims[axis]) return false;
  }
  return true;
}

}  // namespace

TensorPtr make_array(ElementType type, const Dims& dims,
                     const std::function<double(uint64_t index)>& value_at) {
  const uint64_t count = element_count(dims).value_or(0);
  const size_t width = std::max(1, bit_width(type) / 8);
  std::string bytes(packed_bytes(type, count), '\0');
  if (is_float_sized(type)) {
    std::vector<float> block;
    for (uint64_t first = 0; first < count; first += block.size()) {
      block.resize(std::min<uint64_t>(block_floats, count - first));
      for (size_t index = 0; index < block.size(); ++index)
        block[index] = static_cast<float>(value_at(first + index));
      store_floats(
          block, type,
          std::as_writable_bytes(std::span(bytes)).subspan(first * width, block.size() * width));
    }
  } else {
    for (uint64_t index = 0; index * width < bytes.size(); ++index) {
      const uint64_t bits = encoded_element(type, value_at(index));
      std::copy_n(reinterpret_cast<const char*>(&bits), std::min(width, sizeof(bits)),
                  &bytes[index * width]);
    }
  }
  return make_tensor(type, dims, memory_payload(std::move(bytes)));
}

TensorPtr fit_array(const TensorPtr& array, const ModelInput& input, Progress& progress) {
  if (input.type->kind != Type::Kind::tensor) return array;
  const ElementType type = input.type->element;
  const auto refuse = [&](std::string_view detail) {
    fail("the array \"{}\" is {}, but the model takes {}{}", input.name, describe(*array),
         describe(*input.type), detail);
  };
  if (!has_shape_of(*array, input)) refuse("");
  if (array->type == type) return array;
  const std::optional<NumberRange> range = range_of(type);
  if (!range || !range_of(array->type)) refuse("");

  const bool to_floats = is_floating(type);
  std::vector<double> block;
  return make_array(type, array->dims, [&](uint64_t index) {
    if (index % block_floats == 0) {
      progress.check();
      block.resize(std::min<uint64_t>(block_floats, array->count() - index));
      read_numbers(*array, index, block);
    }
    const double value = block[index % block_floats];
    const bool in_range = value >= range->least && value <= range->most;
    if (to_floats ? !in_range && std::isfinite(value) : !in_range || value != std::trunc(value))
      refuse(fmt::format(", and {} cannot be converted to that", value));
    return value;
  });
}

TensorPtr spilled_array(const TensorPtr& array) {
  const std::string* bytes = array->data->in_memory();
  if (bytes == nullptr || bytes->size() < chunk_bytes / 4) return array;
  const auto spill = std::make_shared<Spill>(bytes->size());
  spill->write(0, std::as_bytes(std::span(*bytes)));
  return spilled_tensor(array->type, array->dims, spill);
}

}  // namespace tare
