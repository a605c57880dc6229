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
#include "core/tensor/hashing.h"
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

/// The output itself, or the items of a sequence.
std::vector<TensorPtr> tensors_of(const NamedArrays& outputs, const std::string& name) {
  std::vector<TensorPtr> tensors;
  for (const auto& [each, tensor] : outputs) {
    if (each == name || each.starts_with(name + "[")) tensors.push_back(tensor);
  }
  return tensors;
}

class OutputJudge {
 public:
  OutputJudge(const Model& model, std::span<const Sample> samples, std::span<const SampleRun> runs,
              Progress& progress)
      : model_(model), samples_(samples), runs_(runs), progress_(progress) {}

  /// Whether its values vary, and for floats, whether they answer to the inputs.
  bool tells_something(ValueId output) {
    Variety variety;
    for (const SampleRun& run : runs_) {
      for (const TensorPtr& tensor : tensors_of(run.outputs, model_.value(output).name))
        variety.add(*tensor, progress_);
    }
    has_any_number |= variety.has_number() || variety.tells_something();
    return variety.tells_something() && !ignores_its_inputs(output);
  }

  bool has_any_number = false;

 private:
  /// Behind a dead Relu, an output is its bias, whatever the weights before it are.
  bool ignores_its_inputs(ValueId output) const {
    const auto are_equal = [&](const TensorPtr& left, const TensorPtr& right) {
      return left && right && same_content(*left, *right, progress_);
    };
    const std::string& name = model_.value(output).name;
    const TensorPtr first = array_named(runs_[0].outputs, name);
    if (!first || !is_floating(first->type) ||
        !std::ranges::all_of(runs_.subspan(1), [&](const SampleRun& run) {
          return are_equal(first, array_named(run.outputs, name));
        }))
      return false;
    return std::ranges::any_of(inputs_behind(model_, {output}), [&](const std::string& input) {
      const TensorPtr given = array_named(samples_[0].arrays, input);
      return given && std::ranges::any_of(samples_.subspan(1), [&](const Sample& other) {
               return !are_equal(given, array_named(other.arrays, input));
             });
    });
  }

  const Model& model_;
  std::span<const Sample> samples_;
  std::span<const SampleRun> runs_;
  Progress& progress_;
};

/// By node id: whether what it computes flows into these values, not counting through `closed`
/// graphs.
std::vector<bool> nodes_behind(const Model& model, std::vector<ValueId> waiting,
                               const std::set<GraphId>& closed) {
  std::vector<bool> found(model.node_limit());
  while (!waiting.empty()) {
    const ValueId value = waiting.back();
    waiting.pop_back();
    const NodeId id = value ? model.value(value).producer : NodeId{};
    if (!id || found[id.index]) continue;
    found[id.index] = true;
    const Node& node = model.node(id);
    if (!has_trait(node, Trait::shape_query))
      std::ranges::copy(node.inputs, std::back_inserter(waiting));
    for (const GraphId inner : node.subgraphs()) {
      if (closed.contains(inner)) continue;
      for (const ValueInfo& output : *model.graph(inner).outputs) waiting.push_back(output.value);
    }
  }
  return found;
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

/// Of the idle graphs, those that other inputs might enter.
std::set<GraphId> missed_graphs(const Model& model, std::set<GraphId> idle, const Pairing& pairing,
                                Progress& progress) {
  const Facts facts = infer_facts(model, {Trust::proof}, progress);
  // A pass removes a branch only if it has proved the condition.
  std::erase_if(idle, [&](GraphId graph) {
    return is_dead(model, facts, graph) ||
           (pairing.is_recorded() && !pairing.result().contains(graph));
  });
  return idle;
}

/// "Other values of "x" would settle it".
std::string advice_for(const Model& model, GraphId graph, const std::set<GraphId>& idle) {
  while (idle.contains(model.graph(graph).parent)) graph = model.graph(graph).parent;
  const Node& owner = model.node(model.graph(graph).owner);
  const std::set<std::string> deciding =
      inputs_behind(model, {owner.input(0), owner.is("Loop") ? owner.input(1) : ValueId{}});
  return deciding.empty()
             ? "Inputs of other sizes would settle it"
             : fmt::format("Other values of \"{}\" would settle it", fmt::join(deciding, "\", \""));
}

/// A changed node that flows into `more` but not into `less`. Arithmetic on sizes does not count:
/// it shows in the shapes of all that it feeds.
NodeId change_only_in(const Pairing& pairing, const std::vector<bool>& more,
                      const std::vector<bool>& less, Progress& progress) {
  const Model& model = pairing.original();
  std::optional<Facts> facts;
  for (const NodeId node : editable_nodes(model)) {
    if (!more[node.index] || less[node.index] || !pairing.is_changed(node)) continue;
    if (!facts) facts = infer_facts(model, {}, progress);
    const Fact& made = (*facts)[model.node(node).output(0)];
    if (is_floating(made.element) || !made.is_known()) return node;
  }
  return {};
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

std::set<GraphId> idle_graphs(std::span<const Tap> taps, std::span<const SampleRun> runs) {
  std::set<GraphId> idle;
  for (size_t tap = 0; tap < taps.size(); ++tap) {
    const auto ran = [&](const SampleRun& run) {
      return tap < run.taps.size() && run.taps[tap].hits > 0;
    };
    if (std::ranges::none_of(runs, ran)) idle.insert(taps[tap].graph);
  }
  return idle;
}

std::string why_changes_never_ran(const Model& model, const std::set<GraphId>& idle,
                                  const LazyPairing& pairing, Progress& progress) {
  if (std::ranges::none_of(idle, [&](GraphId graph) { return pairing().is_changed(graph); }))
    return "";
  for (const GraphId graph : missed_graphs(model, idle, pairing(), progress)) {
    if (pairing().is_changed(graph))
      return fmt::format("the changes in {} never ran. {}", graph_label(model, graph),
                         advice_for(model, graph, idle));
  }
  return "";
}

std::string lack_of_evidence(const Model& model, std::span<const Sample> samples,
                             std::span<const SampleRun> runs, const std::set<GraphId>& idle,
                             const LazyPairing& pairing, Progress& progress) {
  constexpr const char* advice = "Inputs on which it finds something would settle it";
  OutputJudge judge(model, samples, runs, progress);
  std::vector<ValueId> all;
  std::vector<ValueId> telling;
  std::vector<std::string> silent;
  bool data_shows = false;
  for (const ValueInfo& output : *model.graph(main_graph).outputs) {
    all.push_back(output.value);
    const bool tells = judge.tells_something(output.value);
    // One that follows from sizes and weights alone, such as a grid of anchors, is what it is.
    const bool reads_data =
        (!tells || !data_shows) && !inputs_behind(model, {output.value}).empty();
    data_shows |= tells && reads_data;
    if (tells || !reads_data) {
      telling.push_back(output.value);
    } else {
      silent.push_back(model.value(output.value).name);
    }
  }
  if (!judge.has_any_number)
    return fmt::format("on these inputs the original gives nothing but NaNs or empty outputs. {}",
                       advice);
  if (silent.empty() && idle.empty()) return "";
  if (!silent.empty() && !data_shows && pairing().has_changes())
    return fmt::format("on these inputs every output of the original is constant or empty. {}",
                       advice);
  if (std::string reason = why_changes_never_ran(model, idle, pairing, progress); !reason.empty())
    return reason;

  const std::vector<bool> ran = nodes_behind(model, all, idle);
  if (const NodeId hidden =
          change_only_in(pairing(), ran, nodes_behind(model, telling, idle), progress)) {
    return fmt::format(
        "the change at \"{}\" can show only in \"{}\", which is constant or empty on these inputs. "
        "{}",
        node_label(model, hidden), fmt::join(silent, "\", \""), advice);
  }
  for (const GraphId graph : missed_graphs(model, idle, pairing(), progress)) {
    const NodeId unread = change_only_in(
        pairing(), nodes_behind(model, captured_values(model, graph), {}), ran, progress);
    if (!unread) continue;
    return fmt::format("the change at \"{}\" is read only in {}, which never ran. {}",
                       node_label(model, unread), graph_label(model, graph),
                       advice_for(model, graph, idle));
  }
  return "";
}

}  // namespace tare
