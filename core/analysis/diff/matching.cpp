#include "core/analysis/diff/matching.h"

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <unordered_map>

#include <fmt/format.h>

#include "core/analysis/structure/layers.h"
#include "core/ir/queries.h"
#include "core/tensor/hashing.h"

namespace tare {
namespace {

bool same_tensor(const TensorPtr& left, const TensorPtr& right, Progress& progress) {
  if (!left || !right) return left == right;
  if (!left->opaque) return same_content(*left, *right, progress);
  return left->type == right->type && left->dims == right->dims &&
         left->extras->other_fields == right->extras->other_fields &&
         digest_of(*left->data, progress) == digest_of(*right->data, progress);
}

bool same_sparse(const SparseTensorPtr& left, const SparseTensorPtr& right, Progress& progress) {
  if (!left || !right) return left == right;
  return left->dims == right->dims && same_tensor(left->values, right->values, progress) &&
         same_tensor(left->indices, right->indices, progress);
}

/// Where a graph is, in words that do not depend on the names of nodes.
std::vector<std::string> graph_keys(const Model& model) {
  std::vector<std::string> keys(model.graph_limit());
  std::unordered_map<std::string, size_t> seen;
  for (const GraphId id : model.graphs()) {
    const Graph& graph = model.graph(id);
    std::string key = graph.parent ? keys[graph.parent.index] : graph_label(model, id);
    for (const Attribute& attribute :
         graph.owner ? model.node(graph.owner).attributes : std::vector<Attribute>{}) {
      if (std::ranges::count(attribute.graphs, id) > 0) key += "/" + attribute.name;
    }
    keys[id.index] = fmt::format("{}#{}", key, seen[key]++);
  }
  return keys;
}

class Matcher {
 public:
  Matcher(const Model& left, const Model& right, Progress& progress)
      : left_(left),
        right_(right),
        progress_(progress),
        left_graphs_(graph_keys(left)),
        right_graphs_(graph_keys(right)) {
    result_.left_to_right = {std::vector<NodeId>(left.node_limit()),
                             std::vector<ValueId>(left.value_limit())};
    result_.right_to_left = {std::vector<NodeId>(right.node_limit()),
                             std::vector<ValueId>(right.value_limit())};
  }

  ModelDiff run() && {
    progress_.begin("Comparing models");
    // An edited model and the one that it was read as share their ids.
    if (&left_.origin() == &right_.origin() && (left_.is_as_read() || right_.is_as_read()))
      match_ids();
    match_weights();
    match_inputs();
    match_nodes();
    return std::move(result_);
  }

 private:
  void pair(ValueId left, ValueId right) {
    if (!left || !right || result_.left_to_right.values[left.index] ||
        result_.right_to_left.values[right.index])
      return;
    result_.left_to_right.values[left.index] = right;
    result_.right_to_left.values[right.index] = left;
  }

  void pair(NodeId left, NodeId right) {
    if (!left || !right || is_paired(left_, left) || is_paired(right_, right)) return;
    result_.left_to_right.nodes[left.index] = right;
    result_.right_to_left.nodes[right.index] = left;
    for (size_t i = 0; i < left_.node(left).outputs.size(); ++i)
      pair(left_.node(left).output(i), right_.node(right).output(i));
  }

  const Counterparts& from(const Model& model) const {
    return &model == &left_ ? result_.left_to_right : result_.right_to_left;
  }
  bool is_paired(const Model& model, NodeId node) const {
    return static_cast<bool>(from(model).nodes[node.index]);
  }
  bool is_paired(const Model& model, ValueId value) const {
    return static_cast<bool>(from(model).values[value.index]);
  }
  const std::string& place(const Model& model, GraphId graph) const {
    return (&model == &left_ ? left_graphs_ : right_graphs_)[graph.index];
  }

  void match_ids() {
    for (const ValueId weight : weights(left_)) {
      if (right_.contains(weight) && is_weight(right_, weight)) pair(weight, weight);
    }
    for (const NodeId node : operator_nodes(left_)) {
      if (right_.contains(node)) pair(node, node);
    }
  }

  /// Pairs what is still unpaired and has equal keys, in order. An empty key matches nothing.
  template <typename Id, typename Key, typename Accept>
  void match_by(const std::vector<Id>& left, const std::vector<Id>& right, Key key, Accept accept) {
    std::unordered_map<std::string, std::deque<Id>> waiting;
    for (const Id id : left) {
      progress_.check();
      if (!is_paired(left_, id)) waiting[key(left_, id)].push_back(id);
    }
    waiting.erase("");
    for (const Id id : right) {
      const auto found =
          is_paired(right_, id) || waiting.empty() ? waiting.end() : waiting.find(key(right_, id));
      if (found == waiting.end() || !accept(found->second.front(), id)) continue;
      pair(found->second.front(), id);
      found->second.pop_front();
      if (found->second.empty()) waiting.erase(found);
    }
  }

  void match_weights() {
    const std::vector<ValueId> left = weights(left_);
    const std::vector<ValueId> right = weights(right_);
    const auto name = [&](const Model& model, ValueId id) {
      return place(model, model.value(id).graph) + model.value(id).name;
    };
    const auto same = [&](ValueId a, ValueId b) {
      return same_weight(left_, a, right_, b, progress_);
    };
    const auto content = [&](const Model& model, ValueId id) {
      const TensorPtr tensor = stored_tensor(model, id);
      return tensor ? describe(*tensor) + digest_of(*tensor->data, progress_).hex() : "";
    };
    match_by(left, right, name, same);
    if (std::ranges::any_of(right, [&](ValueId id) { return !is_paired(right_, id); })) {
      match_by(
          left, right,
          [&](const Model& model, ValueId id) { return content(model, id) + model.value(id).name; },
          same);
      match_by(
          left, right,
          [&](const Model& model, ValueId id) {
            return content(model, id) + place(model, model.value(id).graph);
          },
          same);
      match_by(left, right, content, same);
      match_by(left, right, name, [](ValueId, ValueId) { return true; });
    }
    for (const ValueId weight : left) {
      const ValueId other = result_.left_to_right.values[weight.index];
      if (other) pair(left_.value(weight).producer, right_.value(other).producer);
    }
  }

  void match_inputs() {
    const auto inputs = [](const Model& model) {
      std::vector<ValueId> values;
      for (const GraphId graph : model.graphs()) {
        for (const ValueInfo& input : *model.graph(graph).inputs) values.push_back(input.value);
      }
      return values;
    };
    const auto any = [](ValueId, ValueId) { return true; };
    match_by(
        inputs(left_), inputs(right_),
        [&](const Model& model, ValueId id) {
          // The inputs of nested graphs are positional.
          return place(model, model.value(id).graph) +
                 (model.value(id).graph == main_graph ? model.value(id).name : "");
        },
        any);
    match_by(
        inputs(left_), inputs(right_),
        [&](const Model& model, ValueId id) { return describe(*model.value(id).type); }, any);
  }

  /// What a node computes, in terms of the left model's values.
  std::string computation(const Model& model, NodeId id) const {
    const Node& node = model.node(id);
    std::string key = place(model, node.graph) + node.op_type;
    for (ValueId input : node.inputs) {
      const TensorPtr small =
          weight_bytes(model, input) <= small_tensor_bytes ? stored_tensor(model, input) : nullptr;
      if (input && &model == &right_) input = result_.right_to_left.values[input.index];
      key += small ? fmt::format(",={}", sample_of(*small->data)) : fmt::format(",{}", input.index);
    }
    return key;
  }

  void match_nodes() {
    const std::vector<NodeId> left = operator_nodes(left_);
    const std::vector<NodeId> right = operator_nodes(right_);
    const auto any = [](NodeId, NodeId) { return true; };
    const auto named = [&](const Model& model, NodeId id) {
      const Node& node = model.node(id);
      return place(model, node.graph) + node.op_type + "\n" + node_label(model, id);
    };
    match_by(left, right, named, any);
    // Each pair found here pairs its outputs, which lets the nodes after it be known too.
    match_by(
        left, right, [&](const Model& model, NodeId id) { return computation(model, id); }, any);
    match_by(
        left, right,
        [&](const Model& model, NodeId id) {
          const ValueId output = model.node(id).output(0);
          return output ? place(model, model.node(id).graph) + model.node(id).op_type +
                              model.value(output).name
                        : "";
        },
        any);
  }

  const Model& left_;
  const Model& right_;
  Progress& progress_;
  std::vector<std::string> left_graphs_;
  std::vector<std::string> right_graphs_;
  ModelDiff result_;
};

}  // namespace

ModelDiff match_models(const Model& left, const Model& right, Progress& progress) {
  // The matcher tells the sides apart by address.
  if (&left == &right) return Matcher(left, Model(right), progress).run();
  return Matcher(left, right, progress).run();
}

bool same_weight(const Model& left, ValueId left_weight, const Model& right, ValueId right_weight,
                 Progress& progress) {
  return same_tensor(stored_tensor(left, left_weight), stored_tensor(right, right_weight),
                     progress) &&
         same_sparse(stored_sparse_tensor(left, left_weight),
                     stored_sparse_tensor(right, right_weight), progress);
}

bool same_attribute(const Attribute& left, const Attribute& right, Progress& progress) {
  const auto bits = [](float value) { return std::bit_cast<uint32_t>(value); };
  return left.kind == right.kind && left.integers == right.integers &&
         left.strings == right.strings &&
         std::ranges::equal(left.reals, right.reals, {}, bits, bits) &&
         left.graphs.size() == right.graphs.size() &&
         left.rare->reference == right.rare->reference &&
         left.extras->other_fields == right.extras->other_fields &&
         std::ranges::equal(
             left.tensors, right.tensors,
             [&](const auto& a, const auto& b) { return same_tensor(a, b, progress); }) &&
         std::ranges::equal(
             left.rare->sparse_tensors, right.rare->sparse_tensors,
             [&](const auto& a, const auto& b) { return same_sparse(a, b, progress); });
}

std::vector<NodeId> operator_nodes(const Model& model) {
  std::vector<NodeId> nodes;
  for (const GraphId graph : model.graphs()) {
    std::ranges::copy_if(model.nodes(graph), std::back_inserter(nodes),
                         [&](NodeId node) { return !is_weight_node(model, node); });
  }
  return nodes;
}

}  // namespace tare
