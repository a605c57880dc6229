#include "core/rewrite/inlining.h"

#include <algorithm>

#include "core/ir/functions.h"
#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

class GraphCopier {
 public:
  GraphCopier(Rewrite& rewrite, Editor& editor, NodeId place, GraphId source, std::string prefix)
      : rewrite_(rewrite),
        editor_(editor),
        model_(editor.model()),
        place_(place),
        caller_(model_.node(place)),
        source_(source),
        prefix_(std::move(prefix)) {
    if (const Function* function = function_of(model_, source)) function_ = *function;
  }

  void run() {
    const Graph source = model_.graph(source_);
    for (size_t i = 0; i < source.inputs->size(); ++i)
      copies_[(*source.inputs)[i].value] = caller_.input(i);
    // A result's producer writes straight to the node's output where it can.
    std::vector<std::pair<ValueId, ValueId>> indirect;
    for (size_t i = 0; i < source.outputs->size(); ++i) {
      const ValueId result = (*source.outputs)[i].value;
      if (!caller_.output(i)) continue;
      const bool is_own = model_.value(result).producer && model_.value(result).graph == source_;
      // The caller's declared shape may be stale, and the body's nodes never saw it.
      const bool would_spread =
          model_.value(caller_.output(i)).type->shape && !model_.value(result).uses.empty();
      if (!is_own || would_spread || !copies_.emplace(result, caller_.output(i)).second)
        indirect.emplace_back(result, caller_.output(i));
      editor_.expose(caller_.output(i));
    }
    copy_contents(source_, caller_.graph, place_);
    rewrite_.insert_before(place_);
    for (const auto& [result, output] : indirect)
      rewrite_.add({.op_type = "Identity", .inputs = {copy_of(result)}, .outputs = {output}});
  }

  Copies run_with(Copies given) && {
    copies_ = std::move(given);
    has_given_weights_ = true;
    copy_contents(source_, caller_.graph, place_);
    rewrite_.insert_before(place_);
    return std::move(copies_);
  }

 private:
  ValueId copy_of(ValueId value) const {
    const auto copied = copies_.find(value);
    return copied == copies_.end() ? value : copied->second;
  }

  ValueId define(ValueId value, GraphId graph) {
    if (!value || copies_.contains(value)) return copy_of(value);
    defined_.push_back(value);
    const ValueId copy = copies_[value] =
        editor_.add_value(graph, prefix_ + model_.value(value).name);
    if (!function_) editor_.add_successors(value, Successors{.values = {copy}});
    return copy;
  }

  void copy_contents(GraphId from, GraphId to, NodeId before) {
    const auto is_given = [&](ValueId value) {
      return has_given_weights_ && from == source_ && copies_.contains(value);
    };
    for (const ValueId weight : model_.initializers(from)) {
      if (is_given(weight)) continue;
      const Value source = model_.value(weight);
      if (source.initializer && !source.is_input) {
        editor_.store_constant(define(weight, to), source.initializer);
      } else {
        editor_.set_initializer(define(weight, to), source.initializer, source.sparse_initializer);
      }
    }
    for (const NodeId id : model_.nodes(from)) {
      Node node = model_.node(id);
      if (is_given(node.output(0))) continue;
      if (!node.name.empty()) node.name = prefix_ + node.name;
      if (function_) node.attributes = bind_attributes(node.attributes, caller_, *function_);
      for (ValueId& input : node.inputs) input = copy_of(input);
      for (Attribute& attribute : node.attributes) {
        for (GraphId& graph : attribute.graphs) graph = copy_graph(graph, to);
      }
      for (ValueId& output : node.outputs) output = define(output, to);
      before ? rewrite_.insert_before(before) : rewrite_.append_to(to);
      rewrite_.add(std::move(node), 0);
      // A function's body stands for all its calls, so no one copy succeeds it.
      if (!function_) editor_.add_successors(id, Successors{{NodeId{model_.node_limit() - 1}}});
    }
  }

  GraphId copy_graph(GraphId from, GraphId parent) {
    const Graph source = model_.graph(from);
    const GraphId graph = editor_.add_graph(parent, source.name);
    const size_t outer_definitions = defined_.size();
    std::vector<ValueInfo> inputs = *source.inputs;
    for (ValueInfo& input : inputs) {
      input.value = define(input.value, graph);
      editor_.set_type(input.value, input.type);
    }
    editor_.set_inputs(graph, std::move(inputs));
    copy_contents(from, graph, {});
    std::vector<ValueInfo> outputs = *source.outputs;
    for (ValueInfo& output : outputs) output.value = copy_of(output.value);
    editor_.set_outputs(graph, std::move(outputs));
    // A graph that the caller passed as an attribute may be copied more than once.
    for (; defined_.size() > outer_definitions; defined_.pop_back()) copies_.erase(defined_.back());
    return graph;
  }

  Rewrite& rewrite_;
  Editor& editor_;
  const Model& model_;
  NodeId place_;
  Node caller_;
  GraphId source_;
  std::string prefix_;
  std::optional<Function> function_;
  Copies copies_;
  bool has_given_weights_ = false;
  std::vector<ValueId> defined_;
};

}  // namespace

bool inline_graph(Rewriter& rewriter, NodeId node, GraphId graph, const std::string& prefix,
                  const std::string& reason) {
  Rewrite rewrite(rewriter, node, "");
  rewriter.editor.record(Change::Action::removed, node, reason);
  rewrite.name_after({});
  rewrite.remove(node);
  GraphCopier(rewrite, rewriter.editor, node, graph, prefix).run();
  return rewrite.commit();
}

Copies copy_graph_before(Rewrite& rewrite, Editor& editor, NodeId place, GraphId graph,
                         const std::string& prefix, Copies copies) {
  return GraphCopier(rewrite, editor, place, graph, prefix).run_with(std::move(copies));
}

}  // namespace tare
