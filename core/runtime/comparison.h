// How far one output is from another, and whether that is near enough.
#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace tare {

struct Tolerance {
  /// An element may be off by this share of its own size plus the output's mean size. With 0,
  /// values must be equal. Integers have no such share.
  double share = 0;
  /// The least that the mean size counts as.
  double least_scale = 0;
  /// If above 0, this cosine similarity is asked for instead.
  double least_cosine = 0;
  /// What an element may be off by on top of its share, an integer too.
  double slack = 0;
};

struct OutputComparison {
  std::string name;
  double max_absolute = 0;
  /// Relative to the larger of the two values.
  double max_relative = 0;
  double cosine = 1;
  /// NaNs and infinities where the reference has none, or has another.
  uint64_t new_nans = 0;
  /// Why they cannot be compared by number, such as another shape; or "".
  std::string mismatch;
  bool close = true;

  /// Takes the worse of each figure.
  void merge(const OutputComparison& other);
};

OutputComparison compare_outputs(const Tensor& reference, const Tensor& found,
                                 const Tolerance& tolerance, Progress& progress);

/// The largest `max_absolute` among them.
double largest_difference(std::span<const OutputComparison> outputs);

/// The tolerance for an output that the runtime itself moves by `drift`, which must be finite.
Tolerance widened(Tolerance tolerance, const OutputComparison& drift);

}  // namespace tare
