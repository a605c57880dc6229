// Quantization, as DequantizeLinear undoes it: a value is its level, less a zero point, times a
// scale.
#pragma once

#include <optional>

#include "core/base/progress.h"
#include "core/tensor/kernels.h"
#include "core/tensor/lossy.h"

namespace tare {

inline constexpr Levels int8_levels{-127, 127};
inline constexpr Levels int4_levels{-8, 7};

/// Which values share a scale.
struct Grouping {
  size_t axis = 0;
  /// This many neighbours along the axis do. With 0, all that have one index on the axis do.
  uint64_t block = 0;

  Dims scale_dims(const Dims& dims) const;
};

struct Quantized {
  /// int8, of the source's shape.
  LossyTensor levels;
  /// Positive.
  TensorPtr scales;
  /// int8, one for each scale. Null if they are all 0.
  TensorPtr zero_points;
};

/// Symmetric, with scales of the source's type. Reads a float32 or float16 tensor once to find
/// them, and remembers them. Nothing if it holds a NaN or an infinity.
std::optional<Quantized> quantized(const TensorPtr& source, Grouping grouping, Levels levels,
                                   Progress& progress);

/// The floats that a runtime makes of it.
TensorPtr restored(const Quantized& data, Grouping grouping, ElementType type);

inline constexpr uint8_t unsigned_zero = 128;
/// int8 levels as uint8, with `unsigned_zero` added to each.
TensorPtr unsigned_levels(const TensorPtr& levels);

/// Levels from -8 to 7 as ONNX's int4.
TensorPtr packed_int4(const TensorPtr& levels);

/// A matrix of such levels as ONNX Runtime's MatMulNBits takes it: uint8 of rows × blocks × half a
/// block, with 8 added to each level and each row padded to whole blocks.
TensorPtr packed_blocks(const TensorPtr& levels, uint64_t block);

}  // namespace tare
