#include "core/measure/inputs/sizes.h"

#include <algorithm>
#include <set>

#include "core/measure/inputs/usage.h"

namespace tare {
namespace {

// A decoder's dimensions: the tokens in its cache, the new ones, and both together.

bool counts_all_tokens(const std::string& name) {
  return mentions_any(name, {"total"}) ||
         (mentions_any(name, {"past"}) && mentions_any(name, {"+"}));
}

bool counts_past_tokens(const std::string& name) {
  return mentions_any(name, {"past"}) && !counts_all_tokens(name);
}

bool counts_new_tokens(const std::string& name) {
  return mentions_any(name, {"seq"}) && !mentions_any(name, {"past", "total", "encoder", "+"});
}

std::optional<int64_t> first_size(const InputSizes& sizes, bool (*test)(const std::string&)) {
  const auto found = std::ranges::find_if(sizes, test, &InputSizes::value_type::first);
  return found == sizes.end() ? std::nullopt : std::optional(found->second);
}

/// Makes the total the past plus the new, without changing what is `settled`.
void derive_sums(InputSizes& sizes, const InputSizes& settled) {
  std::optional<int64_t> past = first_size(sizes, counts_past_tokens);
  if (!past) return;
  const int64_t fresh = std::max<int64_t>(1, first_size(sizes, counts_new_tokens).value_or(1));
  const std::optional<int64_t> total = first_size(settled, counts_all_tokens);
  const bool derives_past = total >= fresh && !first_size(settled, counts_past_tokens);
  if (derives_past) past = *total - fresh;
  for (auto& [name, size] : sizes) {
    if (settled.contains(name)) continue;
    if (derives_past && counts_past_tokens(name)) size = *past;
    if (counts_all_tokens(name)) size = *past + fresh;
  }
}

/// The names of the open dimensions that count a waveform's samples.
std::set<std::string> waveform_lengths(const Model& model, const std::vector<ModelInput>& inputs) {
  std::set<std::string> names;
  UsageFinder usage(model, {});
  for (const ModelInput& input : inputs) {
    if (input.could_be_waveform() && !input.fixed_size(input.shape.size() - 1) &&
        takes_waveform(inputs, input, usage.of(input).is_framed))
      names.insert(input.key(input.shape.size() - 1));
  }
  return names;
}

int64_t settled_batch(const std::vector<ModelInput>& inputs, const InputSizes& settled) {
  for (const ModelInput& input : inputs) {
    if (input.shape.size() > 1 && input.could_be_waveform() && settled.contains(input.key(0)))
      return settled.at(input.key(0));
  }
  return 2;
}

}  // namespace

InputSizes settled_sizes(const std::vector<ModelInput>& inputs, const NamedArrays& arrays) {
  InputSizes sizes;
  for (const ModelInput& input : inputs) {
    const TensorPtr array = array_named(arrays, input.name);
    if (!array || array->dims.size() != input.shape.size()) continue;
    for (size_t axis = 0; axis < input.shape.size(); ++axis) {
      if (!input.fixed_size(axis)) sizes[input.key(axis)] = array->dims[axis];
    }
  }
  return sizes;
}

InputSizes with_own_sizes(const InputSizes& sizes, const InputSizes& own) {
  InputSizes result = own;
  result.insert(sizes.begin(), sizes.end());
  if (result != sizes) derive_sums(result, own);
  return result;
}

bool takes_waveform(const std::vector<ModelInput>& inputs, const ModelInput& input,
                    bool is_framed) {
  return input.could_be_waveform() && (is_framed || input.is_named_as_waveform() ||
                                       std::ranges::any_of(inputs, &ModelInput::is_sample_rate));
}

InputSizes sizes_of(const Model& model, const Sample& sample) {
  return settled_sizes(model_inputs(model), sample.arrays);
}

std::vector<InputSizes> sizes_to_try(const Model& model, const InputSizes& chosen,
                                     std::span<const Sample> given) {
  const std::vector<ModelInput> inputs = model_inputs(model);
  InputSizes settled;
  for (const Sample& sample : given) settled.merge(settled_sizes(inputs, sample.arrays));
  const bool text_is_given = first_size(settled, counts_new_tokens).has_value();
  settled.insert(chosen.begin(), chosen.end());
  const InputSizes typical_sizes = input_sizes(model, settled);

  std::vector<InputSizes> attempts;
  const auto attempt = [&](auto size_of) {
    InputSizes sizes = typical_sizes;
    for (auto& [name, size] : sizes) size = settled.contains(name) ? size : size_of(name, size);
    derive_sums(sizes, settled);
    if (std::ranges::count(attempts, sizes) == 0) attempts.push_back(std::move(sizes));
  };
  using Name = const std::string&;

  // Given text starts at the beginning, and a cache of noise would turn it into nonsense. But where
  // a switch chooses the branch that reads the cache, that branch needs one.
  const auto is_switch = [](const ModelInput& input) {
    return input.type->element == ElementType::boolean && !input.is_mask();
  };
  if (text_is_given && first_size(typical_sizes, counts_past_tokens) &&
      std::ranges::none_of(inputs, is_switch))
    attempt([](Name name, int64_t typical) { return counts_past_tokens(name) ? 0 : typical; });

  // A second of speech, and then the frames that streaming models take. Their states have the batch
  // on another axis, often without a name.
  const std::set<std::string> lengths = waveform_lengths(model, inputs);
  const int64_t batch = settled_batch(inputs, settled);
  for (const int64_t length : {16000, 512, 256}) {
    if (lengths.empty()) break;
    attempt([&](Name name, int64_t typical) {
      if (lengths.contains(name)) return length;
      if (mentions_any(name, {"channel"})) return int64_t{1};
      return typical == 1 || name.ends_with(']') ? batch : typical;
    });
  }

  // A batch of two shows what a batch of one hides, such as a shape that was folded wrongly.
  attempt([](Name, int64_t typical) { return std::max<int64_t>(typical, 2); });
  if (!lengths.empty())
    attempt([&](Name name, int64_t typical) { return lengths.contains(name) ? 16000 : typical; });
  attempt([](Name, int64_t typical) { return typical; });
  attempt([](Name name, int64_t typical) { return counts_new_tokens(name) ? 1 : typical; });
  attempt([](Name, int64_t typical) { return typical == 16 ? 4096 : typical; });
  attempt([](Name, int64_t) { return 1; });

  const auto is_complete = [&](const Sample& sample) {
    return std::ranges::all_of(inputs, [&](const ModelInput& input) {
      return !input.is_required || array_named(sample.arrays, input.name);
    });
  };
  if (!given.empty() && std::ranges::all_of(given, is_complete)) attempts.resize(1);
  return attempts;
}

}  // namespace tare
