#include "core/io/arrays/pixels.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace tare {
namespace {

/// The stored pixels that make one new pixel, along one axis.
struct FilterWindow {
  size_t first = 0;
  std::vector<float> weights;
};

/// From the middle `kept` of `stored` pixels to `wanted` ones.
std::vector<FilterWindow> filter_windows(int stored, int kept, int wanted) {
  const double step = static_cast<double>(kept) / wanted;
  const double reach = std::max(step, 1.0);
  std::vector<FilterWindow> windows(wanted);
  for (int index = 0; index < wanted; ++index) {
    const double centre = (index + 0.5) * step;
    const int first = std::max(0, static_cast<int>(std::lround(centre - reach)));
    const int end = std::min(kept, static_cast<int>(std::lround(centre + reach)));
    std::vector<float>& weights = windows[index].weights;
    windows[index].first = (stored - kept) / 2 + first;
    for (int at = first; at < end; ++at)
      weights.push_back(static_cast<float>(1 - std::abs(at + 0.5 - centre) / reach));
    const float sum = std::reduce(weights.begin(), weights.end());
    for (float& weight : weights) weight /= sum;
  }
  return windows;
}

}  // namespace

std::vector<float> resize_pixels(const Pixels& image, int height, int width, bool crop) {
  constexpr size_t channels = Pixels::channels;
  const auto kept = [&](int64_t side, int64_t proportional) {
    return static_cast<int>(crop ? std::clamp<int64_t>(proportional, 1, side) : side);
  };
  const auto rows = filter_windows(
      image.height, kept(image.height, int64_t{image.width} * height / width), height);
  const auto columns =
      filter_windows(image.width, kept(image.width, int64_t{image.height} * width / height), width);

  std::vector<float> result(rows.size() * columns.size() * channels);
  std::vector<float> line(image.width * channels);
  float* next = result.data();
  for (const FilterWindow& row : rows) {
    std::ranges::fill(line, 0);
    const uint16_t* stored = &image.levels[row.first * line.size()];
    for (const float weight : row.weights) {
      for (size_t at = 0; at < line.size(); at += channels, stored += channels) {
        const float cover = weight * static_cast<float>(stored[3]) / UINT16_MAX;
        for (size_t colour = 0; colour < 3; ++colour)
          line[at + colour] += cover * static_cast<float>(stored[colour]) / UINT16_MAX;
        line[at + 3] += cover;
      }
    }
    for (const FilterWindow& column : columns) {
      for (size_t at = 0; at < column.weights.size() * channels; ++at)
        next[at % channels] += column.weights[at / channels] * line[column.first * channels + at];
      next += channels;
    }
  }
  return result;
}

}  // namespace tare
