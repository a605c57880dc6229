#include "core/passes/simplify/transpose_regions.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "core/ir/queries.h"
#include "core/rewrite/declarations.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// These keep the work for one Transpose bounded.
constexpr size_t most_region_nodes = 256;
constexpr uint64_t most_permuted_bytes = 1 << 20;

/// The one order that does `first` and then `second`.
AxisOrder composed_order(const AxisOrder& first, AxisOrder second) {
  for (int64_t& axis : second) axis = first[axis];
  return second;
}

AxisOrder inverse_order(const AxisOrder& order) {
  AxisOrder inverse(order.size());
  for (size_t axis = 0; axis < order.size(); ++axis)
    inverse[order[axis]] = static_cast<int64_t>(axis);
  return inverse;
}

/// A tensor of lower rank is first given leading axes, as broadcasting would.
TensorPtr permuted_tensor(const Tensor& tensor, const AxisOrder& order) {
  Dims from = tensor.dims;
  from.insert(from.begin(), order.size() - from.size(), 1);
  Dims strides(from.size(), 1);
  for (size_t axis = from.size(); axis > 1; --axis)
    strides[axis - 2] = strides[axis - 1] * from[axis - 1];
  Dims dims = composed_order(from, order);
  strides = composed_order(strides, order);

  const size_t width = bit_width(tensor.type) / 8;
  const std::string source = tensor.data->read_all();
  std::string bytes(source.size(), '\0');
  for (size_t index = 0; index < source.size() / width; ++index) {
    size_t rest = index;
    size_t place = 0;
    for (size_t axis = dims.size(); axis-- > 0; rest /= dims[axis])
      place += rest % dims[axis] * strides[axis];
    std::memcpy(&bytes[index * width], &source[place * width], width);
  }
  return make_tensor(tensor.type, std::move(dims), memory_payload(std::move(bytes)));
}

class TransposeRegion {
 public:
  TransposeRegion(Rewriter& rewriter, NodeId transpose, const AxisOrder& order)
      : rewriter_(rewriter),
        model_(rewriter.model),
        start_(transpose),
        graph_(model_.node(transpose).graph),
        order_(order),
        inverse_(inverse_order(order)) {}

  /// Takes in the readers of the Transpose and theirs; with `backward`, their producers too.
  void grow(bool backward) {
    std::vector<NodeId> pending;
    const auto take = [&](NodeId id) {
      if (id && nodes_.size() < most_region_nodes && !nodes_.contains(id) && admits(id))
        pending.push_back(*nodes_.insert(id).first);
    };
    const auto take_readers = [&](ValueId value) {
      for (const Use& use : model_.value(value).uses) {
        if (use.input < data_inputs(model_.node(use.node)).size()) take(use.node);
      }
    };
    take_readers(model_.node(start_).output(0));
    while (!pending.empty()) {
      const Node& node = model_.node(pending.back());
      pending.pop_back();
      take_readers(node.output(0));
      for (const ValueId input : backward ? data_inputs(node) : std::span<const ValueId>()) {
        take(model_.value(input).producer);
        if (order_into(input)) take_readers(input);
      }
    }
  }

  /// Whether there would be fewer Transposes.
  bool pays() const {
    std::set<ValueId> entries;
    int added = 0;
    for (const NodeId id : nodes_) {
      for (const ValueId input : data_inputs(model_.node(id))) {
        if (nodes_.contains(model_.value(input).producer) || !entries.insert(input).second)
          continue;
        const std::optional<int> cost = entry_cost(input);
        if (!cost) return false;
        added += *cost;
      }
      const Exit exit = exit_of(model_.node(id).output(0));
      added += exit.is_needed ? 1 : 0;
      for (const auto& [reader, order] : exit.transposes)
        added -= std::ranges::is_sorted(order) ? 1 : 0;
    }
    return added < 0;
  }

  bool apply(const std::vector<size_t>& positions) {
    std::vector<NodeId> nodes(nodes_.begin(), nodes_.end());
    std::ranges::sort(nodes, {}, [&](NodeId id) { return positions[id.index]; });
    std::vector<Exit> exits;
    exits.reserve(nodes.size());
    for (const NodeId id : nodes) exits.push_back(exit_of(model_.node(id).output(0)));

    Rewrite rewrite(rewriter_, start_, "the Transposes around it cancel");
    rewrite.remove(nodes);
    for (const NodeId id : nodes) add_twin(rewrite, id);
    for (size_t i = 0; i < nodes.size(); ++i) leave(rewrite, nodes[i], exits[i]);
    return rewrite.commit();
  }

 private:
  /// Who needs a value of the region outside it.
  struct Exit {
    /// Each with the order that it will have. One that is sorted goes.
    std::vector<std::pair<NodeId, AxisOrder>> transposes;
    std::vector<Use> gemms;
    /// Something else needs it as it was.
    bool is_needed = false;
  };

  /// The other inputs of a unary operator are bounds, or give a type.
  static std::span<const ValueId> data_inputs(const Node& node) {
    const std::span inputs(node.inputs);
    return has_trait(node, Trait::unary) ? inputs.first(std::min<size_t>(1, inputs.size()))
                                         : inputs;
  }

  bool admits(NodeId id) const {
    const Node& node = model_.node(id);
    const ValueId output = node.output(0);
    const bool is_concat = rewriter_.producer(output, graph_, {"Concat"}) == id;
    if (!is_concat && rewriter_.producer(output, graph_, Trait::elementwise) != id) return false;
    const NodeView view = rewriter_.view(id);
    if (is_concat && !normalized_axis(view.integer("axis", 1), order_.size())) return false;
    // Older opsets broadcast along an axis that an attribute names.
    return view.opset >= 7 && rewriter_.editor.base().contains(id) && has_full_rank(output) &&
           std::ranges::count(data_inputs(node), ValueId{}) == 0 && !node.inputs.empty() &&
           !rewriter_.why_structure_stays(id);
  }

  bool has_full_rank(ValueId value) const {
    return rewriter_.facts()[value].rank() == order_.size();
  }

  /// If a Transpose gives this value, the order that takes that node's input into the region.
  std::optional<AxisOrder> order_into(ValueId value) const {
    const auto own = movable_transpose(rewriter_, model_.value(value).producer, graph_);
    if (!own || own->size() != order_.size()) return std::nullopt;
    return composed_order(*own, inverse_);
  }

  bool is_inside(const Use& use) const {
    return nodes_.contains(use.node) && use.input < data_inputs(model_.node(use.node)).size();
  }

  bool is_single_number(ValueId value) const {
    const std::optional<Exprs>& dims = rewriter_.facts()[value].dims;
    return dims && std::ranges::count(*dims, Expr(1)) == std::ssize(*dims);
  }

  TensorPtr permutable_constant(ValueId value) const {
    TensorPtr tensor = constant_tensor(model_, value);
    const bool fits = tensor && is_numeric(*tensor) && bit_width(tensor->type) % 8 == 0 &&
                      tensor->bytes() <= most_permuted_bytes && tensor->count() > 0 &&
                      tensor->dims.size() <= order_.size();
    return fits ? tensor : nullptr;
  }

  /// The Transposes that a value from outside would add. Nothing if it cannot be turned at all.
  std::optional<int> entry_cost(ValueId value) const {
    if (is_single_number(value) || permutable_constant(value)) return 0;
    const auto order = order_into(value);
    if (!order) return has_full_rank(value) ? std::optional(1) : std::nullopt;
    const Value& record = model_.value(value);
    const bool goes =
        !record.is_output() && !record.pinned &&
        std::ranges::all_of(record.uses, [&](const Use& use) { return is_inside(use); });
    return (std::ranges::is_sorted(*order) ? 0 : 1) - (goes ? 1 : 0);
  }

  Exit exit_of(ValueId value) const {
    Exit exit{.is_needed = model_.value(value).is_output() || model_.value(value).pinned};
    for (const Use& use : model_.value(value).uses) {
      if (is_inside(use)) continue;
      const auto own = movable_transpose(rewriter_, use.node, graph_);
      const ValueId result = model_.node(use.node).output(0);
      if (own && own->size() == order_.size() && !reenters(result)) {
        exit.transposes.emplace_back(use.node, composed_order(order_, *own));
      } else if (order_ == AxisOrder{1, 0} && use.input < 2 &&
                 rewriter_.producer(result, graph_, {"Gemm"}) == use.node &&
                 !rewriter_.why_structure_stays(use.node)) {
        exit.gemms.push_back(use);
      } else {
        exit.is_needed = true;
      }
    }
    return exit;
  }

  /// A Transpose between two nodes of the region is treated as a way in, which reads the old value.
  bool reenters(ValueId value) const {
    return std::ranges::any_of(model_.value(value).uses,
                               [&](const Use& use) { return is_inside(use); });
  }

  static ValueId transposed_by(Rewrite& rewrite, ValueId value, const AxisOrder& order) {
    if (std::ranges::is_sorted(order)) return value;
    return rewrite.add("Transpose", {value}, {integers_attribute("perm", order)});
  }

  ValueId enter(Rewrite& rewrite, ValueId value) const {
    if (is_single_number(value)) return value;
    if (const TensorPtr tensor = permutable_constant(value))
      return rewrite.constant(permuted_tensor(*tensor, inverse_));
    const auto order = order_into(value);
    if (!order) return transposed_by(rewrite, value, inverse_);
    return transposed_by(rewrite, model_.node(model_.value(value).producer).input(0), *order);
  }

  void add_twin(Rewrite& rewrite, NodeId id) {
    const Node& old = model_.node(id);
    Node twin{.op_type = old.op_type, .inputs = old.inputs, .attributes = old.attributes};
    if (old.is("Concat")) {
      const auto axis = normalized_axis(rewriter_.view(id).integer("axis", 1), order_.size());
      twin.attributes = {integer_attribute("axis", order_[*axis])};
    }
    rewrite.insert_before(id);
    rewrite.name_after(id);
    for (size_t input = 0; input < data_inputs(old).size(); ++input) {
      ValueId& turned = turned_[old.inputs[input]];
      if (!turned) turned = enter(rewrite, old.inputs[input]);
      twin.inputs[input] = turned;
    }
    twin.name = old.name;
    twin.extras = old.extras;
    const ValueId output = old.output(0);
    turned_[output] = rewrite.add(std::move(twin))[0];
  }

  void leave(Rewrite& rewrite, NodeId id, const Exit& exit) {
    const ValueId old = model_.node(id).output(0);
    ValueId turned = turned_[old];
    if (exit.is_needed) {
      rewrite.insert_before(id);
      rewrite.name_after(id);
      rewrite.replace(old, transposed_by(rewrite, turned, order_));
    }
    for (const Use& use : exit.gemms) read_transposed(rewriter_, rewrite, use, turned);
    for (const auto& [reader, order] : exit.transposes) {
      const ValueId result = model_.node(reader).output(0);
      // The twin would take on the declared shape of an output, and show it to its other readers.
      if (std::ranges::is_sorted(order) && model_.value(result).is_output() &&
          !is_declaration_harmless(rewriter_.context, turned, result, {}))
        return rewrite.refuse(doubtful_shape_reason);
      rewrite.insert_before(reader);
      rewrite.name_after(reader);
      rewrite.replace(result, transposed_by(rewrite, turned, order));
      if (!model_.contains(turned)) turned = result;
    }
  }

  Rewriter& rewriter_;
  const Model& model_;
  NodeId start_;
  GraphId graph_;
  /// A value of the region is its turned twin, transposed by `order_`.
  AxisOrder order_;
  AxisOrder inverse_;
  std::set<NodeId> nodes_;
  std::map<ValueId, ValueId> turned_;
};

}  // namespace

std::optional<AxisOrder> movable_transpose(const Rewriter& rewriter, NodeId node, GraphId graph) {
  if (!node || rewriter.producer(rewriter.model.node(node).output(0), graph, {"Transpose"}) != node)
    return std::nullopt;
  const NodeView view = rewriter.view(node);
  const Attribute* given = view.node.attribute("perm");
  const std::optional<size_t> rank = given ? given->integers.size() : view.input(0).rank();
  if (!rank || !view.node.input(0) || rewriter.why_structure_stays(node)) return std::nullopt;
  return transpose_order(view.node, *rank);
}

void read_transposed(Rewriter& rewriter, Rewrite& rewrite, const Use& use, ValueId value) {
  const char* flag = use.input == 0 ? "transA" : "transB";
  const bool was_transposed = rewriter.view(use.node).integer(flag, 0) != 0;
  rewrite.set_input(use.node, use.input, value);
  if (was_transposed) {
    rewriter.editor.remove_attribute(use.node, flag);
  } else {
    rewriter.editor.set_attribute(use.node, integer_attribute(flag, 1));
  }
}

bool TransposePusher::push(NodeId transpose, const AxisOrder& order) {
  for (const bool backward : {true, false}) {
    TransposeRegion region(rewriter_, transpose, order);
    region.grow(backward);
    if (!region.pays()) continue;
    if (positions_.empty()) {
      const Model& base = rewriter_.editor.base();
      positions_.resize(base.node_limit());
      size_t position = 0;
      for (const NodeId node : editable_nodes(base)) positions_[node.index] = position++;
    }
    return region.apply(positions_);
  }
  return false;
}

}  // namespace tare
