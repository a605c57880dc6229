#include "core/measure/search_samples.h"

#include <algorithm>

namespace tare {
namespace {

std::vector<Sample> own_texts(const Snapshot& model, const InputSizes& sizes, int64_t wanted,
                              Backend& backend, Progress& progress) {
  // A batch of more texts holds a larger cache, and a sample of more holds larger logits.
  constexpr int64_t most_texts_at_once = 24;
  constexpr int64_t texts_in_sample = 2;
  constexpr uint32_t most_rounds = 8;
  const std::optional<Decoder> decoder = Decoder::find(model);
  std::vector<Sample> samples;
  if (!decoder || !decoder->stands_alone()) return samples;
  const int64_t texts = std::clamp<int64_t>(wanted / 128, 1, most_texts_at_once);
  for (uint32_t round = 0; round < most_rounds && wanted > 0; ++round) {
    // The seed 1 is the verification's.
    const auto text = decoder->own_text(backend, sizes, {2 + round, texts}, progress);
    if (!text) break;
    wanted -= decoder->token_count(text->arrays);
    std::ranges::move(split_batch(*model, *text, texts_in_sample), std::back_inserter(samples));
  }
  return samples;
}

}  // namespace

SearchSamples search_samples(const Snapshot& model, const InputOptions& inputs, SearchNeeds needs,
                             Backend& backend, Progress& progress) {
  using Inputs = Verification::Inputs;
  constexpr size_t generated_count = 8;
  std::vector<Sample> given = read_samples(*model, inputs, progress);
  InputSizes chosen = inputs.sizes;
  if (needs.holds_out && !given.empty()) {
    given = with_lone_batch_split(*model, std::move(given));
    if (given.size() == 1) chosen.merge(sizes_of(*model, given[0]));
    given = samples_where(given, false);
  }

  progress.begin("Running the original");
  auto session = backend.open(model, {.optimizing = false, .memory_budget = UINT64_MAX}, progress);
  std::string first_rejection;
  const auto is_refused = [&](const Sample& sample) {
    try {
      session->run({.inputs = sample.arrays, .wants_outputs = false}, progress);
      return false;
    } catch (const ModelRejected& rejection) {
      if (first_rejection.empty()) first_rejection = rejection.what();
      return true;
    }
  };
  for (const InputSizes& sizes : sizes_to_try(*model, chosen, given)) {
    if (!given.empty()) {
      std::vector<Sample> samples = complete_samples(*model, sizes, given);
      if (!is_refused(samples[0])) return {Inputs::given, std::move(samples)};
      continue;
    }
    std::vector<Sample> samples = other_generated_samples(*model, sizes, generated_count);
    // Only inputs that choose between branches are likely to differ in whether they run.
    if (model->graphs().size() > 1) {
      std::erase_if(samples, is_refused);
    } else if (is_refused(samples[0])) {
      samples.clear();
    }
    if (samples.empty()) continue;
    session.reset();
    std::vector<Sample> texts = own_texts(model, sizes, needs.own_tokens, backend, progress);
    return texts.empty() ? SearchSamples{Inputs::generated, std::move(samples)}
                         : SearchSamples{Inputs::own_text, std::move(texts)};
  }
  throw ModelRejected(first_rejection.empty() ? "no inputs could be made" : first_rejection);
}

}  // namespace tare
