#include "core/passes/convert/batch_mending.h"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/measure/inputs/samples.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

/// For each axis and for the end, how many elements the axes before it span.
std::vector<double> spans_before(const Dims& dims) {
  std::vector<double> spans{1};
  for (const int64_t size : dims) spans.push_back(spans.back() * static_cast<double>(size));
  return spans;
}

/// The axis of `to` that takes the batch, which lies in the axis `axis` of `from`.
size_t axis_for_batch(const Dims& from, size_t axis, const Dims& to, const Dims& target,
                      int64_t batch) {
  const std::vector<double> in = spans_before(from);
  const std::vector<double> out = spans_before(to);
  const auto is_batch_alone = [&](size_t each) {
    return each < to.size() && to[each] == batch && out[each] >= in[axis] &&
           out[each + 1] <= in[axis + 1];
  };
  if (from[axis] == batch && is_batch_alone(axis)) return axis;
  for (size_t each = 0; each < to.size(); ++each) {
    if (is_batch_alone(each)) return each;
  }
  // It is merged with a neighbour: with the next one, unless those are the features.
  size_t holder = 0;
  while (holder + 1 < to.size() && out[holder + 1] <= in[axis]) ++holder;
  const bool may_join_previous = holder > 0 && out[holder] == in[axis] && from[axis] == batch;
  const bool joins_previous =
      may_join_previous && (target[holder - 1] == -1 || holder + 1 == to.size());
  return joins_previous ? holder - 1 : holder;
}

/// Where a Reshape moves an axis of size 1, it may stand for a Transpose of the batch, as from
/// 7×1×2 to 1×7×2. Gives the axis of `to` where the batch then lands.
std::optional<size_t> moved_batch_axis(const Dims& from, size_t axis, const Dims& to) {
  const std::vector<double> in = spans_before(from);
  const std::vector<double> out = spans_before(to);
  if (from[axis] != 1) return std::nullopt;
  std::optional<size_t> moved;
  for (size_t each = 0; each < to.size(); ++each) {
    if (to[each] != 1) continue;
    if (out[each] == in[axis]) return std::nullopt;
    bool was_there = false;
    for (size_t old = 0; old < from.size(); ++old)
      was_there |= from[old] == 1 && in[old] == out[each];
    if (!was_there && !moved) moved = each;
  }
  return moved;
}

/// In running order, with the nodes of a branch or a body before the one that owns it.
void list_inside_out(const Model& model, GraphId graph, std::vector<NodeId>& nodes) {
  for (const NodeId id : model.nodes(graph)) {
    if (model.node(id).is_standard()) {
      for (const GraphId inner : model.node(id).subgraphs()) list_inside_out(model, inner, nodes);
    }
    nodes.push_back(id);
  }
}

/// Infers every shape at the old batch and at a larger one, and mends the nodes that do not follow.
class BatchMender {
 public:
  BatchMender(const PassContext& context, InputShapes shapes, const ShapeChange& change)
      : context_(context), model_(context.model), rewriter_(context), batch_(change.batch[0]) {
    for (const ChangedAxis& each : change.batch) {
      shapes[each.input][each.axis] = {.symbol = batch_name};
      varying_.insert(each.input);
    }
    declare_inputs(context.editor, shapes);
    const InputSizes old_batch{{batch_name, batch_.old_size}};
    InputSizes chosen = scaled_sizes(model_, change.resized, 1);
    chosen.insert(old_batch.begin(), old_batch.end());
    sizes_ = sizes_to_try(model_, chosen, {}).at(0);
    proved_ = infer_facts(model_, {Trust::proof, old_batch}, context.progress);
    old_ = infer_facts(model_, {Trust::names, sizes_}, context.progress);
    sizes_[batch_name] = std::min<int64_t>(batch_.old_size, INT32_MAX) * 3;
  }

  void run() {
    // What follows a mended node has to wait until its shapes are inferred again.
    std::vector<NodeId> waiting;
    list_inside_out(model_, main_graph, waiting);
    while (!waiting.empty()) {
      grown_ = infer_facts(model_, {Trust::names, sizes_}, context_.progress);
      std::unordered_set<ValueId> outdated;
      for (const NodeId id : std::exchange(waiting, {})) {
        if (!model_.contains(id)) continue;
        const std::vector<ValueId> read = sources_of(id);
        const auto reads = [&](const std::unordered_set<ValueId>& values) {
          return std::ranges::any_of(read, [&](ValueId value) { return values.contains(value); });
        };
        const std::vector<ValueId> outputs = model_.node(id).outputs;
        if (reads(varying_)) varying_.insert(outputs.begin(), outputs.end());
        if (reads(outdated)) waiting.push_back(id);
        if (reads(outdated) || mend(id)) outdated.insert(outputs.begin(), outputs.end());
      }
    }
  }

 private:
  static constexpr const char* batch_name = "\x02 batch";

  /// What a node reads, what its own graphs return, and what feeds the body that it is in.
  std::vector<ValueId> sources_of(NodeId id) const {
    std::vector<ValueId> sources = values_read(model_, id);
    for (const ValueId input : model_.node(id).inputs) {
      const Value* value = input ? &model_.value(input) : nullptr;
      const NodeId owner = value && value->is_input ? model_.graph(value->graph).owner : NodeId{};
      if (owner) std::ranges::copy(model_.node(owner).inputs, std::back_inserter(sources));
    }
    for (const GraphId inner : model_.node(id).subgraphs()) {
      for (const ValueInfo& output : *model_.graph(inner).outputs) sources.push_back(output.value);
    }
    return sources;
  }

  bool mend(NodeId id) {
    const Node node = model_.node(id);
    if (node.is("Reshape")) return mend_reshape(id, node);
    if (node.is("Resize")) return mend_resize(id, node);
    if (node.is("Concat")) return mend_concat(id, node);
    const bool is_recurrent = node.is_standard() && has_trait(node, Trait::recurrent);
    return is_recurrent && grown_axis(node.input(0)) == 1 &&
           NodeView{node, 0, old_}.integer("layout", 0) == 0 &&
           repeat_inputs(id, {{4, 0}, {5, 1}, {6, 1}});
  }

  /// The one axis that grows with the batch.
  std::optional<size_t> grown_axis(ValueId value) const {
    const auto before = old_[value].fixed_dims();
    const auto after = grown_[value].fixed_dims();
    if (!before || !after || before->size() != after->size()) return std::nullopt;
    std::optional<size_t> found;
    for (size_t axis = 0; axis < before->size(); ++axis) {
      if ((*before)[axis] == (*after)[axis]) continue;
      if (found) return std::nullopt;
      found = axis;
    }
    return found;
  }

  /// A list of sizes, if it is known and does not follow the batch. Otherwise it is empty.
  Dims stuck_sizes(ValueId list) const {
    const auto sizes = old_[list].numbers();
    return sizes && sizes == grown_[list].numbers() ? *sizes : Dims{};
  }

  bool mend_reshape(NodeId id, const Node& node) {
    const Dims target = stuck_sizes(node.input(1));
    if (target.empty() || !varying_.contains(node.input(0))) return false;
    const auto from = old_[node.input(0)].fixed_dims();
    const auto to = old_[node.output(0)].fixed_dims();
    // Behind an operator that inference does not know, the batch is most likely first.
    if (!from || !to || !grown_[node.input(0)].fixed_dims())
      return target[0] == batch_.old_size && set_target(id, node, target, 0, false);
    const auto axis = grown_axis(node.input(0));
    if (!axis || to->size() != target.size()) return false;
    if (const auto moved = moved_batch_axis(*from, *axis, *to);
        moved && proved_[node.input(0)].fixed_dims() == from)
      return move_batch(id, node, from->size(), *axis, *to, *moved);
    const size_t holder = axis_for_batch(*from, *axis, *to, target, batch_.old_size);
    const Fact& input = proved_[node.input(0)];
    const bool can_copy = holder == *axis && input.rank() == from->size() &&
                          (*input.dims)[holder] == target[holder] &&
                          NodeView{node, 0, old_}.integer("allowzero", 0) == 0;
    return target[holder] > 0 && set_target(id, node, target, holder, can_copy);
  }

  /// The batch goes to the front for the Reshape, and from there to its new place.
  bool move_batch(NodeId id, const Node& reshape, size_t rank, size_t axis, Dims to, size_t place) {
    Rewrite rewrite(rewriter_, id, "it moves the batch, which takes a Transpose for several rows");
    const auto move_axis = [&](ValueId value, size_t axes, size_t old_place, size_t new_place) {
      if (old_place == new_place) return value;
      Dims order(axes);
      std::iota(order.begin(), order.end(), 0);
      order.erase(order.begin() + old_place);
      order.insert(order.begin() + new_place, static_cast<int64_t>(old_place));
      return rewrite.add("Transpose", {value}, {integers_attribute("perm", order)});
    };
    to.erase(to.begin() + place);
    to.insert(to.begin(), -1);
    const ValueId rows =
        rewrite.add("Reshape", {move_axis(reshape.input(0), rank, axis, 0), rewrite.integers(to)});
    rewrite.replace(reshape.output(0), move_axis(rows, to.size(), 0, place));
    return rewrite.commit();
  }

  bool set_target(NodeId id, const Node& reshape, Dims target, size_t holder, bool can_copy) {
    if (!proved_[reshape.input(1)].numbers()) return scale_size(id, 1, target.size(), holder);
    const Fact& result = proved_[reshape.output(0)];
    for (size_t axis = 0; axis < target.size() && result.rank() == target.size(); ++axis) {
      if (target[axis] <= 0) target[axis] = (*result.dims)[axis].number().value_or(target[axis]);
    }
    const bool takes_rest = std::ranges::min(target) > 0;
    if (!takes_rest && !can_copy) return scale_size(id, 1, target.size(), holder);
    target[holder] = takes_rest ? -1 : 0;
    Rewrite rewrite(rewriter_, id, "its target now follows the batch");
    rewrite.set_input(id, 1, rewrite.integers(target));
    return rewrite.commit();
  }

  bool mend_resize(NodeId id, const Node& node) {
    const Dims sizes = stuck_sizes(node.input(3));
    const auto axis = grown_axis(node.input(0));
    return axis && !node.attribute("axes") && *axis < sizes.size() &&
           (*old_[node.input(0)].dims)[*axis] == sizes[*axis] &&
           scale_size(id, 3, sizes.size(), *axis);
  }

  bool mend_concat(NodeId id, const Node& node) {
    for (const ValueId part : node.inputs) {
      const auto axis = grown_axis(part);
      if (!axis) continue;
      if (axis == normalized_axis(NodeView{node, 0, old_}.integer("axis", 1), *old_[part].rank()))
        return false;
      std::map<size_t, size_t> axes;
      for (size_t input = 0; input < node.inputs.size(); ++input) axes[input] = *axis;
      return repeat_inputs(id, axes);
    }
    return false;
  }

  /// Repeats for each row those inputs that have just one along the given axis.
  bool repeat_inputs(NodeId id, std::map<size_t, size_t> axes) {
    const Node node = model_.node(id);
    std::erase_if(axes, [&](const auto& each) {
      const Fact& fact = grown_[node.input(each.first)];
      return fact.rank().value_or(0) <= each.second || (*fact.dims)[each.second] != 1;
    });
    if (axes.empty() || batch_.old_size != 1) return false;
    Rewrite rewrite(rewriter_, id, "an input of one row is now repeated for the batch");
    for (const auto& [input, axis] : axes) {
      const ValueId row = node.input(input);
      rewrite.set_input(id, input,
                        rewrite.add("Expand", {row, factors(rewrite, *grown_[row].rank(), axis)}));
    }
    return rewrite.commit();
  }

  bool scale_size(NodeId id, size_t input, size_t rank, size_t axis) {
    const ValueId sizes = model_.node(id).input(input);
    Rewrite rewrite(rewriter_, id, "its sizes now follow the batch");
    rewrite.set_input(id, input, rewrite.add("Mul", {sizes, factors(rewrite, rank, axis)}));
    return rewrite.commit();
  }

  /// Ones, but at `axis` how many times larger the batch is than it was.
  ValueId factors(Rewrite& rewrite, size_t rank, size_t axis) const {
    const ValueId shape = rewrite.add("Shape", {batch_.input});
    ValueId ratio =
        rewrite.add("Gather", {shape, rewrite.integers({static_cast<int64_t>(batch_.axis)})});
    if (batch_.old_size > 1)
      ratio = rewrite.add("Div", {ratio, rewrite.integers({batch_.old_size})});
    std::vector<ValueId> parts(rank, rewrite.integers({1}));
    parts[axis] = ratio;
    return rewrite.add("Concat", parts, {integer_attribute("axis", 0)});
  }

  const PassContext& context_;
  const Model& model_;
  Rewriter rewriter_;
  ChangedAxis batch_;
  /// For every open dimension, with the larger batch.
  InputSizes sizes_;
  /// At the old batch: what holds for all other sizes, and what holds for those in `sizes_`.
  Facts proved_;
  Facts old_;
  Facts grown_;
  /// What depends on an input with a batch.
  std::unordered_set<ValueId> varying_;
};

}  // namespace

void mend_batch(const PassContext& context, const InputShapes& shapes, const ShapeChange& change) {
  BatchMender(context, shapes, change).run();
  declare_inputs(context.editor, shapes);
}

}  // namespace tare
