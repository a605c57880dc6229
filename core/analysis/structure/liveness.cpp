#include "core/analysis/structure/liveness.h"

#include <algorithm>

#include "core/ir/queries.h"
#include "core/onnx/search_operators.h"

namespace tare {

class Liveness::Marker {
 public:
  Marker(Liveness& result, const Model& model)
      : result_(result), model_(model), functions_(model) {}

  void run(const Kept& keep) {
    mark(main_graph);
    for (const Training& training : model_.header().trainings) {
      mark(training.initialization);
      mark(training.algorithm);
    }
    if (!keep.empty()) mark_kept(keep);
    do {
      drain();
      for (const NodeId owner : search_nodes(model_)) {
        if (result_.needs(owner)) even_out_captures(owner);
      }
    } while (!pending_nodes_.empty());
  }

 private:
  void mark(GraphId graph) {
    if (!graph || result_.graphs_[graph.index]) return;
    result_.graphs_[graph.index] = true;
    pending_graphs_.push_back(graph);
  }

  void mark(NodeId node) {
    if (!node || result_.nodes_[node.index]) return;
    result_.nodes_[node.index] = true;
    pending_nodes_.push_back(node);
  }

  void mark(ValueId value) {
    if (!value) return;
    result_.values_[value.index] = true;
    mark(model_.value(value).producer);
  }

  void mark_kept(const Kept& keep) {
    for (const GraphId graph : model_.graphs()) {
      const auto mark_in_place = [&](auto subject) {
        if (!keep.has(subject)) return;
        mark(subject);
        mark(graph);
      };
      std::ranges::for_each(model_.nodes(graph), mark_in_place);
      std::ranges::for_each(model_.initializers(graph), mark_in_place);
    }
  }

  void drain() {
    while (!pending_nodes_.empty() || !pending_graphs_.empty()) {
      if (pending_nodes_.empty()) {
        const GraphId graph = pending_graphs_.back();
        pending_graphs_.pop_back();
        mark_roots(graph);
        continue;
      }
      const Node& node = model_.node(pending_nodes_.back());
      pending_nodes_.pop_back();
      for (const ValueId input : node.inputs) mark(input);
      for (const GraphId subgraph : node.subgraphs()) mark(subgraph);
      mark(functions_.callee(node));
    }
  }

  void mark_roots(GraphId id) {
    const Graph& graph = model_.graph(id);
    mark(graph.owner);
    mark(graph.parent);
    for (const ValueInfo& output : *graph.outputs) mark(output.value);
    for (const ValueId value : model_.initializers(id)) {
      if (!graph.editable || model_.value(value).pinned || is_overridable(model_, value))
        mark(value);
    }
    for (const NodeId each : model_.nodes(id)) {
      const Node& node = model_.node(each);
      // A custom operator without outputs can only be there for what else it does.
      const bool is_sink = node.outputs.empty() && !node.is_standard();
      if (is_sink || !graph.editable) mark(each);
      for (const ValueId output : node.outputs) {
        if (output && model_.value(output).pinned) mark(output);
      }
    }
    if (const Function* function = function_of(model_, id)) {
      for (const Attribute& attribute : function->attribute_defaults) {
        for (const GraphId fallback : attribute.graphs) mark(fallback);
      }
    }
  }

  void even_out_captures(NodeId search) {
    const auto is_needed = [&](NodeId node) { return result_.needs(node); };
    for (const NodeId node : readers_that_even_out_captures(model_, search, is_needed)) {
      mark(node);
      mark(model_.node(node).graph);
    }
  }

  Liveness& result_;
  const Model& model_;
  FunctionIndex functions_;
  std::vector<NodeId> pending_nodes_;
  std::vector<GraphId> pending_graphs_;
};

Liveness::Liveness(const Model& model, const Kept& keep)
    : nodes_(model.node_limit()), values_(model.value_limit()), graphs_(model.graph_limit()) {
  Marker(*this, model).run(keep);
}

}  // namespace tare
