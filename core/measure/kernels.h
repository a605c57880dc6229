// The loops that every output passes through, vectorized for the processor at hand. A decoder's
// logits are tens of megabytes for each sample. The spans of one call are equally long.
#pragma once

#include <span>

namespace tare {

/// From here on, a number stands for "masked", as -10,000 does, and would drown all others.
inline constexpr float least_mask_size = 9000;

struct GapSums {
  /// If not, some element is a mask or is not finite, and the other figures mean nothing.
  bool is_ordinary = true;
  double max_absolute = 0;
  double max_relative = 0;
  /// The most by which an element is off beyond its share of its own size.
  double excess = 0;
  double sizes = 0;
  double products = 0;
  double expected_squares = 0;
  double found_squares = 0;
};

GapSums sum_gaps(std::span<const float> expected, std::span<const float> found, float share);

struct RowDivergence {
  /// KL(softmax(expected) ‖ softmax(found)), and the entropy of the first, in nats.
  double divergence = 0;
  double entropy = 0;
  bool keeps_best = true;
};

/// Of two rows of logits, which may hold -inf. They may not be empty.
RowDivergence row_divergence(std::span<const float> expected, std::span<const float> found);

}  // namespace tare
