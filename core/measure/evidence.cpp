#include "core/measure/evidence.h"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/ranges.h>

#include "core/analysis/structure/liveness.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/shapes/facts.h"
#include "core/tensor/floats.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// The main graph's inputs whose elements reach these values. Their shapes do not count.
std::set<std::string> inputs_behind(const Model& model, std::vector<ValueId> waiting) {
  std::set<std::string> inputs;
  std::vector<bool> seen(model.value_limit());
  while (!waiting.empty()) {
    const ValueId id = waiting.back();
    waiting.pop_back();
    if (!id || seen[id.index]) continue;
    seen[id.index] = true;
    const Value& value = model.value(id);
    if (value.is_input && value.graph == main_graph && !value.is_initializer())
      inputs.insert(value.name);
    const NodeId source = value.is_input ? model.graph(value.graph).owner : value.producer;
    if (source && !has_trait(model.node(source), Trait::shape_query))
      std::ranges::copy(values_read(model, source), std::back_inserter(waiting));
  }
  return inputs;
}

/// Finds whether an output holds two different finite values, over all samples.
class Variety {
 public:
  void add(const Tensor& tensor, Progress& progress) {
    count_ += tensor.count();
    if (is_varied_) return;
    if (!is_numeric(tensor)) {
      is_varied_ = tensor.count() > 0;
      return;
    }
    std::vector<double> block(std::min<uint64_t>(tensor.count(), 4096));
    for (uint64_t first = 0; first < tensor.count() && !is_varied_; first += block.size()) {
      progress.check();
      block.resize(std::min<uint64_t>(block.size(), tensor.count() - first));
      read_numbers(tensor, first, block);
      for (const double number : block) {
        if (!std::isfinite(number)) continue;
        if (!first_) first_ = number;
        is_varied_ |= number != *first_;
      }
    }
  }

  /// One sample of one number, such as a probability, cannot vary. It tells unless it is at a
  /// limit.
  bool tells_something() const {
    return is_varied_ || (count_ == 1 && first_ && *first_ != 0 && std::abs(*first_) != 1);
  }
  bool has_number() const { return first_.has_value(); }

 private:
  uint64_t count_ = 0;
  std::optional<double> first_;
  bool is_varied_ = false;
};

std::string why_outputs_tell_nothing(const Model& model, const Recording& recording,
                                     const std::function<const Pairing&()>& pairing,
                                     Progress& progress) {
  std::map<std::string, Variety> outputs;
  for (const SampleRun& run : recording.runs) {
    for (const auto& [name, tensor] : run.outputs) outputs[name].add(*tensor, progress);
  }
  const auto any_output = [&](bool (Variety::*test)() const) {
    return std::ranges::any_of(outputs,
                               [&](const auto& output) { return (output.second.*test)(); });
  };
  // An output that follows from sizes and weights alone, such as a grid of anchors, is what it is.
  // It says nothing of the others.
  bool reads_data = false;
  for (const ValueInfo& output : *model.graph(main_graph).outputs) {
    if (inputs_behind(model, {output.value}).empty()) continue;
    reads_data = true;
    const std::string& name = model.value(output.value).name;
    for (auto each = outputs.lower_bound(name);
         each != outputs.end() && each->first.starts_with(name); ++each) {
      if ((each->first == name || each->first[name.size()] == '[') &&
          each->second.tells_something())
        return "";
    }
  }
  if (!any_output(&Variety::has_number) && !any_output(&Variety::tells_something)) {
    return "on these inputs the original gives nothing but NaNs or empty outputs. Inputs on which "
           "it "
           "finds something would settle it";
  }
  if (!reads_data || !pairing().has_changes()) return "";
  return "on these inputs every output of the original is constant or empty. Inputs on which it "
         "finds "
         "something would settle it";
}

/// Whether no input can make a graph run, because it or one around it is the dead side of an If.
bool is_dead(const Model& model, const Facts& facts, GraphId graph) {
  for (; model.graph(graph).owner; graph = model.graph(graph).parent) {
    const Node& owner = model.node(model.graph(graph).owner);
    const auto condition = owner.is("If") ? facts[owner.input(0)].numbers() : std::nullopt;
    if (!condition || condition->size() != 1) continue;
    const Attribute* other =
        owner.attribute(condition->front() != 0 ? "else_branch" : "then_branch");
    if (other != nullptr && std::ranges::count(other->graphs, graph) > 0) return true;
  }
  return false;
}

std::string why_changes_never_ran(const Model& model, const Recording& recording,
                                  std::span<const Tap> taps,
                                  const std::function<const Pairing&()>& pairing,
                                  Progress& progress) {
  std::set<GraphId> idle;
  for (size_t tap = 0; tap < taps.size(); ++tap) {
    const auto ran = [&](const SampleRun& run) {
      return tap < run.taps.size() && run.taps[tap].hits > 0;
    };
    if (std::ranges::none_of(recording.runs, ran)) idle.insert(taps[tap].graph);
  }
  std::optional<Facts> facts;
  for (GraphId graph : idle) {
    if (!pairing().is_changed(graph)) continue;
    if (!facts) facts = infer_facts(model, {Trust::proof}, progress);
    if (is_dead(model, *facts, graph)) continue;
    while (idle.contains(model.graph(graph).parent)) graph = model.graph(graph).parent;
    const NodeId owner = model.graph(graph).owner;
    // A pass removes an If only if it has proved the condition.
    if (pairing().is_recorded() && !pairing().result().contains(graph)) continue;
    const Node& node = model.node(owner);
    const std::set<std::string> deciding =
        inputs_behind(model, {node.input(0), node.is("Loop") ? node.input(1) : ValueId{}});
    return fmt::format("the changes in {} never ran. {} would settle it", graph_label(model, graph),
                       deciding.empty()
                           ? "Inputs of other sizes"
                           : fmt::format("Other values of \"{}\"", fmt::join(deciding, "\", \"")));
  }
  return "";
}

}  // namespace

std::vector<Tap> coverage_taps(const Model& model) {
  std::vector<Tap> taps;
  const std::vector<GraphId> graphs = model.graphs();
  if (graphs.size() == 1) return taps;
  const Liveness liveness(model);
  for (const GraphId graph : graphs) {
    if (model.graph(graph).owner && model.graph(graph).editable && liveness.needs(graph))
      taps.push_back({.graph = graph});
  }
  return taps;
}

std::string lack_of_evidence(const Model& original, const Recording& recording,
                             std::span<const Tap> taps,
                             const std::function<const Pairing&()>& pairing, Progress& progress) {
  const std::string reason = why_outputs_tell_nothing(original, recording, pairing, progress);
  return reason.empty() ? why_changes_never_ran(original, recording, taps, pairing, progress)
                        : reason;
}

}  // namespace tare
