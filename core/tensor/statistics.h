// Summaries of a numeric tensor, computed in chunks on all cores. See is_numeric().
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace tare {

struct Statistics {
  uint64_t count = 0;
  uint64_t zeros = 0;
  uint64_t nans = 0;
  uint64_t infinities = 0;
  /// These four are of the finite elements, and 0 if there are none.
  double min = 0;
  double max = 0;
  double mean = 0;
  double deviation = 0;
  /// Counts of the finite elements in equal bins from `min` to `max`.
  std::vector<uint64_t> histogram;
  /// For integers, how many whole numbers each bin holds, from `min` on: 1 for up to 256 levels.
  /// The last bin may then reach past `max`. 0 for floats.
  double levels_per_bin = 0;

  uint64_t finite() const { return count - nans - infinities; }
};

/// Reads the tensor twice, since the bins depend on the range, and remembers the answer.
Statistics statistics_of(const Tensor& tensor, Progress& progress);

/// A tensor seen as a matrix, at a lower resolution if it is large.
struct HeatMap {
  /// The matrix: the first dimension above 1 gives the rows, and the rest the columns.
  uint64_t source_rows = 0;
  uint64_t source_columns = 0;
  size_t rows = 0;
  size_t columns = 0;
  /// Row by row, evenly spaced elements of the matrix.
  std::vector<double> values;
};

/// Reads only the rows that it shows.
HeatMap heat_map(const Tensor& tensor, size_t most_rows, size_t most_columns, Progress& progress);

}  // namespace tare
