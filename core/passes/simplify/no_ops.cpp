// Before: a = Cast(x) to the type that x has; b = Reshape(a) to the shape that a has; y = Relu(b)
// After:  y = Relu(x)

#include <algorithm>
#include <set>

#include "core/analysis/structure/determinism.h"
#include "core/ir/operator_traits.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

bool keeps_axes_in_place(const NodeView& view) {
  const Attribute* order = view.node.attribute("perm");
  return order ? std::ranges::is_sorted(order->integers) : view.input(0).rank().value_or(2) < 2;
}

bool takes_everything(const NodeView& view) {
  const auto slices = view.slice_axes();
  return slices &&
         std::ranges::all_of(*slices, [](const SliceAxis& each) { return each.step == 1; });
}

bool pads_nothing(const NodeView& view) {
  const auto pads = view.operand("pads", 1, 11);
  return pads && !pads->empty() && std::ranges::all_of(*pads, [](Expr each) { return each == 0; });
}

/// The input that a node passes on unchanged, or an empty id.
ValueId passed_on(const Rewriter& rewriter, NodeId id, const NodeView& view) {
  static const std::set<std::string_view> variadic{"Concat", "Sum", "Max", "Min", "Mean"};
  const Node& node = view.node;
  const Fact& data = view.input(0);
  const Fact& result = rewriter.facts()[node.output(0)];
  const bool same_shape = data.dims && data.dims == result.dims;
  const bool same_type = data.element != ElementType::undefined && data.element == result.element;
  const auto unless_used = [&](ValueId other) {
    return !other || !rewriter.model.value(other).is_used();
  };

  bool is_no_op = false;
  if (has_trait(node, Trait::cast)) {
    // A saturating cast to an 8-bit float turns infinities into numbers.
    is_no_op = same_type && data.element != ElementType::float8e5m2;
  } else if (has_trait(node, Trait::reshape) || node.is("Expand") || node.is("Tile")) {
    is_no_op = same_shape;
  } else if (variadic.contains(node.op_type)) {
    is_no_op = node.inputs.size() == 1;
  } else if (node.is("Transpose")) {
    is_no_op = keeps_axes_in_place(view);
  } else if (node.is("Slice")) {
    is_no_op = same_shape && takes_everything(view);
  } else if (node.is("Pad")) {
    is_no_op = pads_nothing(view);
  } else if (node.is("Split")) {
    is_no_op = node.outputs.size() == 1;
  } else if (node.is("Dropout")) {
    is_no_op = unless_used(node.output(1)) && why_unrepeatable(rewriter.model, id).empty();
  }
  return is_no_op ? node.input(0) : ValueId{};
}

/// The one input of a Concat that is not empty along its axis.
ValueId only_part(const Rewriter& rewriter, const NodeView& view) {
  ValueId part;
  for (size_t index = 0; view.node.is("Concat") && index < view.node.inputs.size(); ++index) {
    const auto& dims = view.input(index).dims;
    const auto axis = dims ? normalized_axis(view.integer("axis", 1), dims->size()) : std::nullopt;
    if (axis && (*dims)[*axis] == 0) continue;
    if (part) return {};
    part = view.node.input(index);
  }
  // If that one is empty too, the result has the other sizes of the first.
  const auto& dims = rewriter.facts()[part].dims;
  const bool decides_shape =
      part == view.node.input(0) || (dims && dims == rewriter.facts()[view.node.output(0)].dims);
  return decides_shape ? part : ValueId{};
}

void run_no_ops(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    ValueId input = passed_on(rewriter, id, view);
    if (!input) input = only_part(rewriter, view);
    if (input) rewriter.bypass(id, input, "it passes its input on unchanged");
  });
}

}  // namespace

extern const Pass no_ops_pass{
    .name = "no-ops",
    .summary =
        "Remove a Cast, Reshape, Transpose, Slice, Expand, Pad, Concat or Dropout that does "
        "nothing",
    .run = run_no_ops,
    .finding = {"no-op-nodes", "Nodes that do nothing",
                "These convert a value to the type or shape that it has already; exporters emit "
                "them to be safe."},
};

}  // namespace tare
