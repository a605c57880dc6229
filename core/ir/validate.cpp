#include "core/ir/validate.h"

#include <algorithm>
#include <unordered_map>

#include "core/base/error.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"

namespace tare {
namespace {

class Validator {
 public:
  explicit Validator(const Model& model) : model_(model), ready_(model.value_limit()) {
    visible_.reserve(model.value_limit());
    for (const GraphId graph : model.graphs()) {
      if (model.graph(graph).kind == Graph::Kind::detached) {
        detached_.emplace(model.graph(graph).parent, graph);
      }
    }
  }

  void check(GraphId id) {
    const Graph& graph = model_.graph(id);
    const std::vector<NodeId> nodes = model_.nodes(id);
    const size_t outer_definitions = hidden_.size();
    for (const ValueInfo& input : *graph.inputs) define(id, input.value, {});
    for (const ValueId value : model_.initializers(id)) {
      if (!model_.value(value).is_input) define(id, value, {});
    }
    for (const NodeId node : nodes) {
      for (const ValueId output : model_.node(node).outputs) {
        if (output) define(id, output, node);
      }
    }

    for (const NodeId node : nodes) check(node);
    for (const ValueInfo& output : *graph.outputs) require_readable(id, output.value);
    const auto [first, last] = detached_.equal_range(id);
    for (auto each = first; each != last; ++each) check(each->second);

    for (; hidden_.size() > outer_definitions; hidden_.pop_back()) {
      const auto [slot, outer] = hidden_.back();
      ready_[slot->index] = false;
      *slot = outer;
    }
  }

 private:
  void check(NodeId id) {
    const Node& node = model_.node(id);
    for (size_t index = 0; index < node.inputs.size(); ++index) {
      const ValueId input = node.inputs[index];
      if (!input) continue;
      require_readable(node.graph, input);
      const std::vector<Use>& uses = model_.value(input).uses;
      const uint32_t slot = node.use_slots[index];
      if (slot >= uses.size() || uses[slot].node != id || uses[slot].input != index) {
        refuse(input, "has a wrong list of readers");
      }
    }
    for (const GraphId subgraph : node.subgraphs()) check(subgraph);
    for (const ValueId output : node.outputs) {
      if (output) ready_[output.index] = true;
    }
  }

  void define(GraphId graph, ValueId id, NodeId producer) {
    const Value& value = model_.value(id);
    if (!model_.contains(id) || value.graph != graph || value.producer != producer) {
      refuse(id, "is defined in the wrong place");
    }
    ValueId& slot = visible_[value.name];
    if (value.name.empty()) refuse(id, "has no name");
    if (slot && model_.value(slot).graph == graph) refuse(id, "is defined twice");
    hidden_.emplace_back(&slot, slot);
    slot = id;
    ready_[id.index] = !producer;
  }

  void require_readable(GraphId from, ValueId id) {
    if (!ready_[id.index]) refuse(id, "is read where it is not yet, or no longer, defined");
    const Value& value = model_.value(id);
    if (value.graph != from && visible_[value.name] != id) {
      refuse(id, "is hidden by an inner value of the same name");
    }
  }

  [[noreturn]] void refuse(ValueId id, std::string_view fault) const {
    const Value& value = model_.value(id);
    fail("the result would be broken: \"{}\" in {} {}. This is a fault in Tare", value.name,
         graph_label(model_, value.graph), fault);
  }

  const Model& model_;
  std::vector<bool> ready_;
  std::unordered_map<std::string_view, ValueId> visible_;
  /// For each definition in scope, its name's slot and what that held before.
  std::vector<std::pair<ValueId*, ValueId>> hidden_;
  std::unordered_multimap<GraphId, GraphId> detached_;
};

}  // namespace

void validate(const Model& model) {
  Validator validator(model);
  validator.check(main_graph);
  for (const Function& function : model.functions()) validator.check(function.body);
}

}  // namespace tare
