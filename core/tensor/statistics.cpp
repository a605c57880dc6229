#include "core/tensor/statistics.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/base/parallel.h"
#include "core/tensor/floats.h"
#include "core/tensor/kernels.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

constexpr uint64_t block_elements = 1 << 16;

uint64_t block_count(const Tensor& tensor) {
  return (tensor.count() + block_elements - 1) / block_elements;
}

/// `deviation` holds the sum of squared distances from the mean until all blocks are merged.
Statistics summarize_numbers(const Tensor& tensor, uint64_t first, size_t count) {
  std::vector<double> values(count);
  read_numbers(tensor, first, values);
  Statistics block{.count = values.size(), .min = INFINITY, .max = -INFINITY};
  double sum = 0;
  for (const double value : values) {
    if (!std::isfinite(value)) {
      ++(std::isnan(value) ? block.nans : block.infinities);
      continue;
    }
    block.zeros += value == 0 ? 1 : 0;
    block.min = std::min(block.min, value);
    block.max = std::max(block.max, value);
    sum += value;
  }
  block.mean = sum / static_cast<double>(std::max<uint64_t>(1, block.finite()));
  for (const double value : values) {
    if (std::isfinite(value)) block.deviation += (value - block.mean) * (value - block.mean);
  }
  return block;
}

Statistics summarize_floats(const Tensor& tensor, uint64_t first, size_t count) {
  const Buffer<float> values(count);
  read_floats(tensor, first, values.span());
  const Extent extent = kernels().extent(values.span());
  Statistics block{count, extent.zeros, extent.nans, extent.infinities, extent.least, extent.most};
  block.mean = kernels().moments(values.span(), 0).sum /
               static_cast<double>(std::max<uint64_t>(1, block.finite()));
  block.deviation = kernels().moments(values.span(), block.mean).squares;
  return block;
}

void merge_block(Statistics& total, const Statistics& block) {
  const auto before = static_cast<double>(total.finite());
  const auto added = static_cast<double>(block.finite());
  if (added > 0) {
    const double gap = block.mean - total.mean;
    total.deviation += block.deviation + gap * gap * before * added / (before + added);
    total.mean += gap * added / (before + added);
    total.min = before > 0 ? std::min(total.min, block.min) : block.min;
    total.max = before > 0 ? std::max(total.max, block.max) : block.max;
  }
  total.count += block.count;
  total.zeros += block.zeros;
  total.nans += block.nans;
  total.infinities += block.infinities;
}

void fill_histogram(const Tensor& tensor, Statistics& total, Progress& progress) {
  constexpr double bins_for_floats = 64;
  constexpr double most_bins_for_levels = 256;
  // Halved, so that the range of doubles cannot overflow.
  const double half_range = total.max / 2 - total.min / 2;
  const bool is_whole = !is_floating(tensor.type) && bit_width(tensor.type) <= 64 &&
                        tensor.type != ElementType::complex64;
  double bins = half_range == 0 ? 1 : bins_for_floats;
  if (is_whole) {
    // Bins that held unequal numbers of levels would show notches that the values do not have.
    const double levels = 2 * half_range + 1;
    total.levels_per_bin = std::ceil(levels / most_bins_for_levels);
    bins = std::ceil(levels / total.levels_per_bin);
  }
  total.histogram.resize(static_cast<size_t>(bins));
  std::mutex mutex;
  parallel_for(block_count(tensor), [&](size_t block) {
    std::vector<double> values(std::min(block_elements, tensor.count() - block * block_elements));
    read_numbers(tensor, block * block_elements, values);
    progress.advance(values.size());
    std::vector<uint64_t> counts(total.histogram.size());
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      const double share = half_range == 0 ? 0 : (value / 2 - total.min / 2) / half_range;
      const double bin = is_whole ? (value - total.min) / total.levels_per_bin : share * bins;
      ++counts[std::min(counts.size() - 1, static_cast<size_t>(bin))];
    }
    const std::lock_guard lock(mutex);
    std::ranges::transform(counts, total.histogram, total.histogram.begin(), std::plus());
  });
}

}  // namespace

Statistics statistics_of(const Tensor& tensor, Progress& progress) {
  if (const auto known = tensor.data->facts().statistics) return *known;
  if (!tensor.data->readable()) tensor.data->read_all();
  progress.begin("Reading values", 2 * tensor.count());
  // Blocks are merged in order, so the result does not depend on the number of threads.
  std::vector<Statistics> blocks(block_count(tensor));
  parallel_for(blocks.size(), [&](size_t block) {
    const uint64_t first = block * block_elements;
    const size_t count = std::min(block_elements, tensor.count() - first);
    blocks[block] =
        (is_float_sized(tensor.type) ? summarize_floats : summarize_numbers)(tensor, first, count);
    progress.advance(count);
  });
  Statistics total;
  for (const Statistics& block : blocks) merge_block(total, block);
  if (total.finite() > 0) {
    total.deviation = std::sqrt(total.deviation / static_cast<double>(total.finite()));
    fill_histogram(tensor, total, progress);
  }
  tensor.data->learn(
      [&](PayloadFacts& facts) { facts.statistics = std::make_shared<const Statistics>(total); });
  return total;
}

HeatMap heat_map(const Tensor& tensor, size_t most_rows, size_t most_columns, Progress& progress) {
  if (tensor.count() == 0) return {};
  const auto leading = std::ranges::find_if(tensor.dims, [](int64_t dim) { return dim > 1; });
  const bool is_vector = leading == tensor.dims.end() || std::cmp_equal(*leading, tensor.count());
  HeatMap map{.source_rows = is_vector ? 1 : static_cast<uint64_t>(*leading)};
  map.source_columns = tensor.count() / map.source_rows;
  map.rows = std::min<uint64_t>(map.source_rows, most_rows);
  map.columns = std::min<uint64_t>(map.source_columns, most_columns);
  map.values.resize(map.rows * map.columns);

  const bool reads_whole_rows = map.source_columns <= block_elements;
  std::vector<double> whole(reads_whole_rows ? map.source_columns : 0);
  for (size_t row = 0; row < map.rows; ++row) {
    progress.check();
    const uint64_t start = row * map.source_rows / map.rows * map.source_columns;
    if (reads_whole_rows) read_numbers(tensor, start, whole);
    for (size_t column = 0; column < map.columns; ++column) {
      const uint64_t source = column * map.source_columns / map.columns;
      double& value = map.values[row * map.columns + column];
      if (reads_whole_rows) {
        value = whole[source];
      } else {
        read_numbers(tensor, start + source, {&value, 1});
      }
    }
  }
  return map;
}

}  // namespace tare
