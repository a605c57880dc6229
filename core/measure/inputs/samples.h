// The inputs that a model is run on: read from the user's files, or made up from its interface and
// its graph. docs/inputs.md has the rules.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/cost/input_sizes.h"
#include "core/base/progress.h"
#include "core/io/arrays/npz.h"

namespace tare {

/// A file or a folder.
struct InputSource {
  /// The input that it is for, from INPUT=PATH.
  std::optional<std::string> input;
  std::filesystem::path path;

  bool operator==(const InputSource&) const = default;
};

/// "PATH" or "INPUT=PATH". A path that exists may itself hold an equals sign.
InputSource parse_input_source(const std::string& text);

/// A float input gets (pixel - mean) / deviation, where a pixel is from 0 to `white`.
struct ImageOptions {
  float white = 1;
  /// In the order of the input's channels.
  std::array<float, 3> mean{0, 0, 0};
  std::array<float, 3> deviation{1, 1, 1};
  bool bgr = false;
  /// Cuts the image to the input's proportions, where it would be stretched.
  bool crop = false;

  bool operator==(const ImageOptions&) const = default;
};

/// "imagenet", "unit,bgr", "raw,mean=104,117,123". Throws a UsageError.
ImageOptions parse_image_options(std::string_view text);

struct InputOptions {
  std::vector<InputSource> sources;
  /// Samples in memory. Each counts as an .npz file does.
  std::vector<NamedArrays> arrays;
  InputSizes sizes;
  ImageOptions images;
  /// How many samples to generate at least, if none is given.
  size_t least_generated = 0;

  /// Whether there are sources or arrays.
  bool is_given() const;
  bool operator==(const InputOptions&) const = default;
};

/// The inputs of one run.
struct Sample {
  /// The file or sub-folder, for messages; "" if generated or from memory.
  std::string name;
  NamedArrays arrays;
};

/// Reads what was given, converted to the inputs' types and laid out. Empty if nothing is given.
/// Throws an Error that names the file, the input and both shapes or types if one does not fit.
std::vector<Sample> read_samples(const Model& model, const InputOptions& options,
                                 Progress& progress);

/// Every file that read_samples() would read.
std::vector<std::filesystem::path> input_files(const InputOptions& options);

/// Sizes to try in turn for what must be generated, since models tie their dimensions together in
/// ways that they do not declare. Each has every open dimension: as `given` has it, or else as
/// `chosen` does, or else a guess. There is just one if `given` covers every input.
std::vector<InputSizes> sizes_to_try(const Model& model, const InputSizes& chosen,
                                     std::span<const Sample> given);

/// `given` with the missing inputs generated. A sample's own arrays decide its sizes, and then
/// `sizes` does. If nothing is given, there are two samples of different values.
///
/// There are more, up to eight, where generated inputs choose between branches; given samples are
/// then repeated if they are too few. Seeded. Throws an Error for an input that is not a tensor, or
/// is too large.
std::vector<Sample> complete_samples(const Model& model, const InputSizes& sizes,
                                     std::span<const Sample> given, size_t least_generated = 0,
                                     const Progress& progress = Progress());

/// Generated samples that complete_samples() never gives, so that a search does not see those.
std::vector<Sample> other_generated_samples(const Model& model, const InputSizes& sizes,
                                            size_t count);

/// The open dimensions that a sample's arrays settle.
InputSizes sizes_of(const Model& model, const Sample& sample);

}  // namespace tare
