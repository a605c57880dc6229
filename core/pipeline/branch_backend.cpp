#include "core/pipeline/branch_backend.h"

#include <algorithm>

#include "core/edits/merge_decoders.h"
#include "core/io/read/reader.h"
#include "core/runtime/sample_inputs.h"

namespace tare {

BranchBackend::BranchBackend(const Model& source, const Model& other, bool with_past,
                             Backend* runtime)
    : with_past_(with_past), runtime_(runtime) {
  for (const ValueInfo& output : *other.graph(main_graph).outputs)
    foreign_outputs_.insert(other.value(output.value).name);
  for (const ValueInfo& output : *source.graph(main_graph).outputs)
    foreign_outputs_.erase(source.value(output.value).name);
}

RunResult BranchBackend::run(const RunRequest& request, Progress& progress) {
  Backend& runtime = runtime_ != nullptr ? *runtime_ : worker_;
  const std::string stage = progress.status().stage;
  const Snapshot model = read_model(request.model, progress);
  progress.begin(stage);
  const auto is_switch = [&](const ValueInfo& input) {
    return model->value(input.value).name == cache_switch_name;
  };
  if (std::ranges::none_of(*model->graph(main_graph).inputs, is_switch))
    return runtime.run(request, progress);

  const std::vector<uint8_t> side{static_cast<uint8_t>(with_past_)};
  RunRequest completed = request;
  for (NamedArrays& feed : completed.feeds) {
    feed.emplace_back(cache_switch_name, make_tensor(ElementType::boolean, {1}, side));
    feed = sample_feeds(*model, input_sizes(*model), feed)[0];
  }
  RunResult result = runtime.run(completed, progress);
  for (NamedArrays& outputs : result.outputs) {
    std::erase_if(outputs,
                  [&](const auto& output) { return foreign_outputs_.contains(output.first); });
  }
  return result;
}

}  // namespace tare
