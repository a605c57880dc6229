#include "core/measure/activations.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/base/progress.h"
#include "core/measure/inputs/conversion.h"
#include "core/tensor/floats.h"

namespace tare {
namespace {

std::vector<float> all_floats(const Tensor& tensor) {
  std::vector<float> values(tensor.count());
  read_floats(tensor, 0, values);
  return values;
}

/// What one Conv reads for each of its output positions, in the order of its weight's elements.
class Patches {
 public:
  Patches(const Node& convolution, const Dims& weight, const Dims& input) {
    const size_t rank = weight.size() - 2;
    if (input.size() != weight.size() || input[1] != weight[1]) return;
    const auto attribute = [&](const char* name, size_t index, int64_t otherwise) {
      const Attribute* list = convolution.attribute(name);
      return list && index < list->integers.size() ? list->integers[index] : otherwise;
    };
    const Attribute* automatic = convolution.attribute("auto_pad");
    const bool keeps_size =
        automatic && !automatic->strings.empty() && automatic->strings[0].starts_with("SAME");
    count_ = input[0];
    channels_ = input[1];
    for (size_t index = 0; index < rank; ++index) {
      Axis axis{input[index + 2], weight[index + 2], attribute("strides", index, 1),
                attribute("dilations", index, 1)};
      const int64_t reach = (axis.kernel - 1) * axis.dilation;
      axis.before = attribute("pads", index, keeps_size ? reach / 2 : 0);
      const int64_t after = attribute("pads", index + rank, keeps_size ? reach - reach / 2 : 0);
      axis.positions =
          std::max<int64_t>(0, (axis.size + axis.before + after - reach - 1) / axis.stride + 1);
      count_ *= axis.positions;
      plane_ *= axis.size;
      axes_.insert(axes_.begin(), axis);
    }
  }

  uint64_t count() const { return count_; }

  void copy(std::span<const float> input, int64_t index, std::span<float> row) const {
    // Where each element of the kernel lies within a channel, or -1 in the padding.
    std::vector<int64_t> offsets{0};
    int64_t stride = 1;
    for (const Axis& axis : axes_) {
      const int64_t start = index % axis.positions * axis.stride - axis.before;
      index /= axis.positions;
      const std::vector<int64_t> inner = std::exchange(offsets, {});
      for (int64_t step = 0; step < axis.kernel; ++step) {
        const int64_t at = start + step * axis.dilation;
        for (const int64_t offset : inner)
          offsets.push_back(offset < 0 || at < 0 || at >= axis.size ? -1 : offset + at * stride);
      }
      stride *= axis.size;
    }
    float* next = row.data();
    for (int64_t channel = 0; channel < channels_; ++channel) {
      const float* own = &input[(index * channels_ + channel) * plane_];
      for (const int64_t offset : offsets) *next++ = offset < 0 ? 0 : own[offset];
    }
  }

 private:
  struct Axis {
    int64_t size = 0;
    int64_t kernel = 0;
    int64_t stride = 1;
    int64_t dilation = 1;
    int64_t before = 0;
    int64_t positions = 0;
  };

  /// The last first.
  std::vector<Axis> axes_;
  int64_t count_ = 0;
  int64_t channels_ = 0;
  int64_t plane_ = 1;
};

}  // namespace

ActivationGrid::ActivationGrid(ValueRange range, bool is_signed)
    : levels(is_signed ? Levels{-128, 127} : Levels{0, 255}) {
  const float step =
      is_signed ? std::max(-range.least, range.most) / 127 : range.most / 255 - range.least / 255;
  if (step > 1e-20F) scale = step;
  if (!is_signed) zero = std::clamp(std::round(-range.least / scale), 0.0F, 255.0F);
}

float ActivationGrid::round(float value) const {
  const float level = std::clamp(value / scale + zero, static_cast<float>(levels.least),
                                 static_cast<float>(levels.most));
  // Adding 1.5 × 2²³ drops the fraction, in a loop that vectorizes.
  return (((level + 0x1.8p23F) - 0x1.8p23F) - zero) * scale;
}

TensorPtr ActivationGrid::round(const Tensor& values) const {
  std::vector<float> floats = all_floats(values);
  for (float& value : floats) value = round(value);
  return make_tensor(ElementType::float32, values.dims, floats);
}

ValueRange whole_range(std::span<const TensorPtr> values) {
  ValueRange range;
  for (const TensorPtr& tensor : values) {
    const Extent extent = kernels().extent(all_floats(*tensor));
    range = {std::min(range.least, extent.least), std::max(range.most, extent.most)};
  }
  return range;
}

ValueRange best_range(std::span<const TensorPtr> values, bool is_signed) {
  constexpr size_t bins = 8192;
  const ValueRange whole = whole_range(values);
  const float width = whole.most / bins - whole.least / bins;
  if (!(width > 1e-30F)) return whole;
  std::vector<uint64_t> counts(bins + 1);
  for (const TensorPtr& tensor : values) {
    // A zero is exact on every grid.
    for (const float value : all_floats(*tensor)) {
      if (value != 0 && std::isfinite(value))
        ++counts[std::min(bins, static_cast<size_t>(value / width - whole.least / width))];
    }
  }
  const auto error_of = [&](ValueRange range) {
    const ActivationGrid grid(range, is_signed);
    double sum = 0;
    for (size_t bin = 0; bin <= bins; ++bin) {
      const float value = whole.least + (static_cast<float>(bin) + 0.5F) * width;
      const double gap = grid.round(value) - value;
      sum += static_cast<double>(counts[bin]) * gap * gap;
    }
    return sum;
  };
  ValueRange best = whole;
  double least_error = error_of(whole);
  // Each end in turn, twice, since the best of one depends on the other.
  for (int turn = 0; turn < 4; ++turn) {
    for (int step = 0; step < 32; ++step) {
      const float share = std::pow(0.94F, static_cast<float>(step));
      ValueRange range = best;
      if (is_signed || turn % 2 == 0) range.most = whole.most * share;
      if (is_signed || turn % 2 == 1) range.least = whole.least * share;
      if (const double error = error_of(range); error < least_error)
        std::tie(best, least_error) = std::pair(range, error);
    }
  }
  return best;
}

std::vector<Activations> observe(const Snapshot& model, std::span<const ValueId> values,
                                 std::span<const Sample> samples, Backend& backend,
                                 Progress& progress) {
  constexpr uint64_t enough_bytes = uint64_t{3} << 30;
  // Unoptimized, the weights stay mapped, and a model of any size needs no pieces.
  SessionOptions options{.optimizing = false, .memory_budget = UINT64_MAX};
  for (const ValueId value : values) options.taps.push_back({.value = value, .keeps_values = true});
  const auto session = backend.open(model, options, progress);
  progress.begin("Collecting activations", samples.size());
  std::vector<Activations> all;
  for (uint64_t bytes = 0; all.size() < samples.size() && bytes < enough_bytes;) {
    const RunResult result =
        session->run({.inputs = samples[all.size()].arrays, .wants_outputs = false}, progress);
    Activations& own = all.emplace_back();
    for (size_t tap = 0; tap < values.size(); ++tap) {
      for (const TensorPtr& tensor : result.taps[tap].values) {
        own[values[tap]].push_back(spilled_array(tensor));
        bytes += tensor->bytes();
      }
    }
    progress.advance(1);
  }
  return all;
}

InputStatistics input_statistics(const Node& reader, const Dims& weight, size_t length,
                                 std::span<const TensorPtr> inputs, const Progress& progress) {
  const bool is_convolution = reader.is("Conv");
  const auto rows_of = [&](const Tensor& input) -> uint64_t {
    if (is_convolution) return Patches(reader, weight, input.dims).count();
    const bool fits = !input.dims.empty() && std::cmp_equal(input.dims.back(), length);
    return fits ? input.count() / length : 0;
  };
  uint64_t total = 0;
  for (const TensorPtr& input : inputs) total += rows_of(*input);
  const double share = static_cast<double>(std::max<uint64_t>(16'384, 6 * length)) /
                       static_cast<double>(std::max<uint64_t>(1, total));

  constexpr size_t rows_at_once = 1024;
  InputStatistics statistics(length);
  std::vector<float> waiting;
  uint64_t number = 0;
  for (const TensorPtr& input : inputs) {
    progress.check();
    const std::vector<float> values = all_floats(*input);
    const Extent extent = kernels().extent(values);
    if (extent.nans + extent.infinities > 0) continue;
    const std::optional<Patches> patches =
        is_convolution ? std::optional(Patches(reader, weight, input->dims)) : std::nullopt;
    for (uint64_t row = 0, count = rows_of(*input); row < count; ++row) {
      // Multiples of the golden ratio spread evenly, and keep in step with no width of an image.
      if (static_cast<double>(++number * 0x9E3779B97F4A7C15) * 0x1p-64 >= share) continue;
      waiting.resize(waiting.size() + length);
      const std::span own = std::span(waiting).last(length);
      if (patches) {
        patches->copy(values, static_cast<int64_t>(row), own);
      } else {
        std::copy_n(&values[row * length], length, own.begin());
      }
      if (waiting.size() < rows_at_once * length) continue;
      statistics.add(waiting);
      waiting.clear();
    }
  }
  statistics.add(waiting);
  return statistics;
}

}  // namespace tare
