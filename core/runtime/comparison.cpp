#include "core/runtime/comparison.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/tensor/hashing.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

template <typename Visit>
void for_each_pair(const Tensor& left, const Tensor& right, Progress& progress, Visit visit) {
  constexpr uint64_t block = 1 << 15;
  std::vector<double> ours;
  std::vector<double> theirs;
  for (uint64_t first = 0; first < left.count(); first += block) {
    progress.check();
    ours.resize(std::min(block, left.count() - first));
    theirs.resize(ours.size());
    read_numbers(left, first, ours);
    read_numbers(right, first, theirs);
    for (size_t i = 0; i < ours.size(); ++i) visit(ours[i], theirs[i]);
  }
}

/// Leaves out the large numbers that stand for "masked", from -10,000 on, which would drown all
/// others.
bool is_ordinary(double value) {
  return std::abs(value) < 9000;
}

double mean_size(const Tensor& tensor, Progress& progress) {
  double sum = 0;
  double count = 0;
  for_each_pair(tensor, tensor, progress, [&](double value, double /*same*/) {
    if (!is_ordinary(value)) return;
    sum += std::abs(value);
    ++count;
  });
  return sum / std::max(1.0, count);
}

}  // namespace

void OutputComparison::merge(const OutputComparison& other) {
  max_absolute = std::max(max_absolute, other.max_absolute);
  max_relative = std::max(max_relative, other.max_relative);
  cosine = std::min(cosine, other.cosine);
  new_nans += other.new_nans;
  if (mismatch.empty()) mismatch = other.mismatch;
  close &= other.close;
}

OutputComparison compare_outputs(const Tensor& reference, const Tensor& found,
                                 const Tolerance& tolerance, Progress& progress) {
  if (reference.type != found.type || reference.dims != found.dims) {
    return {.mismatch = describe(reference) + " became " + describe(found), .close = false};
  }
  if (same_content(reference, found, progress)) return {};
  if (!is_numeric(reference)) return {.mismatch = "its elements differ", .close = false};

  // Token ids and the like are names, not sizes: no figure says how near they are.
  const bool is_discrete = !is_floating(reference.type) && (bit_width(reference.type) >= 32 ||
                                                            reference.type == ElementType::boolean);
  uint64_t unequal = 0;
  OutputComparison result;
  const double scale = std::max(tolerance.least_scale, mean_size(reference, progress));
  const double share = is_floating(reference.type) ? tolerance.share : 0;
  bool within_share = is_floating(reference.type) || tolerance.slack > 0;
  double product = 0;
  double reference_square = 0;
  double found_square = 0;
  for_each_pair(reference, found, progress, [&](double expected, double value) {
    if (expected != value && !(std::isnan(expected) && std::isnan(value))) {
      const double gap =
          std::isfinite(expected) && std::isfinite(value) ? std::abs(expected - value) : INFINITY;
      ++unequal;
      result.new_nans += std::isfinite(value) ? 0 : 1;
      result.max_absolute = std::max(result.max_absolute, gap);
      result.max_relative =
          std::max(result.max_relative,
                   std::isinf(gap) ? gap : gap / std::max(std::abs(expected), std::abs(value)));
      within_share &=
          std::isfinite(gap) && gap <= share * (scale + std::abs(expected)) + tolerance.slack;
    }
    const bool masked_alike = !is_ordinary(expected) && expected == value;
    if (masked_alike || !std::isfinite(expected * value)) return;
    product += expected * value;
    reference_square += expected * expected;
    found_square += value * value;
  });
  const double lengths = std::sqrt(reference_square) * std::sqrt(found_square);
  result.cosine = lengths > 0                        ? std::min(1.0, product / lengths)
                  : reference_square == found_square ? 1
                                                     : 0;
  if (tolerance.least_cosine > 0 && is_discrete) {
    result.mismatch = fmt::format("{} of its {} differ", format_count(unequal),
                                  counted(reference.count(), "integer"));
    return result;
  }
  result.close = tolerance.least_cosine > 0
                     ? result.new_nans == 0 && result.cosine >= tolerance.least_cosine
                     : within_share;
  // A cosine does not see a wrong scale.
  const double factor = lengths > 0 ? std::sqrt(found_square / reference_square) : 1;
  if (result.close && std::min(factor, 1 / factor) < tolerance.least_cosine) {
    result.mismatch = fmt::format("its values are {:.3g} times as large", factor);
    result.close = false;
  }
  return result;
}

double largest_difference(std::span<const OutputComparison> outputs) {
  double largest = 0;
  for (const OutputComparison& output : outputs) largest = std::max(largest, output.max_absolute);
  return largest;
}

Tolerance widened(Tolerance tolerance, const OutputComparison& drift) {
  // Two models each drift, in opposite directions at worst, and one sample of rounding noise may
  // well be half as large as the next.
  tolerance.slack += 4 * drift.max_absolute;
  if (tolerance.least_cosine > 0) {
    const double angle = std::acos(tolerance.least_cosine) + std::acos(std::max(0.0, drift.cosine));
    tolerance.least_cosine = std::max(0.01, std::cos(angle));
  }
  return tolerance;
}

}  // namespace tare
