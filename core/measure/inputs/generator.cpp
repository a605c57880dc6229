#include "core/measure/inputs/generator.h"

#include <algorithm>
#include <cmath>

#include "core/base/error.h"
#include "core/measure/inputs/conversion.h"
#include "core/measure/inputs/patterns.h"
#include "core/measure/inputs/sizes.h"
#include "core/tensor/hashing.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

constexpr int64_t usual_sample_rate = 16000;

auto always(double value) {
  return [value](uint64_t) { return value; };
}

uint64_t row_length(const Dims& dims) {
  return dims.empty() ? 1 : std::max<int64_t>(1, dims.back());
}

bool is_single(const ModelInput& input) {
  return input.shape.empty() || element_count(input.type->fixed_dims().value_or(Dims{0})) == 1;
}

}  // namespace

InputGenerator::InputGenerator(const std::vector<ModelInput>& inputs, const ModelInput& input,
                               InputUsage usage)
    : input_(&input),
      type_(input.type->element),
      usage_(std::move(usage)),
      is_waveform_(takes_waveform(inputs, input, usage_.is_framed)),
      is_alone_(std::ranges::count_if(inputs, &ModelInput::is_required) == 1) {
  if (input.type->kind != Type::Kind::tensor || !is_known(type_) ||
      type_ == ElementType::complex128) {
    fail("no sample can be made for the input \"{}\", which is {}", input.name,
         describe(*input.type));
  }
  std::vector<int64_t>& values = usage_.branch_values;
  // Ids, masks and lengths are compared too, but one value everywhere would not try what they are
  // for.
  const bool is_list = input.shape.size() == 1 && !usage_.rows && !input.is_mask();
  if (input.is_lengths() || !(is_single(input) || is_list)) values.clear();
  std::erase_if(values, [&](int64_t value) { return usage_.rows && value >= *usage_.rows; });
  if (input.is_sample_rate())
    std::ranges::stable_partition(values, [](int64_t rate) { return rate == usual_sample_rate; });
}

void InputGenerator::keep_first_branch() {
  if (!usage_.branch_values.empty()) usage_.branch_values.resize(1);
}

TensorPtr InputGenerator::generate(const Request& request) const {
  std::mt19937_64 random(hash_bytes(input_->name, request.number));
  if (type_ == ElementType::string) return words(request.dims, random);
  const std::vector<int64_t>& branches = usage_.branch_values;
  Values values;
  if (!branches.empty()) {
    values = always(static_cast<double>(branches[request.branch % branches.size()]));
  } else if (input_->is_sample_rate()) {
    values = always(usual_sample_rate);
  } else if (input_->is_mask()) {
    values = mask_values(request.dims);
  } else if (is_floating(type_) || type_ == ElementType::complex64) {
    values = float_values(request, random);
  } else {
    values = integer_values(request, random);
  }
  return make_array(type_, request.dims, values);
}

TensorPtr InputGenerator::words(const Dims& dims, std::mt19937_64& random) const {
  static const std::vector<std::string> common{"the",  "red",   "house", "is",  "good", "not",
                                               "Anna", "water", "two",   "and", "runs", "today"};
  const std::vector<std::string>& known = usage_.words.empty() ? common : usage_.words;
  std::string bytes;
  for (uint64_t left = element_count(dims).value_or(0); left > 0; --left)
    append_string_item(bytes, known[random() % known.size()]);
  return make_tensor(type_, dims, memory_payload(std::move(bytes)));
}

/// The last position is hidden, so that the mask's own path through the graph is tried too.
InputGenerator::Values InputGenerator::mask_values(const Dims& dims) const {
  double shown = 1;
  double hidden = 0;
  if (is_floating(type_) && usage_.is_added) {
    shown = 0;
    hidden = -10000;
  } else if (mentions_any(input_->name, {"pad"}) &&
             (is_floating(type_) || type_ == ElementType::boolean)) {
    std::swap(shown, hidden);
  }
  const uint64_t last = row_length(dims) > 2 ? element_count(dims).value_or(0) - 1 : UINT64_MAX;
  return [=](uint64_t index) { return index == last ? hidden : shown; };
}

InputGenerator::Values InputGenerator::float_values(const Request& request,
                                                    std::mt19937_64& random) const {
  const uint64_t count = element_count(request.dims).value_or(0);
  if (usage_.sets_shape) return always(1);
  // A setting is mostly a factor, for which 1 is neutral and a negative value is nonsense.
  if (count == 1 || (count <= 8 && mentions_any(input_->name, {"scale", "temperature", "speed",
                                                               "penalty", "sigma"}))) {
    if (request.number == 0) return always(1);
    return [&random](uint64_t) { return 1 + random_fraction(random) / 4; };
  }
  if (is_waveform_) {
    return [voice = made_up_voice(count, random)](uint64_t index) { return voice[index]; };
  }
  if (Values picture = picture_values(request.dims, random)) return picture;
  return [&random](uint64_t) { return (static_cast<double>(random() % 2048) - 1023.5) / 1024; };
}

InputGenerator::Values InputGenerator::integer_values(const Request& request,
                                                      std::mt19937_64& random) const {
  const auto below = [&random](uint64_t limit) {
    return [&random, limit](uint64_t) { return static_cast<double>(random() % limit); };
  };
  const int bits = bit_width(type_);
  const uint64_t rows = std::max<int64_t>(1, usage_.rows.value_or(INT32_MAX));
  if (request.full_length && !usage_.rows) {
    // The first row is always full, since models take the longest for the padded length.
    const int64_t full = *request.full_length;
    const int64_t others = request.number == 0 ? full : full - full / 4;
    return [=](uint64_t index) { return static_cast<double>(index == 0 ? full : others); };
  }
  if (type_ == ElementType::boolean) {
    if (is_single(*input_)) return always(request.number % 2 == 0 ? 1 : 0);
    return below(2);
  }
  if (mentions_any(input_->name, {"position"})) {
    return [length = row_length(request.dims), rows](uint64_t index) {
      return static_cast<double>(index % length % rows);
    };
  }
  if (usage_.rows) return below(std::min(rows, uint64_t{1} << (std::min(bits, 32) - 1)));
  if (element_count(request.dims) == 1) {
    if (mentions_any(input_->name, {"max_length"})) return always(8);
    return always(static_cast<double>(is_alone_ ? 1 + request.number : 1));
  }
  if (bits != 8) return below(2);
  if (const Values picture = picture_values(request.dims, random)) {
    const double middle = type_ == ElementType::uint8 ? 128 : 0;
    return [=](uint64_t index) { return middle + std::round(picture(index) * 127); };
  }
  return below(127);
}

InputGenerator::Values InputGenerator::picture_values(const Dims& dims,
                                                      std::mt19937_64& random) const {
  constexpr int64_t least_side = 32;
  const std::optional<size_t> axis = input_->channel_axis();
  if (dims.size() != 4 || !axis || mentions_any(input_->name, {"past", "cache"})) return nullptr;
  const bool channels_last = *axis == 3;
  const int64_t channels = dims[*axis];
  const int64_t height = dims[channels_last ? 1 : 2];
  const int64_t width = dims[channels_last ? 2 : 3];
  if (dims[0] == 0 || (channels != 1 && channels != 3) || std::min(height, width) < least_side)
    return nullptr;
  // The batch is one tall picture.
  const uint64_t area = height * width;
  return [=, pixels = made_up_picture(dims[0] * height, width, random)](uint64_t index) {
    const uint64_t channel = (channels_last ? index : index / area) % channels;
    const uint64_t pixel =
        channels_last ? index / channels : index / (area * channels) * area + index % area;
    return pixels[pixel * 3 + channel];
  };
}

}  // namespace tare
