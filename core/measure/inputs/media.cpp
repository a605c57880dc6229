#include "core/measure/inputs/media.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/io/arrays/image_file.h"
#include "core/io/arrays/sound_file.h"
#include "core/ir/limits.h"
#include "core/measure/inputs/conversion.h"
#include "core/tensor/floats.h"

namespace tare {
namespace {

bool takes_fractions(const ModelInput& input) {
  return is_float_sized(input.type->element) || input.type->element == ElementType::float64;
}

/// The input with the highest score, which must be above 0 unless there is no other.
template <typename Score>
const ModelInput& likeliest_input(const std::vector<const ModelInput*>& candidates,
                                  const std::filesystem::path& file, Score score) {
  if (candidates.size() == 1) return *candidates[0];
  std::vector<int> scores;
  std::vector<std::string> names;
  for (const ModelInput* input : candidates) {
    scores.push_back(score(*input));
    names.push_back(input->name);
  }
  if (scores.empty()) fail("{}: the model has no input left for it", file.string());
  const auto best = std::ranges::max_element(scores);
  if (*best == 0 || std::ranges::count(scores, *best) > 1) {
    fail("{}: say with INPUT=PATH which input it is for: {}", file.string(),
         fmt::join(names, ", "));
  }
  return *candidates[best - scores.begin()];
}

void require_sample_size(const std::filesystem::path& file, const ModelInput& input,
                         const Dims& dims) {
  const uint64_t count = element_count(dims).value_or(0);
  if (count == 0 || count > limits::sample_elements) {
    fail("{}: the input \"{}\" would be {}, which is empty or too large", file.string(), input.name,
         format_dims(dims));
  }
}

/// Models that take any size mostly halve it five times, and need each half to be whole.
int64_t open_side(double wanted) {
  return std::max<int64_t>(1, std::llround(std::min(wanted, 1e9) / 32)) * 32;
}

/// Open sides keep the image's proportions.
std::pair<int64_t, int64_t> image_sides(const ImageFile& image, const ModelInput& input,
                                        size_t row_axis, const InputSizes& sizes) {
  constexpr double longest_open_side = 1024;
  const int64_t height = input.size(row_axis, sizes, -1);
  const int64_t width = input.size(row_axis + 1, sizes, -1);
  double scale = std::min(1.0, longest_open_side / std::max(image.height(), image.width()));
  if (height >= 0) scale = static_cast<double>(height) / image.height();
  if (width >= 0) scale = static_cast<double>(width) / image.width();
  const int64_t rows = height >= 0 ? height : open_side(image.height() * scale);
  if (width >= 0) return {rows, width};
  const bool is_square = input.key(row_axis) == input.key(row_axis + 1);
  return {rows, is_square ? rows : open_side(image.width() * scale)};
}

double pixel_value(float level, size_t channel, size_t channels, ElementType type,
                   const ImageOptions& options) {
  if (type == ElementType::uint8) return std::round(level * 255);
  if (type == ElementType::int8) return std::round(level * 255) - 128;
  if (channel == 3) return level * options.white;
  const auto of_channel = [&](const std::array<float, 3>& each) {
    return channels == 1 ? (each[0] + each[1] + each[2]) / 3 : each[channel];
  };
  return (level * options.white - of_channel(options.mean)) / of_channel(options.deviation);
}

}  // namespace

const ModelInput& image_input(const std::vector<const ModelInput*>& candidates,
                              const std::filesystem::path& file) {
  return likeliest_input(candidates, file, [](const ModelInput& input) {
    if (input.shape.size() < 3 || input.is_mask()) return 0;
    const std::optional<size_t> axis = input.channel_axis();
    return (mentions_any(input.name, {"image", "img", "pixel"}) ? 4 : 0) + (axis ? 1 : 0) +
           (axis && input.fixed_size(*axis).value_or(3) == 3 ? 1 : 0);
  });
}

const ModelInput& waveform_input(const std::vector<const ModelInput*>& candidates,
                                 const std::filesystem::path& file) {
  return likeliest_input(candidates, file, [](const ModelInput& input) {
    if (!input.could_be_waveform() || mentions_any(input.name, {"state", "cache"})) return 0;
    return 1 + (input.is_named_as_waveform() ? 2 : 0) +
           (input.fixed_size(input.shape.size() - 1) ? 0 : 1);
  });
}

TensorPtr image_array(const std::filesystem::path& file, const ModelInput& input,
                      const InputOptions& options) {
  const ImageFile image(file);
  const ElementType type = input.type->element;
  const size_t rank = input.shape.size();
  // Without an axis that is known for channels: N×C×H×W, or else grey.
  std::optional<size_t> channel_axis = input.channel_axis();
  if (!channel_axis && rank > 3) channel_axis = rank - 3;
  const int64_t channels = channel_axis ? input.size(*channel_axis, options.sizes, 3) : 1;
  if (rank < 2 || (rank == 2 && input.fixed_size(0).value_or(1) == 1) ||
      (channels != 1 && channels != 3 && channels != 4) ||
      !(takes_fractions(input) || type == ElementType::uint8 || type == ElementType::int8)) {
    fail("{}: it is an image of {}×{}, but the input \"{}\" takes {}", file.string(),
         image.height(), image.width(), input.name, describe(*input.type));
  }

  const bool channels_last = channel_axis == rank - 1;
  const size_t row_axis = rank - (channels_last ? 3 : 2);
  Dims dims;
  for (size_t axis = 0; axis < rank; ++axis)
    dims.push_back(axis == channel_axis ? channels : input.size(axis, options.sizes, 1));
  std::tie(dims[row_axis], dims[row_axis + 1]) = image_sides(image, input, row_axis, options.sizes);
  require_sample_size(file, input, dims);

  const std::vector<float> pixels =
      image.pixels(static_cast<int>(dims[row_axis]), static_cast<int>(dims[row_axis + 1]),
                   static_cast<int>(channels), options.images.crop);
  const size_t area = pixels.size() / channels;
  return make_array(type, dims, [&](uint64_t index) {
    const size_t channel = (channels_last ? index : index / area) % channels;
    const size_t pixel = (channels_last ? index / channels : index) % area;
    const size_t source = options.images.bgr && channels > 1 && channel < 3 ? 2 - channel : channel;
    return pixel_value(pixels[pixel * channels + source], channel, channels, type, options.images);
  });
}

SoundArrays sound_arrays(const std::filesystem::path& file, const ModelInput& input,
                         const std::vector<ModelInput>& all_inputs, const InputSizes& sizes,
                         Progress& progress) {
  const Sound sound = read_sound(file, progress);
  const size_t rank = input.shape.size();
  // The last two axes of 1×80×3000 are a spectrogram, which only the model's own code can make.
  if (!takes_fractions(input) || rank == 0 || rank > 3 || input.fixed_size(rank - 1) == 1 ||
      (rank == 3 && input.fixed_size(1).value_or(1) > 2) ||
      (rank == 3 && !input.fixed_size(1) && input.fixed_size(2) && !input.could_be_waveform())) {
    fail("{}: it is a waveform of {} samples, but the input \"{}\" takes {}", file.string(),
         sound.samples.size(), input.name, describe(*input.type));
  }
  Dims dims;
  for (size_t axis = 0; axis < rank; ++axis)
    dims.push_back(input.size(axis, sizes, axis + 1 == rank ? std::ssize(sound.samples) : 1));
  require_sample_size(file, input, dims);
  const uint64_t length = dims.back();
  SoundArrays arrays{make_array(input.type->element, dims, [&](uint64_t index) {
    return index % length < sound.samples.size() ? sound.samples[index % length] : 0;
  })};

  for (const ModelInput& other : all_inputs) {
    if (!other.is_required || (!other.is_lengths() && !other.is_sample_rate())) continue;
    Dims rows;
    for (size_t axis = 0; axis < other.shape.size(); ++axis)
      rows.push_back(other.size(axis, sizes, other.is_lengths() && rank > 1 ? dims[0] : 1));
    require_sample_size(file, other, rows);
    const double value = other.is_lengths()
                             ? static_cast<double>(std::min(length, sound.samples.size()))
                             : sound.sample_rate;
    arrays.implied.emplace_back(
        other.name, make_array(other.type->element, rows, [&](uint64_t) { return value; }));
  }
  return arrays;
}

}  // namespace tare
