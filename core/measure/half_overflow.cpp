#include "core/measure/half_overflow.h"

#include <algorithm>
#include <unordered_map>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/shapes/facts.h"

namespace tare {
namespace {

/// From here on, float16 rounds to infinity.
constexpr double least_overflow = 65520;

/// The runtime may hand a tap its value in float16, or still in float32.
bool is_beyond_half(const TapResult& tap) {
  return tap.infinities > 0 || tap.largest >= least_overflow;
}

std::vector<TapResult> totals_of(Trial& trial, const Snapshot& model, const RunPlan& plan) {
  std::vector<TapResult> totals(plan.session.taps.size());
  trial.run(model, plan, [&](size_t /*sample*/, const SampleRun& run) {
    for (size_t tap = 0; tap < run.taps.size(); ++tap) {
      totals[tap].infinities += run.taps[tap].infinities;
      totals[tap].largest = std::max(totals[tap].largest, run.taps[tap].largest);
    }
  });
  return totals;
}

/// In running order, each branch or loop body before the node that holds it.
void add_half_taps(const Model& model, const Facts& facts, GraphId graph, std::vector<Tap>& taps) {
  for (const NodeId id : model.nodes(graph)) {
    const Node& node = model.node(id);
    for (const GraphId inner : node.subgraphs()) add_half_taps(model, facts, inner, taps);
    if (has_trait(node, Trait::layout) || node.is("Constant")) continue;
    for (const ValueId output : node.outputs) {
      if (facts[output].element == ElementType::float16) taps.push_back({.value = output});
    }
  }
}

}  // namespace

bool computes_in_half(const Model& model) {
  const auto is_half = [](ElementType type) {
    return type == ElementType::float16 || type == ElementType::bfloat16;
  };
  bool found = std::ranges::any_of(*model.graph(main_graph).outputs, [&](const ValueInfo& output) {
    return is_half(output.type->element);
  });
  for (const ValueId weight : weights(model)) {
    // A weight that is only stored in half precision is widened before anything is computed.
    const auto computes = [&](const Use& use) { return !model.node(use.node).is("Cast"); };
    found |= is_half(known_type(model, weight)->element) &&
             std::ranges::any_of(model.value(weight).uses, computes);
  }
  return found;
}

std::optional<HalfOverflow> find_half_overflow(Trial& trial, const Snapshot& original,
                                               const Snapshot& result,
                                               const std::function<const Pairing&()>& pairing,
                                               const RunPlan& plan) {
  RunPlan halved{
      {.optimizing = false, .seeds = plan.session.seeds}, plan.adapt_inputs, nullptr, {}, false};
  const Facts facts = infer_facts(*result, {}, trial.progress());
  std::vector<Tap>& taps = halved.session.taps;
  add_half_taps(*result, facts, main_graph, taps);
  for (const Function& function : result->functions())
    add_half_taps(*result, facts, function.body, taps);
  if (taps.empty()) return std::nullopt;
  const std::vector<TapResult> found = totals_of(trial, result, halved);
  if (std::ranges::all_of(found, [](const TapResult& tap) { return !is_beyond_half(tap); }))
    return std::nullopt;

  // A mask may be infinite in the original too.
  std::unordered_map<ValueId, ValueId> sources;
  for (uint32_t index = 0; index < original->value_limit(); ++index) {
    const ValueId value{index};
    if (original->contains(value) && pairing().counterpart(value))
      sources.try_emplace(pairing().counterpart(value), value);
  }
  const auto source_of = [&](ValueId value) {
    // The Casts around what was halved are new.
    const Node& producer = result->node(result->value(value).producer);
    std::vector<ValueId> candidates{value, producer.is("Cast") ? producer.input(0) : ValueId{}};
    for (const Use& use : result->value(value).uses) {
      if (result->node(use.node).is("Cast")) candidates.push_back(result->node(use.node).output(0));
    }
    const auto known =
        std::ranges::find_if(candidates, [&](ValueId each) { return sources.contains(each); });
    return known == candidates.end() ? ValueId{} : sources[*known];
  };
  RunPlan exact{{.optimizing = false}, {}, nullptr, {}, false};
  std::vector<size_t> suspects;
  for (size_t tap = 0; tap < taps.size(); ++tap) {
    if (!is_beyond_half(found[tap])) continue;
    suspects.push_back(tap);
    const ValueId source = source_of(taps[tap].value);
    exact.session.taps.push_back({.value = source, .graph = main_graph});
  }
  const std::vector<TapResult> expected = totals_of(trial, original, exact);
  for (size_t i = 0; i < suspects.size(); ++i) {
    if (found[suspects[i]].largest >= least_overflow ||
        found[suspects[i]].infinities > expected[i].infinities)
      return HalfOverflow{result->value(taps[suspects[i]].value).producer,
                          std::max(expected[i].largest, found[suspects[i]].largest)};
  }
  return std::nullopt;
}

}  // namespace tare
