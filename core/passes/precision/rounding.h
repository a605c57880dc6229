// Rounds one weight for a scheme: with no data, or with the statistics of its inputs.
#pragma once

#include "core/passes/precision/schemes.h"
#include "core/tensor/rounding/gptq.h"

namespace tare {

struct RoundedWeight {
  /// With a scale for each channel, it has the weight's shape. In blocks of a calibrated form, it
  /// is the WeightMatrix or its transpose.
  Quantized data;
  Grouping grouping;
  /// By channel, if it was calibrated: what to add to the bias.
  std::vector<float> shifts;

  /// Of a matrix in blocks: the same with the blocks along this axis.
  RoundedWeight with_blocks_along(size_t axis) const;
};

/// Lazy, and in flat memory. Nothing if the weight holds a NaN or an infinity.
std::optional<RoundedWeight> round_weight(const Model& model, const WeightRole& role, Scheme scheme,
                                          Progress& progress);

/// Whether the rows of the first reader's first input, or its patches, are what the weight's matrix
/// is multiplied by.
bool can_calibrate(const Model& model, const WeightRole& role);
/// One for each scheme. The weight is finite.
std::vector<RoundedWeight> calibrate_weight(const Model& model, const WeightRole& role,
                                            std::span<const Scheme> schemes,
                                            const ErrorFeedback& feedback, Progress& progress);

/// Of the right types and shapes, without reading the weight. It serves only to find a size.
RoundedWeight placeholder(const Model& model, const WeightRole& role, Scheme scheme);

/// What a runtime makes of it, in the weight's type and shape.
TensorPtr restored(const WeightRole& role, Scheme scheme, const RoundedWeight& rounded);

}  // namespace tare
