#include "core/measure/probe.h"

#include <algorithm>
#include <cmath>

#include "core/ir/editor.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/rewrite/target.h"
#include "core/runtime/taps.h"
#include "core/tensor/floats.h"
#include "core/tensor/kernels.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

uint64_t count_not_finite(const Tensor& tensor, Progress& progress) {
  std::atomic<uint64_t> count = 0;
  if (!is_floating(tensor.type)) return 0;
  Progress unreported;
  progress.check();
  for_each_float_block(tensor, unreported, [&](uint64_t /*first*/, std::span<float> values) {
    const Extent extent = kernels().extent(values);
    count += extent.nans + extent.infinities;
  });
  return count;
}

}  // namespace

Prober::Prober(const Snapshot& model, std::span<const ValueId> weights, std::vector<Tap> taps,
               const Choices& choices, std::vector<Sample> samples,
               const std::map<std::string, Measure>& measures, Backend& backend, Progress& progress)
    : model_(model),
      choices_(choices),
      samples_(std::move(samples)),
      measures_(measures),
      progress_(progress) {
  open_weights(weights);
  // A seed holds for a session, so each run draws other numbers. Probes get those of the reference.
  for (const NodeId id : random_nodes(*model_)) {
    const ValueId drawn = model_->node(id).output(0);
    // Dropout's result also holds its input.
    if (!drawn || model_->node(id).is("Dropout")) continue;
    choices_.in_original.push_back({.value = drawn, .keeps_values = true});
    choices_.picks_best.push_back(false);
  }
  taps.insert(taps.begin(), choices_.in_original.begin(), choices_.in_original.end());
  // Unoptimized, the weights stay mapped, and a model of any size needs no pieces.
  session_ = backend.open(
      model_, {.optimizing = false, .taps = std::move(taps), .memory_budget = UINT64_MAX},
      progress);
  for (const Sample& sample : samples_)
    references_.push_back({session_->run({sample.arrays}, progress)});
}

void Prober::open_weights(std::span<const ValueId> weights) {
  const std::optional<Decoder> decoder = Decoder::find(model_);
  Editor editor(model_);
  const Model& model = editor.model();
  // Up to IR 3, an initializer cannot be overridden.
  Header header = model.header();
  header.ir_version = std::max<int64_t>(model.ir_version(), 4);
  editor.set_header(std::move(header));

  std::map<ValueId, ValueId> opened;
  std::vector<ValueInfo> inputs = *model.graph(main_graph).inputs;
  for (const ValueId weight : weights) {
    if (root_graph(model, model.value(weight).graph) != main_graph) continue;
    const TensorPtr tensor = stored_tensor(model, weight);
    const ValueId input = editor.add_constant(main_graph, model.value(weight).name, tensor);
    editor.replace_uses(weight, input);
    if (!model.value(weight).is_used() && !model.value(weight).is_input)
      editor.remove_weight(weight);
    inputs.push_back({input, tensor_type(tensor->type, tensor->dims)});
    opened[weight] = input;
  }
  editor.set_inputs(main_graph, std::move(inputs));
  // The logits tell what a cache would, and it is costly to hand over.
  std::vector<ValueInfo> outputs = *model.graph(main_graph).outputs;
  std::erase_if(outputs, [&](const ValueInfo& output) {
    return decoder && decoder->is_cache(model.value(output.value).name);
  });
  editor.set_outputs(main_graph, std::move(outputs));
  model_ = default_target().finish(std::move(editor)).model;
  for (const auto& [weight, input] : opened) input_names_[weight] = model_->value(input).name;
}

double Prober::error_of(const Perturbation& change) {
  const size_t choice_count = choices_.in_original.size();
  ErrorTally outputs(*model_, measures_, nullptr);
  ChoiceMeters before_choices(choices_);
  for (size_t index = 0; index < samples_.size(); ++index) {
    const SampleRun& reference = references_[index];
    Run run{samples_[index].arrays};
    for (const auto& [weight, values] : change.weights)
      run.inputs.emplace_back(input_names_.at(weight), values);
    for (size_t tap = 0; tap < choice_count; ++tap)
      run.imposed.push_back(reference.taps[tap].values);
    if (change.tap) {
      run.imposed.resize(choice_count + *change.tap);
      run.imposed.push_back(change.imposed[index]);
    }
    SampleRun found;
    try {
      found = {session_->run(run, progress_)};
    } catch (const ModelRejected&) {
      return INFINITY;
    }
    for (const auto& [name, values] : found.outputs) {
      const TensorPtr expected = array_named(reference.outputs, name);
      const uint64_t count = count_not_finite(*values, progress_);
      if (expected && count > 0 && count > count_not_finite(*expected, progress_)) return INFINITY;
    }
    outputs.add(reference, found, progress_);
    before_choices.add(reference, found, progress_);
  }
  double worst = 0;
  for (const auto& [name, values] : references_[0].outputs)
    worst = std::max(worst, outputs.error_of(name));
  for (const ErrorMeter& meter : before_choices.meters)
    worst = std::max(worst, meter.error().value_or(0));
  return worst;
}

}  // namespace tare
