#include "core/analysis/size/value_spread.h"

#include <algorithm>
#include <cmath>

namespace tare {

Statistics central_spread(const Tensor& tensor, double magnitude, Progress& progress) {
  constexpr size_t sample_side = 256;
  constexpr size_t bins = 61;
  std::vector<double> values = heat_map(tensor, sample_side, sample_side, progress).values;
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  Statistics spread{.count = values.size()};
  if (values.empty()) return spread;

  const auto edge = values.end() - 1 - std::ssize(values) / 100;
  std::ranges::nth_element(values, edge, {}, [](double value) { return std::abs(value); });
  const double reach = std::max(std::abs(*edge), std::min(magnitude, 1e300) * 1.2);
  spread.max = reach > 0 ? reach : 1;
  spread.min = -spread.max;
  spread.histogram.resize(bins);
  for (const double value : values) {
    if (std::abs(value) > spread.max) continue;
    const auto bin = static_cast<size_t>((value / spread.max + 1) / 2 * bins);
    ++spread.histogram[std::min(bin, bins - 1)];
  }
  return spread;
}

}  // namespace tare
