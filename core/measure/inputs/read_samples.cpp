// Each file gives a part of a sample. Parts for the same inputs form a column, and the columns are
// read side by side:
//
//   left=a/     right=b/    scale.npy
//   a/0.png     b/0.png     scale.npy    the first sample
//   a/1.png     b/1.png     (shared)     the second
#include <algorithm>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/io/arrays/tensor_file.h"
#include "core/measure/inputs/conversion.h"
#include "core/measure/inputs/media.h"
#include "core/measure/inputs/samples.h"
#include "core/measure/inputs/sources.h"

namespace tare {
namespace {

struct SamplePart {
  std::string name;
  NamedArrays arrays;
  /// For inputs that no other part gives.
  NamedArrays implied;
};

using PartColumn = std::vector<SamplePart>;

class PartReader {
 public:
  PartReader(const Model& model, const InputOptions& options, Progress& progress)
      : inputs_(model_inputs(model)), options_(options), progress_(progress) {
    for (const ModelInput& input : inputs_) {
      if (input.is_required) required_.push_back(&input);
      if (!model.value(input.value).is_initializer()) numbered_.push_back(&input);
      const bool is_taken = std::ranges::any_of(
          options.sources, [&](const InputSource& source) { return source.input == input.name; });
      if (input.is_required && !is_taken) free_.push_back(&input);
    }
  }

  SamplePart from_memory(const NamedArrays& arrays) const {
    SamplePart part;
    for (const auto& [name, array] : arrays) {
      const ModelInput& input = input_for(name, arrays.size() == 1);
      part.arrays.emplace_back(input.name, fit_array(array, input, progress_));
    }
    return part;
  }

  SamplePart from_files(const SampleFiles& sample, const std::optional<std::string>& name) const {
    const ModelInput* target = name ? find(*name) : nullptr;
    if (name && target == nullptr)
      fail("\"{}\" is no input of the model, whose inputs are {}", *name, required_names());
    SamplePart part{sample.name};
    for (const std::filesystem::path& file : sample.files) read(file, target, part);
    for (auto& entry : part.arrays) entry.second = spilled_array(entry.second);
    return part;
  }

 private:
  const ModelInput* find(const std::string& name) const {
    const auto found = std::ranges::find(inputs_, name, &ModelInput::name);
    return found == inputs_.end() ? nullptr : &*found;
  }

  std::string required_names() const {
    std::vector<std::string> names;
    names.reserve(required_.size());
    for (const ModelInput* input : required_) names.push_back(input->name);
    return fmt::to_string(fmt::join(names, ", "));
  }

  /// An array that comes alone may have any name, if only one input can be meant.
  const ModelInput& input_for(const std::string& name, bool is_alone) const {
    if (const ModelInput* input = find(name)) return *input;
    if (is_alone && free_.size() == 1) return *free_[0];
    fail("the array \"{}\" is no input of the model, whose inputs are {}{}", name, required_names(),
         is_alone ? ". Name one with INPUT=PATH" : "");
  }

  void read(const std::filesystem::path& file, const ModelInput* target, SamplePart& part) const {
    switch (input_format(file)) {
      case InputFormat::image: {
        const ModelInput& input = target != nullptr ? *target : image_input(free_, file);
        part.arrays.emplace_back(input.name, image_array(file, input, options_));
        return;
      }
      case InputFormat::sound: {
        const ModelInput& input = target != nullptr ? *target : waveform_input(free_, file);
        SoundArrays sound = sound_arrays(file, input, inputs_, options_.sizes, progress_);
        part.arrays.emplace_back(input.name, sound.waveform);
        part.implied = std::move(sound.implied);
        return;
      }
      case InputFormat::tensor:
        return add_arrays(file, named_tensor(file), target, part);
      default:
        return add_arrays(file, read_arrays(file), target, part);
    }
  }

  /// Test data often has no names, or those of another export. Its number then counts the inputs.
  NamedArrays named_tensor(const std::filesystem::path& file) const {
    const TensorPtr tensor = read_tensor_file(file, progress_);
    std::string name = tensor->name.value_or("");
    if (find(name) == nullptr) {
      const uint64_t number = test_input_number(file).value_or(UINT64_MAX);
      name = number < numbered_.size() ? numbered_[number]->name : file.stem().string();
    }
    return {{name, tensor}};
  }

  void add_arrays(const std::filesystem::path& file, NamedArrays arrays, const ModelInput* target,
                  SamplePart& part) const try {
    if (arrays.empty()) fail("it holds no array");
    if (target != nullptr) {
      const TensorPtr array =
          arrays.size() == 1 ? arrays[0].second : array_named(arrays, target->name);
      if (!array) fail("it holds several arrays, and none is named \"{}\"", target->name);
      arrays = {{target->name, array}};
    }
    std::ranges::move(from_memory(arrays).arrays, std::back_inserter(part.arrays));
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    fail("{}: {}", file.string(), error.what());
  }

  std::vector<ModelInput> inputs_;
  std::vector<const ModelInput*> required_;
  /// As ONNX's test data counts them.
  std::vector<const ModelInput*> numbered_;
  /// The required ones that no INPUT=PATH names.
  std::vector<const ModelInput*> free_;
  const InputOptions& options_;
  Progress& progress_;
};

void add_to_column(std::vector<PartColumn>& columns, SamplePart part) {
  const auto column = std::ranges::find_if(columns, [&](const PartColumn& each) {
    return std::ranges::any_of(part.arrays, [&](const auto& entry) {
      return array_named(each[0].arrays, entry.first) != nullptr;
    });
  });
  (column == columns.end() ? columns.emplace_back() : *column).push_back(std::move(part));
}

Sample join_row(const std::vector<PartColumn>& columns, size_t row, std::string name) {
  Sample sample{std::move(name)};
  for (const PartColumn& column : columns) {
    const SamplePart& part = column[row % column.size()];
    for (const auto& entry : part.arrays) {
      if (array_named(sample.arrays, entry.first)) {
        fail("the input \"{}\" is given twice for one sample{}{}", entry.first,
             part.name.empty() ? "" : ", the second time by ", part.name);
      }
      sample.arrays.push_back(entry);
    }
  }
  for (const PartColumn& column : columns) {
    for (const auto& entry : column[row % column.size()].implied) {
      if (!array_named(sample.arrays, entry.first)) sample.arrays.push_back(entry);
    }
  }
  return sample;
}

std::vector<Sample> join_columns(const std::vector<PartColumn>& columns) {
  if (columns.empty()) return {};
  const PartColumn& longest = *std::ranges::max_element(columns, {}, std::ranges::size);
  for (const PartColumn& column : columns) {
    if (column.size() == 1 || column.size() == longest.size()) continue;
    fail("there are {} of \"{}\" and {} of \"{}\", so they cannot be paired",
         counted(longest.size(), "sample"), longest[0].arrays[0].first, column.size(),
         column[0].arrays[0].first);
  }
  std::vector<Sample> samples;
  samples.reserve(longest.size());
  for (size_t row = 0; row < longest.size(); ++row)
    samples.push_back(join_row(columns, row, longest[row].name));
  return samples;
}

}  // namespace

std::vector<Sample> read_samples(const Model& model, const InputOptions& options,
                                 Progress& progress) {
  if (!options.is_given()) return {};
  const PartReader reader(model, options, progress);
  std::vector<PartColumn> columns;
  for (const InputSource& source : options.sources) {
    const std::vector<SampleFiles> listed = list_sample_files(source.path);
    if (listed.empty()) {
      fail(
          "the folder {} holds no inputs. Tare looks for .npz and .npy files, images (PNG, JPEG, "
          "BMP), sound (WAV, FLAC, Ogg, MP3) and input_N.pb, and in no sub-folder but "
          "test_data_set_N",
          source.path.string());
    }
    progress.begin("Reading the inputs", listed.size());
    for (const SampleFiles& files : listed) {
      add_to_column(columns, reader.from_files(files, source.input));
      progress.advance(1);
    }
  }
  for (const NamedArrays& arrays : options.arrays) {
    if (!arrays.empty()) add_to_column(columns, reader.from_memory(arrays));
  }
  return join_columns(columns);
}

}  // namespace tare
