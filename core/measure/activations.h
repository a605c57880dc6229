// The values that flow through a model on real inputs: their ranges, and the statistics by which
// weights are rounded. The values wait on disk, and one weight's statistics are in memory at a
// time. Those of all weights together would take as much as the model does.
#pragma once

#include <map>

#include "core/measure/inputs/samples.h"
#include "core/runtime/backend.h"
#include "core/tensor/rounding/gptq.h"

namespace tare {

/// It includes 0.
struct ValueRange {
  float least = 0;
  float most = 0;
};
using ValueRanges = std::map<ValueId, ValueRange>;

/// The 8-bit grid for a range: unsigned with a zero point, or signed and symmetric.
struct ActivationGrid {
  ActivationGrid(ValueRange range, bool is_signed);

  float round(float value) const;
  /// Of a float32 tensor, in memory.
  TensorPtr round(const Tensor& values) const;

  float scale = 1;
  float zero = 0;
  Levels levels;
};

/// From the least to the most of the finite values, as DynamicQuantizeLinear takes it.
ValueRange whole_range(std::span<const TensorPtr> values);
/// The range of least squared error, which clips rare extremes.
ValueRange best_range(std::span<const TensorPtr> values, bool is_signed);

/// By value: what it held, each time that it was computed.
using Activations = std::map<ValueId, std::vector<TensorPtr>>;

/// Runs the samples until they are done, or have filled 3 GiB. Returns one entry for each that ran.
std::vector<Activations> observe(const Snapshot& model, std::span<const ValueId> values,
                                 std::span<const Sample> samples, Backend& backend,
                                 Progress& progress);

/// Of the rows of a product's inputs, or of a Conv's patches. Where there are many, an even share
/// is taken. `weight` is the shape that the reader sees, and `length` that of its sums.
InputStatistics input_statistics(const Node& reader, const Dims& weight, size_t length,
                                 std::span<const TensorPtr> inputs, const Progress& progress);

}  // namespace tare
