#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/measure/inputs/samples.h"

namespace tare {
namespace {

std::optional<ImageOptions> named_normalization(std::string_view name) {
  if (name == "unit") return ImageOptions{};
  if (name == "raw") return ImageOptions{.white = 255};
  if (name == "signed") return ImageOptions{1, {0.5F, 0.5F, 0.5F}, {0.5F, 0.5F, 0.5F}};
  if (name == "imagenet")
    return ImageOptions{1, {0.485F, 0.456F, 0.406F}, {0.229F, 0.224F, 0.225F}};
  if (name == "clip") {
    return ImageOptions{
        1, {0.48145466F, 0.4578275F, 0.40821073F}, {0.26862954F, 0.26130258F, 0.27577711F}};
  }
  return std::nullopt;
}

/// Lower case, and without the brackets of a list that is pasted from Python.
std::vector<std::string> image_option_words(std::string_view text) {
  std::vector<std::string> words(1);
  for (const char c : text) {
    if (c == ',') {
      words.emplace_back();
    } else if (std::string_view(" []()").find(c) == std::string_view::npos) {
      words.back() += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
    }
  }
  return words;
}

std::optional<float> finite_number(std::string_view word) {
  float number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (error != std::errc() || end != word.data() + word.size() || !std::isfinite(number))
    return std::nullopt;
  return number;
}

void set_channels(std::array<float, 3>& channels, const std::vector<float>& numbers) {
  if (numbers.empty()) return;
  if (numbers.size() != 1 && numbers.size() != 3)
    fail<UsageError>("--image takes one number or three for mean and for std");
  for (size_t channel = 0; channel < 3; ++channel)
    channels[channel] = numbers[channel % numbers.size()];
}

}  // namespace

ImageOptions parse_image_options(std::string_view text) {
  if (text.empty()) return {};
  std::optional<ImageOptions> named;
  std::vector<float> mean;
  std::vector<float> deviation;
  std::vector<float>* list = nullptr;
  const std::vector<std::string> words = image_option_words(text);
  for (const std::string_view word : words) {
    const bool starts_list = word.starts_with("mean=") || word.starts_with("std=");
    if (starts_list) list = word[0] == 'm' ? &mean : &deviation;
    const auto number = finite_number(starts_list ? word.substr(word.find('=') + 1) : word);
    if (number && list != nullptr) {
      list->push_back(*number);
      continue;
    }
    list = nullptr;
    if (word == "bgr" || word == "crop") continue;
    if (named || !named_normalization(word)) {
      fail<UsageError>(
          "--image takes one of unit, signed, raw, imagenet and clip, and any of bgr, crop, "
          "mean=A,B,C and std=A,B,C; \"{}\" does not fit",
          word);
    }
    named = named_normalization(word);
  }

  ImageOptions options = named.value_or(ImageOptions{});
  options.bgr = std::ranges::count(words, "bgr") > 0;
  options.crop = std::ranges::count(words, "crop") > 0;
  set_channels(options.mean, mean);
  set_channels(options.deviation, deviation);
  if (std::ranges::min(options.deviation) <= 0) fail<UsageError>("--image needs a std above 0");
  if (std::ranges::max(options.mean) > options.white) {
    fail<UsageError>("--image has a mean above {}, which is white. With raw, white is 255",
                     options.white);
  }
  return options;
}

}  // namespace tare
