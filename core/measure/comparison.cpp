#include "core/measure/comparison.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/base/parallel.h"
#include "core/measure/kernels.h"
#include "core/tensor/floats.h"
#include "core/tensor/hashing.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

struct BlockGaps : GapSums {
  uint64_t ordinary_count = 0;
  uint64_t new_nans = 0;
};

/// What sum_gaps() does, for any numbers.
BlockGaps sum_gaps_slowly(std::span<const double> expected, std::span<const double> found,
                          double share) {
  BlockGaps sums;
  for (size_t i = 0; i < expected.size(); ++i) {
    const double a = expected[i];
    const double b = found[i];
    if (a != b && !(std::isnan(a) && std::isnan(b))) {
      const bool is_finite = std::isfinite(a) && std::isfinite(b);
      const double gap = is_finite ? std::abs(a - b) : INFINITY;
      sums.new_nans += std::isfinite(b) ? 0 : 1;
      sums.max_absolute = std::max(sums.max_absolute, gap);
      sums.max_relative =
          std::max(sums.max_relative, is_finite ? gap / std::max(std::abs(a), std::abs(b)) : gap);
      sums.excess = std::max(sums.excess, is_finite ? gap - share * std::abs(a) : gap);
    }
    const bool is_ordinary = std::abs(a) < least_mask_size;
    sums.sizes += is_ordinary ? std::abs(a) : 0;
    sums.ordinary_count += is_ordinary ? 1 : 0;
    if ((!is_ordinary && a == b) || !std::isfinite(a * b)) continue;
    sums.products += a * b;
    sums.expected_squares += a * a;
    sums.found_squares += b * b;
  }
  return sums;
}

BlockGaps gaps_in_block(const Tensor& reference, const Tensor& found, uint64_t first,
                        double share) {
  const size_t count = std::min(block_floats, reference.count() - first);
  if (is_float_sized(reference.type)) {
    const Buffer<float> ours(count);
    const Buffer<float> theirs(count);
    read_floats(reference, first, ours.span());
    read_floats(found, first, theirs.span());
    const GapSums sums = sum_gaps(ours.span(), theirs.span(), static_cast<float>(share));
    if (sums.is_ordinary) return {sums, count};
  }
  std::vector<double> ours(count);
  std::vector<double> theirs(count);
  read_numbers(reference, first, ours);
  read_numbers(found, first, theirs);
  return sum_gaps_slowly(ours, theirs, share);
}

}  // namespace

std::string_view measure_name(Measure measure) {
  constexpr std::array names{"noise", "scores", "labels", "cache"};
  return names[static_cast<size_t>(measure)];
}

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
  if (reference.type != found.type || reference.dims != found.dims)
    return {.mismatch = describe(reference) + " became " + describe(found), .close = false};
  const bool is_real = is_floating(reference.type);
  if (!is_real && same_content(reference, found, progress)) return {};
  if (!is_numeric(reference)) return {.mismatch = "its elements differ", .close = false};

  const double share = is_real ? tolerance.share : 0;
  std::vector<BlockGaps> blocks((reference.count() + block_floats - 1) / block_floats);
  parallel_for(blocks.size(), [&](size_t block) {
    progress.check();
    blocks[block] = gaps_in_block(reference, found, block * block_floats, share);
  });
  OutputComparison result;
  BlockGaps all;
  for (const BlockGaps& block : blocks) {
    result.merge({.max_absolute = block.max_absolute,
                  .max_relative = block.max_relative,
                  .new_nans = block.new_nans});
    all.excess = std::max(all.excess, block.excess);
    all.sizes += block.sizes;
    all.ordinary_count += block.ordinary_count;
    all.products += block.products;
    all.expected_squares += block.expected_squares;
    all.found_squares += block.found_squares;
  }
  const double lengths = std::sqrt(all.expected_squares) * std::sqrt(all.found_squares);
  if (result.max_absolute > 0)
    result.cosine = lengths > 0 ? std::min(1.0, all.products / lengths) : 0;
  const double mean_size =
      all.sizes / static_cast<double>(std::max<uint64_t>(1, all.ordinary_count));
  result.close = (is_real || tolerance.slack > 0) &&
                 all.excess <= share * std::max(tolerance.least_scale, mean_size) + tolerance.slack;
  return result;
}

bool holds_labels(ElementType type) {
  return type == ElementType::boolean || type == ElementType::string ||
         (!is_floating(type) && bit_width(type) >= 32 && type != ElementType::complex64 &&
          type != ElementType::complex128);
}

double largest_difference(std::span<const OutputComparison> outputs) {
  double largest = 0;
  for (const OutputComparison& output : outputs) largest = std::max(largest, output.max_absolute);
  return largest;
}

}  // namespace tare
