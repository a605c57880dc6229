// How far one output is from another, element by element, and whether that is near enough.
#pragma once

#include <cstdint>
#include <optional>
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
  /// What an element may be off by on top of its share, an integer too.
  double slack = 0;
};

/// How an output's error is taken; see error_meter.h.
enum class Measure : uint8_t { noise, scores, labels, cache };

/// "noise", "scores", "labels", "cache".
std::string_view measure_name(Measure measure);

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

  Measure measure = Measure::noise;
  /// Over all samples. Nothing if they cannot be compared.
  std::optional<double> error;
  /// For scores, the share of rows whose best class stays.
  std::optional<double> agreement;
  /// Where the data decides the output's length: its elements in the original and in the result,
  /// over all samples, if those differ.
  std::optional<std::pair<uint64_t, uint64_t>> length_change;

  /// Takes the worse of each figure up to `close`.
  void merge(const OutputComparison& other);
};

/// Sets the figures up to `close`.
OutputComparison compare_outputs(const Tensor& reference, const Tensor& found,
                                 const Tolerance& tolerance, Progress& progress);

/// Token ids and the like are names, not sizes: no figure says how near two of them are. Narrow
/// integers are more often pixels or quantized values.
bool holds_labels(ElementType type);

/// The largest `max_absolute` among them.
double largest_difference(std::span<const OutputComparison> outputs);

}  // namespace tare
