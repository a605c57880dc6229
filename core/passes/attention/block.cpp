#include "core/passes/attention/block.h"

#include <algorithm>
#include <cmath>

#include "core/ir/operator_traits.h"
#include "core/passes/attention/products.h"

namespace tare::attention {
namespace {

class BlockReader {
 public:
  BlockReader(GraphInfo& info, NodeId softmax, const ScorePath& path)
      : info_(info),
        model_(info.model),
        path_(path),
        block_{.softmax = softmax, .last = path.steps.back().node, .nodes = path.side_nodes} {
    for (const Use& step : path.steps) block_.nodes.push_back(step.node);
  }

  Block read() && {
    require_private_values();
    read_products();
    for (size_t i = 0; i + 1 < path_.steps.size(); ++i) {
      const Use& step = path_.steps[i];
      const ValueId output = model_.node(step.node).output(0);
      if (i > 0) read_step(step);
      if (info_.dims(output).size() != layout_.size())
        throw Refusal("a mask adds an axis to its scores");
      block_.inner.push_back({{output, layout_}, block_.terms.size()});
    }
    return std::move(block_);
  }

 private:
  bool is_from_side_node(ValueId value) const {
    return value && std::ranges::count(path_.side_nodes, model_.value(value).producer) > 0;
  }

  void require_private_values() const {
    std::string what = "scores";
    for (size_t i = 0; i + 1 < path_.steps.size(); ++i) {
      if (path_.steps[i].node == block_.softmax) what = "probabilities";
      const ValueId value = model_.node(path_.steps[i].node).output(0);
      if (model_.value(value).is_output()) fail<Refusal>("its {} are an output", what);
      const Use& next = path_.steps[i + 1];
      for (const Use& use : info_.element_uses(value)) {
        const ValueId read = model_.node(use.node).output(0);
        const bool is_side_use = is_from_side_node(read) && !model_.value(read).is_output() &&
                                 model_.value(read).uses.size() == 1;
        if (!is_side_use && (use.node != next.node || use.input != next.input))
          fail<Refusal>("its {} are needed elsewhere", what);
      }
    }
  }

  void read_products() {
    const Product first = read_score_product(info_, path_.steps[0].node);
    const Product last = read_value_product(info_, path_.steps.back());
    block_.heads = count_heads(first, last);
    block_.query = view_of(first.left, Role::row, Role::depth);
    block_.key = view_of(first.right, Role::depth, Role::row);
    block_.value = view_of(last.right, Role::row, Role::depth);
    // An axis that holds several heads is never 1, so broadcasting does not change it.
    const bool is_merged = first.result.axes.size() == 3 && block_.heads > 1;
    batch_ = is_merged
                 ? size_of(block_.query.layout, Role::batch)
                 : size_of(view_of(first.result, Role::row, Role::column).layout, Role::batch);
    block_.result = view_of(last.result, Role::row, Role::depth, batch_);
    for (const View* view : {&block_.query, &block_.value}) {
      if (size_of(view->layout, Role::depth).number().value_or(0) < 1)
        throw Refusal("the size of its heads is not fixed");
    }
    if (size_of(block_.query.layout, Role::head) != block_.heads)
      throw Refusal("its queries have fewer heads than its scores");

    // MatMul insists on equal sizes where it sums, but Einsum broadcasts.
    const Expr depth = size_of(block_.query.layout, Role::depth);
    const Expr key_depth = size_of(block_.key.layout, Role::depth);
    if (key_depth != depth &&
        (key_depth.number() || !model_.node(path_.steps[0].node).is("MatMul")))
      throw Refusal("its queries and keys may differ in size");
    if (has_role(block_.key.layout, Role::row) != has_role(block_.value.layout, Role::row) &&
        model_.node(block_.last).is("Einsum")) {
      throw Refusal("its keys and values may differ in number");
    }
    block_.key.layout = with_size(block_.key.layout, Role::depth, depth);
    layout_ = scores_layout(first.result.axes.size());
  }

  int64_t count_heads(const Product& first, const Product& last) const {
    for (const Use& step : path_.steps) {
      const Exprs& dims = info_.dims(model_.node(step.node).output(0));
      if (dims.size() != 4 || step.node == block_.last) continue;
      if (dims[1].number().value_or(0) < 1) throw Refusal("the number of its heads is not fixed");
      return *dims[1].number();
    }
    // Heads lie in the batch. Any number that divides it is right, and the model's own is fastest.
    const int64_t heads = heads_in_batch(first.left.value);
    const auto divides = [&](const Matrices& each) {
      return each.axes.size() == 3 && batch_in(info_.dims(each.value)[each.axes[0]], heads);
    };
    const std::array operands{first.left, first.right, last.right};
    return std::ranges::all_of(operands, divides) ? heads : 1;
  }

  int64_t heads_in_batch(ValueId query) const {
    const int64_t depth = info_.dims(query).back().number().value_or(0);
    const GraphId graph = model_.node(block_.softmax).graph;
    for (int steps = 0; steps < 8 && depth > 0 && info_.facts[query].rank() > 1U; ++steps) {
      const Exprs& dims = info_.dims(query);
      const int64_t width = dims.back().number().value_or(0);
      if (width > depth && width % depth == 0) return width / depth;
      if (dims.size() == 4 && dims[1].number().value_or(0) > 1) return *dims[1].number();
      const NodeId id = info_.producer(query, graph);
      if (!id) break;
      const Node& node = model_.node(id);
      const auto scaling = info_.scaling(id);
      if (!scaling && !has_trait(node, Trait::reshape) && !node.is("Transpose") &&
          !info_.is_no_op(id))
        break;
      query = scaling ? scaling->value : node.input(0);
    }
    return 1;
  }

  std::optional<Expr> batch_in(Expr merged, int64_t heads) const {
    const Expr batch = info_.math.divide(merged, heads);
    return info_.math.multiply(batch, heads) == merged ? std::optional(batch) : std::nullopt;
  }

  /// A matrix of these two roles for each head of each batch.
  View view_of(const Matrices& matrices, Role down, Role along,
               std::optional<Expr> merged_batch = {}) const {
    const Exprs& dims = info_.dims(matrices.value);
    const std::vector<size_t>& axes = matrices.axes;
    Layout layout(dims.size());
    const auto assign = [&](size_t axis, Role role) { layout[axis] = {{role, dims[axis]}}; };
    assign(axes.end()[-2], down);
    assign(axes.back(), along);
    if (axes.size() == 4) {
      if (dims[axes[1]] != 1 && dims[axes[1]] != block_.heads)
        throw Refusal("the number of its heads is not fixed");
      assign(axes[0], Role::batch);
      assign(axes[1], Role::head);
    } else if (axes.size() == 3) {
      const auto batch =
          merged_batch && block_.heads > 1 ? merged_batch : batch_in(dims[axes[0]], block_.heads);
      if (!batch) throw Refusal("its heads cannot be told from its batch");
      layout[axes[0]] = {{Role::batch, *batch}, {Role::head, block_.heads}};
    }
    return {matrices.value, without_ones(std::move(layout))};
  }

  Layout scores_layout(size_t rank) const {
    const Factor batch{Role::batch, batch_};
    const Factor head{Role::head, block_.heads};
    Layout layout{{{Role::row, size_of(block_.query.layout, Role::row)}},
                  {{Role::column, size_of(block_.key.layout, Role::row)}}};
    if (rank == 3) layout.insert(layout.begin(), Axis{batch, head});
    if (rank == 4) layout.insert(layout.begin(), {Axis{batch}, Axis{head}});
    return without_ones(std::move(layout));
  }

  void read_step(const Use& step) {
    const Node& node = model_.node(step.node);
    if (step.node == block_.softmax) return read_softmax();
    const bool continues = step.input == 0;
    if (continues && info_.is_no_op(step.node)) return;
    if (continues && has_trait(node, Trait::cast)) return read_cast(node);
    if (continues && has_trait(node, Trait::reshape)) return read_reshape(node);
    if (!(after_softmax_ ? read_nan_guard(step) : read_scale_or_mask(step))) {
      fail<Refusal>("the fused operators have nothing like the {} {} its Softmax", node.op_type,
                    after_softmax_ ? "after" : "before");
    }
  }

  void read_softmax() {
    const NodeView view = info_.view(block_.softmax);
    const int64_t axis = view.integer("axis", view.opset >= 13 ? -1 : 1);
    if (normalized_axis(axis, layout_.size()) != layout_.size() - 1)
      throw Refusal("it does not normalize over the keys");
    after_softmax_ = true;
  }

  void read_cast(const Node& node) const {
    const ElementType type = info_.facts[node.output(0)].element;
    // A finite mask may become infinite in float16.
    const bool holds_masks = after_softmax_ || block_.terms.empty();
    if (type != ElementType::float32 && !(type == ElementType::float16 && holds_masks)) {
      fail<Refusal>("its scores are cast to {}", type_name(type));
    }
  }

  void read_reshape(const Node& node) {
    const Exprs& dims = info_.dims(node.output(0));
    const auto layout = regrouped(layout_, dims, info_.math);
    const bool keeps_batch = std::ranges::all_of(block_.terms, [&](const MaskTerm& term) {
      return info_.math.broadcast(batch_, batch_of(info_, block_, term)) == batch_;
    });
    if (!layout || !keeps_batch || !same_roles(*layout, scores_layout(dims.size())))
      throw Refusal("its scores are reshaped into more than batch, heads, queries and keys");
    layout_ = *layout;
  }

  bool read_nan_guard(const Use& step) {
    const Node& node = model_.node(step.node);
    if (const auto scaling = info_.scaling(step.node)) return scaling->factor == 1;
    block_.guards_nan = node.is("Where") && step.input == 2 && is_from_side_node(node.input(0)) &&
                        info_.scalar(step.node, 1) == 0.0;
    return block_.guards_nan;
  }

  bool read_scale_or_mask(const Use& step) {
    const Node& node = model_.node(step.node);
    // Subtracting each row's maximum changes nothing if it comes last.
    if (subtracts_maximum_) return false;
    if (std::ranges::any_of(node.inputs, [&](ValueId input) { return is_from_side_node(input); }))
      return subtracts_maximum_ = node.is("Sub") && is_row_maximum(node.input(1));

    if (const auto scaling = info_.scaling(step.node)) {
      if (!(scaling->factor > 0) || !std::isfinite(scaling->factor)) return false;
      block_.scale *= scaling->factor;
      for (MaskTerm& term : block_.terms) term.number *= scaling->factor;
      return true;
    }
    if (node.is("Where") && step.input > 0) {
      const auto fill = info_.scalar(step.node, 3 - step.input);
      if (!fill) throw Refusal("it masks scores with more than one constant");
      return add_term(step.input == 1 ? MaskTerm::Kind::keep_where : MaskTerm::Kind::fill_where,
                      node.input(0), *fill);
    }
    if (node.inputs.size() != 2 || step.input > 1) return false;
    const size_t other = 1 - step.input;
    if (node.is("Add")) return add_term(MaskTerm::Kind::add, node.input(other), 1);
    if (node.is("Sub") && other == 1) return add_term(MaskTerm::Kind::add, node.input(other), -1);
    const double floor = node.is("Max") ? info_.scalar(step.node, other).value_or(0) : 0;
    if (floor > infinite_mask) return false;
    if (!block_.terms.empty()) block_.terms.push_back({MaskTerm::Kind::floor, {}, floor});
    return true;
  }

  bool is_row_maximum(ValueId value) const {
    if (!is_from_side_node(value)) return false;
    const NodeView view = info_.view(model_.value(value).producer);
    return view.node.is("ReduceMax") && view.integer("keepdims", 1) == 1 &&
           view.axes(layout_.size(), 18) == std::vector{std::ssize(layout_) - 1};
  }

  bool add_term(MaskTerm::Kind kind, ValueId value, double number) {
    Exprs dims = info_.dims(value);
    const bool is_merged = layout_.size() == 3 && dims.size() == 3 && dims[0] != 1;
    if (dims.size() < 3) dims.insert(dims.begin(), 3 - dims.size(), 1);
    const Exprs scores{block_.heads, size_of(layout_, Role::row)};
    const bool adds_heads = !is_merged && scores[0] == 1 && dims.end()[-3] != 1;
    const bool adds_rows = scores[1] == 1 && dims.end()[-2].number().value_or(1) != 1;
    if (adds_heads || adds_rows) throw Refusal("a mask is larger than its scores");
    block_.terms.push_back({kind, value, number, is_merged});
    return true;
  }

  GraphInfo& info_;
  const Model& model_;
  const ScorePath& path_;
  Block block_;
  Expr batch_;
  /// Of the scores, at the step that is being read.
  Layout layout_;
  bool after_softmax_ = false;
  bool subtracts_maximum_ = false;
};

}  // namespace

Block read_block(GraphInfo& info, NodeId softmax, const ScorePath& path) {
  return BlockReader(info, softmax, path).read();
}

Expr batch_of(const GraphInfo& info, const Block& block, const MaskTerm& term) {
  const Fact& fact = info.facts[term.value];
  // Scores that hold several heads in their first axis cannot be stretched along it.
  const bool has_batch = term.has_merged_heads ? block.heads == 1 : fact.rank() == 4;
  return has_batch ? fact.dims->front() : 1;
}

}  // namespace tare::attention
