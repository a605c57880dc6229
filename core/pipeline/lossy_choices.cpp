#include "core/pipeline/lossy_choices.h"

#include <algorithm>

#include "core/ir/queries.h"
#include "core/pipeline/optimize.h"
#include "core/pipeline/registry.h"
#include "core/tensor/numbers.h"

namespace tare {

std::vector<const Pass*> passes_to_price(const std::vector<const Pass*>& lossy) {
  std::vector<const Pass*> passes{&find_pass("prune"), &find_pass("identity")};
  std::ranges::copy(lossy, std::back_inserter(passes));
  return passes;
}

std::vector<LossyChoice> price_lossy_presets(const Snapshot& model, uint64_t fixed_bytes,
                                             Progress& progress) {
  const auto is_large_float = [&](ValueId weight) {
    const TensorPtr tensor = stored_tensor(*model, weight);
    return tensor && is_floating(tensor->type) && tensor->bytes() > small_tensor_bytes;
  };
  std::vector<LossyChoice> choices;
  if (model->origin().data_missing || std::ranges::none_of(weights(*model), is_large_float))
    return choices;
  const std::filesystem::path target =
      model->origin().path.empty() ? "model.onnx" : model->origin().path;
  // The presets all begin with simplify, which need run only once.
  const std::vector<const Pass*>& simplify = find_preset("simplify").passes;
  Pricing of_source;
  const Snapshot simplified =
      optimize(model, {.passes = simplify, .pricing = &of_source}, target, progress).model;
  Pricing pricing;
  // Each with the share of the size that it may leave at most, to be worth advising.
  for (const auto& [preset, share] : {std::pair("fp16", 0.65), {"int8", 0.5}, {"int4", 0.35}}) {
    const Recipe recipe{.passes = passes_to_price({&find_pass(preset)}), .pricing = &pricing};
    const Outcome outcome = optimize(simplified, recipe, target, progress);
    const uint64_t bytes = outcome.after.file_bytes;
    if (outcome.passes.back().changes.empty() || bytes >= fixed_bytes) continue;
    const bool adds_to_last = choices.empty() || bytes < choices.back().file_bytes / 10 * 9;
    const bool delivers =
        static_cast<double>(bytes) <= share * static_cast<double>(outcome.before.file_bytes);
    choices.push_back({preset, bytes, adds_to_last && delivers});
  }
  return choices;
}

}  // namespace tare
