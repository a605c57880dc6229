#include "core/measure/choices.h"

#include <algorithm>
#include <set>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/measure/inputs/model_inputs.h"
#include "core/shapes/facts.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

bool is_among(const Node& node, std::initializer_list<std::string_view> op_types) {
  return node.is_standard() && std::ranges::count(op_types, node.op_type) > 0;
}

bool reads_only_shape(const Node& node) {
  return has_trait(node, Trait::shape_query);
}

bool decides_length(const Node& node, size_t input) {
  if (is_among(node, {"Range", "NonZero", "Unique", "ConstantOfShape", "NonMaxSuppression"}))
    return true;
  if (node.is("If") || node.is("Loop")) return input < 2;
  return input > 0 && is_among(node, {"Compress", "Expand", "Reshape", "Tile", "Slice", "Pad",
                                      "Resize", "Split"});
}

/// The inputs, and what the subgraphs return.
std::vector<ValueId> sources_of(const Model& model, const Node& node) {
  std::vector<ValueId> sources = node.inputs;
  for (const GraphId inner : node.subgraphs()) {
    for (const ValueInfo& output : *model.graph(inner).outputs) sources.push_back(output.value);
  }
  std::erase(sources, ValueId{});
  return sources;
}

class ChoiceFinder {
 public:
  ChoiceFinder(const Pairing& pairing, Progress& progress)
      : pairing_(pairing),
        model_(pairing.original()),
        facts_(infer_facts(model_, {}, progress)),
        is_decisive_(model_.value_limit()),
        is_affected_(model_.value_limit()) {
    mark_decisive();
    visit(main_graph);
  }

  Choices choices;

 private:
  /// Back from outputs and lengths. Behind a learned product, a flip is one more source of noise.
  void mark_decisive() {
    std::vector<ValueId> waiting;
    for (const ValueInfo& output : *model_.graph(main_graph).outputs)
      waiting.push_back(output.value);
    for (const NodeId id : editable_nodes(model_)) {
      const Node& node = model_.node(id);
      for (size_t input = 0; input < node.inputs.size(); ++input) {
        if (node.inputs[input] && decides_length(node, input))
          waiting.push_back(node.inputs[input]);
      }
    }
    while (!waiting.empty()) {
      const ValueId value = waiting.back();
      waiting.pop_back();
      if (is_decisive_[value.index]) continue;
      is_decisive_[value.index] = true;
      const NodeId producer = model_.value(value).producer;
      if (!producer) continue;
      const Node& node = model_.node(producer);
      if (!reads_only_shape(node) && !has_trait(node, Trait::product))
        std::ranges::copy(sources_of(model_, node), std::back_inserter(waiting));
    }
  }

  void visit(GraphId graph) {
    for (const NodeId id : model_.nodes(graph)) {
      const Node& node = model_.node(id);
      const auto has_affected = [&](std::span<const ValueId> values) {
        return std::ranges::any_of(
            values, [&](ValueId value) { return value && is_affected_[value.index]; });
      };
      for (const GraphId inner : node.subgraphs()) {
        // What a loop carries is as affected as anything in its body.
        for (const ValueInfo& input : *model_.graph(inner).inputs)
          is_affected_[input.value.index] = has_affected(node.inputs) || pairing_.is_changed(inner);
        visit(inner);
        if (!node.is_standard()) add_search_scores(inner);
      }
      if (is_choice(node)) add_choice(id);
      const bool is_affected = !reads_only_shape(node) &&
                               (pairing_.is_changed(id) || has_affected(sources_of(model_, node)));
      for (const ValueId output : node.outputs) {
        if (output) is_affected_[output.index] = is_affected;
      }
    }
  }

  /// One that may be a float.
  bool is_measurable(ValueId value) const {
    const Fact& fact = facts_[value];
    return value && is_affected_[value.index] && (is_floating(fact.element) || !fact.is_known());
  }

  bool is_choice(const Node& node) const {
    const bool cuts_to_integer = node.is("Cast") && facts_[node.output(0)].is_known() &&
                                 !is_floating(facts_[node.output(0)].element);
    const bool chooses = cuts_to_integer || has_trait(node, Trait::comparison) ||
                         is_among(node, {"ArgMax", "ArgMin", "TopK", "NonMaxSuppression", "NonZero",
                                         "Ceil", "Floor", "Round", "Multinomial"});
    return chooses && std::ranges::any_of(node.outputs, [&](ValueId output) {
             return output && is_decisive_[output.index];
           });
  }

  void add(Tap ours, Tap theirs, bool picks_best) {
    ours.keeps_values = theirs.keeps_values = true;
    choices.in_original.push_back(ours);
    choices.in_result.push_back(theirs);
    choices.picks_best.push_back(picks_best);
  }

  void add_choice(NodeId id) {
    const Node& ours = model_.node(id);
    const NodeId other = pairing_.counterpart(id);
    if (!other || pairing_.result().node(other).op_type != ours.op_type) return;
    const Node& theirs = pairing_.result().node(other);
    bool is_measured = false;
    for (size_t input = 0; input < std::min(ours.inputs.size(), theirs.inputs.size()); ++input) {
      if (!is_measurable(ours.inputs[input]) || !theirs.inputs[input]) continue;
      add({.value = ours.inputs[input], .reader = id},
          {.value = theirs.inputs[input], .reader = other}, ours.is("ArgMax"));
      is_measured = true;
    }
    // In float16 the same values may still give another choice. But between two files, imposing the
    // choice itself would hide that its threshold is another.
    if (!is_measured || !pairing_.is_recorded()) return;
    for (size_t output = 0; output < ours.outputs.size(); ++output) {
      if (ours.output(output) && theirs.output(output))
        add({.value = ours.output(output)}, {.value = theirs.output(output)}, false);
    }
  }

  /// A BeamSearch chooses inside the operator, by the logits that its subgraphs return.
  void add_search_scores(GraphId graph) {
    for (const ValueInfo& output : *model_.graph(graph).outputs) {
      const ValueId other = pairing_.counterpart(output.value);
      if (other && is_measurable(output.value) &&
          mentions_any(model_.value(output.value).name, {"logit"}))
        add({.value = output.value}, {.value = other}, true);
    }
  }

  const Pairing& pairing_;
  const Model& model_;
  const Facts facts_;
  std::vector<bool> is_decisive_;
  std::vector<bool> is_affected_;
};

}  // namespace

ChoiceMeters::ChoiceMeters(const Choices& choices) : choices_(choices) {
  for (const bool picks_best : choices.picks_best)
    meters.emplace_back(ScoreHint{.may_be_scores = picks_best, .axis = -1, .is_chosen_from = true});
}

void ChoiceMeters::add(const RunResult& reference, const RunResult& found, Progress& progress) {
  for (size_t tap = 0; tap < meters.size(); ++tap) {
    // The choice itself is bound to be the original's.
    if (!choices_.in_original[tap].reader && !choices_.picks_best[tap]) continue;
    const std::vector<TensorPtr>& ours = reference.taps[tap].values;
    const std::vector<TensorPtr>& theirs = found.taps[tap].values;
    for (size_t hit = 0; hit < std::min(ours.size(), theirs.size()); ++hit) {
      if (ours[hit]->dims == theirs[hit]->dims && is_floating(ours[hit]->type))
        meters[tap].add(*ours[hit], *theirs[hit], progress);
    }
  }
}

Choices find_choices(const Pairing& pairing, Progress& progress) {
  return ChoiceFinder(pairing, progress).choices;
}

}  // namespace tare
