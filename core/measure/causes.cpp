#include "core/measure/causes.h"

#include <algorithm>
#include <cmath>

#include "core/analysis/structure/layers.h"
#include "core/ir/editor.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/shapes/facts.h"

namespace tare {
namespace {

/// A value that both models compute, with the node that answers for its error.
struct Checkpoint {
  ValueId ours;
  ValueId theirs;
  NodeId culprit;
  bool is_shared = false;
};

/// A quantizer may leave a value's name on what goes into QuantizeLinear. Readers get what comes
/// out of DequantizeLinear, and a Relu may have been folded into that pair.
ValueId as_readers_see_it(const Model& model, ValueId value) {
  ValueId seen = value;
  for (const char* op_type : {"QuantizeLinear", "DequantizeLinear"}) {
    const std::vector<Use>& uses = model.value(seen).uses;
    if (uses.size() != 1 || uses[0].input != 0 || model.node(uses[0].node).op_type != op_type)
      return value;
    seen = model.node(uses[0].node).output(0);
  }
  return seen ? seen : value;
}

class CheckpointFinder {
 public:
  CheckpointFinder(const Pairing& pairing, Progress& progress)
      : pairing_(pairing),
        model_(pairing.original()),
        facts_(infer_facts(model_, {}, progress)),
        states_(model_.value_limit()),
        is_tapped_(pairing.result().value_limit()) {
    for (const ValueId weight : weights(model_))
      states_[weight.index] = {true, weight_bytes(model_, weight)};
    visit(main_graph);
  }

  std::vector<Checkpoint> checkpoints;

 private:
  struct State {
    /// It is made of weights alone, so an error in it is measured where it meets the data.
    bool is_constant = false;
    /// The weights in it; or those that `suspect` reads.
    uint64_t bytes = 0;
    /// The changed node with the most weights since the last checkpoint.
    NodeId suspect;
    bool is_shared = false;
  };

  void visit(GraphId graph) {
    for (const NodeId id : model_.nodes(graph)) {
      if (is_weight_node(model_, id)) continue;
      const Node& node = model_.node(id);
      std::vector<ValueId> inputs = node.inputs;
      for (const GraphId inner : node.subgraphs()) {
        visit(inner);
        for (const ValueInfo& output : *model_.graph(inner).outputs) inputs.push_back(output.value);
      }
      std::erase(inputs, ValueId{});
      const State state = state_after(id, inputs);
      for (const ValueId output : node.outputs) {
        if (!output) continue;
        states_[output.index] = state;
        if (state.suspect && !state.is_constant && check(output, state)) states_[output.index] = {};
      }
    }
  }

  State state_after(NodeId id, std::span<const ValueId> inputs) const {
    State own{.is_constant = model_.node(id).subgraphs().empty() && !inputs.empty()};
    State inherited;
    bool is_changed = pairing_.is_changed(id);
    for (const ValueId input : inputs) {
      const State& state = states_[input.index];
      own.is_constant &= state.is_constant;
      if (state.is_constant) {
        own.bytes += state.bytes;
        is_changed |= static_cast<bool>(state.suspect);
      } else if (state.suspect && (!inherited.suspect || state.bytes > inherited.bytes)) {
        inherited = state;
      }
    }
    if (is_changed) own.suspect = id;
    if (own.is_constant) return own;
    State worst =
        is_changed && (!inherited.suspect || own.bytes > inherited.bytes) ? own : inherited;
    worst.is_shared |= inherited.is_shared ||
                       (is_changed && std::min(own.bytes, inherited.bytes) > small_tensor_bytes);
    return worst;
  }

  bool check(ValueId value, const State& state) {
    const NodeId suspect = state.suspect;
    const Model& result = pairing_.result();
    const ValueId other = pairing_.counterpart(value);
    const Value& own = model_.value(value);
    if (!other || !result.value(other).producer || is_weight(result, other) || facts_[value].other)
      return false;
    // Moving elements adds no error, and each tap costs a copy of its value on disk.
    if (has_trait(model_.node(own.producer), Trait::layout) && !own.is_output() &&
        (suspect != own.producer || pairing_.is_recorded()) && !own.uses.empty())
      return false;
    const ValueId seen =
        as_readers_see_it(model_, value) == value ? as_readers_see_it(result, other) : other;
    if (is_tapped_[seen.index]) return false;
    is_tapped_[seen.index] = true;
    checkpoints.push_back({value, seen, suspect, state.is_shared});
    return true;
  }

  const Pairing& pairing_;
  const Model& model_;
  const Facts facts_;
  std::vector<State> states_;
  std::vector<bool> is_tapped_;
};

}  // namespace

Snapshot with_float_checkpoints(const Snapshot& model) {
  std::optional<Editor> editor;
  for (const NodeId id : model->nodes(main_graph)) {
    const Node& reader = model->node(id);
    // Each such operator takes its first input's scale and zero point next.
    const ValueId levels = reader.input(0);
    if (!(reader.op_type.starts_with("QLinear") || reader.op_type == "QGemm") || !reader.input(2) ||
        !constant_tensor(*model, reader.input(2)) || !model->value(levels).producer ||
        opset_version(*model, main_graph) < 10)
      continue;
    if (!editor) editor.emplace(model);
    const auto add = [&](const char* op_type, ValueId input, std::string name) {
      const ValueId output = editor->add_value(main_graph, std::move(name));
      editor->add_node({.op_type = op_type,
                        .inputs = {input, reader.input(1), reader.input(2)},
                        .outputs = {output},
                        .graph = main_graph},
                       id);
      return output;
    };
    const ValueId floats = add("DequantizeLinear", levels, "dequantized");
    editor->set_input(id, 0, add("QuantizeLinear", floats, "quantized again"));
  }
  return editor ? std::move(*editor).finish().model : model;
}

std::vector<Cause> find_causes(Trial& trial, const Snapshot& original, const Snapshot& result,
                               const Pairing& pairing, const RunPlan& plan) {
  const std::vector<Checkpoint> checkpoints =
      CheckpointFinder(pairing, trial.progress()).checkpoints;
  if (checkpoints.empty()) return {};
  trial.progress().begin("Finding where the error arises");
  RunPlan keeping{{.optimizing = plan.session.optimizing}, {}, nullptr, plan.sample, false};
  RunPlan imposing = keeping;
  for (const Checkpoint& checkpoint : checkpoints) {
    keeping.session.taps.push_back({.value = checkpoint.ours, .keeps_values = true});
    imposing.session.taps.push_back({.value = checkpoint.theirs});
  }
  const Recording exact = trial.record(original, keeping);
  imposing.adapt_inputs = plan.adapt_inputs;
  imposing.session.seeds = plan.session.seeds;
  imposing.imposed = &exact;
  std::vector<TapResult> sums(checkpoints.size());
  trial.run(result, imposing, [&](size_t /*sample*/, const SampleRun& run) {
    for (size_t tap = 0; tap < run.taps.size(); ++tap) {
      sums[tap].noise += run.taps[tap].noise;
      sums[tap].signal += run.taps[tap].signal;
    }
  });

  std::vector<Cause> causes;
  for (size_t tap = 0; tap < checkpoints.size(); ++tap) {
    if (sums[tap].noise == 0) continue;
    const bool has_ratio = std::isfinite(sums[tap].noise) && sums[tap].signal > 0;
    const NodeId node = checkpoints[tap].culprit;
    const Cause cause{node,
                      node_label(*original, node),
                      original->node(node).op_type,
                      original->value(checkpoints[tap].ours).name,
                      has_ratio ? sums[tap].noise / sums[tap].signal : 1,
                      checkpoints[tap].is_shared};
    const auto earlier = std::ranges::find(causes, node, &Cause::node);
    if (earlier == causes.end()) {
      causes.push_back(cause);
    } else {
      earlier->error = std::max(earlier->error, cause.error);
    }
  }
  return causes;
}

}  // namespace tare
