#include <algorithm>
#include <tuple>

#include "core/base/error.h"
#include "core/ir/limits.h"
#include "core/measure/inputs/conversion.h"
#include "core/measure/inputs/generator.h"
#include "core/measure/inputs/samples.h"
#include "core/measure/inputs/sizes.h"

namespace tare {
namespace {

constexpr size_t most_branch_samples = 8;

Dims dims_at(const ModelInput& input, const InputSizes& sizes) {
  Dims dims;
  for (size_t axis = 0; axis < input.shape.size(); ++axis)
    dims.push_back(input.size(axis, sizes, 1));
  return dims;
}

/// The input whose rows `lengths` measures: the one with the most similar name, or else the first.
const ModelInput* signal_of(const std::vector<ModelInput>& inputs, const ModelInput& lengths) {
  const ModelInput* best = nullptr;
  ptrdiff_t longest = -1;
  for (const ModelInput& input : inputs) {
    if (!input.is_required || input.is_lengths() || input.is_sample_rate() ||
        input.shape.size() < (lengths.shape.empty() || lengths.fixed_size(0) == 1 ? 1U : 2U))
      continue;
    ptrdiff_t shared = std::ranges::mismatch(input.name, lengths.name).in1 - input.name.begin();
    if (shared < 3 && shared < std::ssize(input.name)) shared = 0;  // That much is chance.
    if (shared <= longest) continue;
    longest = shared;
    best = &input;
  }
  return best;
}

/// The size of the signal's axis of time: an open one if there is any, and of several the shortest,
/// which is valid whichever is meant.
std::optional<int64_t> full_length(const std::vector<ModelInput>& inputs, const ModelInput& lengths,
                                   const InputSizes& sizes) {
  const ModelInput* signal = lengths.is_lengths() ? signal_of(inputs, lengths) : nullptr;
  if (signal == nullptr) return std::nullopt;
  const Dims dims = dims_at(*signal, sizes);
  if (dims.size() == 1) return dims[0];
  // Recurrent models have time first, and the batch second.
  const bool batch_is_second =
      !lengths.shape.empty() && (signal->key(1) == lengths.key(0) ||
                                 (dims[0] != lengths.size(0, sizes, 1) && dims.size() == 3 &&
                                  dims[1] == lengths.size(0, sizes, 1)));
  std::vector<std::tuple<bool, bool, int64_t>> axes;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (axis != (batch_is_second ? 1U : 0U))
      axes.emplace_back(dims[axis] == 1, signal->fixed_size(axis).has_value(), dims[axis]);
  }
  return std::get<int64_t>(std::ranges::min(axes));
}

class SampleCompleter {
 public:
  SampleCompleter(const Model& model, const InputSizes& sizes, std::span<const Sample> given)
      : inputs_(model_inputs(model)), sizes_(input_sizes(model, sizes)), given_(given) {
    // Ids must be valid for every sample, so tables are measured at the smallest sizes.
    InputSizes least = sizes_;
    for (const Sample& sample : given) {
      for (const auto& [name, size] : settled_sizes(inputs_, sample.arrays))
        least[name] = std::min(least[name], size);
    }
    UsageFinder usage(model, std::move(least));
    for (const ModelInput& input : inputs_) {
      const auto gives = [&](const Sample& sample) {
        return array_named(sample.arrays, input.name) != nullptr;
      };
      if (!input.is_required || (!given.empty() && std::ranges::all_of(given, gives))) continue;
      InputGenerator& generator = generators_.emplace_back(inputs_, input, usage.of(input));
      // A given sound has one rate.
      if (!given.empty() && input.is_sample_rate()) generator.keep_first_branch();
      combinations_ = std::min(combinations_ * generator.branch_count(), most_branch_samples + 1);
    }
    fillers_.resize(generators_.size());
  }

  size_t count() const {
    return std::max(given_.empty() ? 2 : given_.size(),
                    std::min(combinations_, most_branch_samples));
  }

  Sample complete(size_t number) {
    Sample sample = given_.empty() ? Sample{} : given_[number % given_.size()];
    const InputSizes sizes = with_own_sizes(sizes_, settled_sizes(inputs_, sample.arrays));
    require_room(sample, sizes);
    size_t period = 1;
    for (size_t index = 0; index < generators_.size(); ++index) {
      const InputGenerator& generator = generators_[index];
      const ModelInput& input = generator.input();
      // Counts through all combinations if there is room for them. If not, each input still takes
      // each of its values, and slips against the others after each round.
      const size_t branch = combinations_ <= most_branch_samples
                                ? number / period
                                : number + number / generator.branch_count() * index;
      if (combinations_ <= most_branch_samples) period *= generator.branch_count();
      if (array_named(sample.arrays, input.name)) continue;

      // Beside given arrays, which are what varies, all samples share the generated ones.
      const InputGenerator::Request request{dims_at(input, sizes), given_.empty() ? number : 0,
                                            branch, full_length(inputs_, input, sizes)};
      TensorPtr& array = fillers_[index];
      if (!array || given_.empty() || array->dims != request.dims || request.full_length ||
          generator.branch_count() > 1)
        array = given_.empty() ? generator.generate(request)
                               : spilled_array(generator.generate(request));
      sample.arrays.emplace_back(input.name, array);
    }
    return sample;
  }

 private:
  void require_room(const Sample& sample, const InputSizes& sizes) const {
    uint64_t elements_left = limits::sample_elements;
    for (const InputGenerator& generator : generators_) {
      const ModelInput& input = generator.input();
      if (array_named(sample.arrays, input.name)) continue;
      const Dims dims = dims_at(input, sizes);
      const uint64_t count = element_count(dims).value_or(UINT64_MAX);
      if (count > elements_left) {
        fail("the input \"{}\" is too large to make a sample of: {}", input.name,
             format_dims(dims));
      }
      elements_left -= count;
    }
  }

  std::vector<ModelInput> inputs_;
  InputSizes sizes_;
  std::span<const Sample> given_;
  std::vector<InputGenerator> generators_;
  /// What each generator made last.
  std::vector<TensorPtr> fillers_;
  /// Of the values that choose branches. It stops counting above most_branch_samples.
  size_t combinations_ = 1;
};

}  // namespace

std::vector<Sample> other_generated_samples(const Model& model, const InputSizes& sizes,
                                            size_t count) {
  SampleCompleter completer(model, sizes, {});
  std::vector<Sample> samples(count);
  for (size_t index = 0; index < count; ++index)
    samples[index] = completer.complete(most_branch_samples + index);
  return samples;
}

std::vector<Sample> complete_samples(const Model& model, const InputSizes& sizes,
                                     std::span<const Sample> given, size_t least_generated,
                                     const Progress& progress) {
  SampleCompleter completer(model, sizes, given);
  std::vector<Sample> samples(std::max(completer.count(), given.empty() ? least_generated : 0));
  for (size_t number = 0; number < samples.size(); ++number) {
    progress.check();
    samples[number] = completer.complete(number);
  }
  return samples;
}

}  // namespace tare
