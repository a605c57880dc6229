#include "core/passes/attention/view_chain.h"

#include <algorithm>
#include <optional>

#include "core/ir/operator_traits.h"
#include "core/ir/scopes.h"
#include "core/rewrite/rewrite.h"

namespace tare::attention {
namespace {

/// More than any exporter puts between a projection and its product.
constexpr size_t longest_chain = 32;

using MaybeLayout = std::optional<Layout>;

MaybeLayout transposed(const Node& node, const Layout& layout, bool backward) {
  const auto order = transpose_order(node, layout.size());
  if (!order) return std::nullopt;
  Layout result(layout.size());
  for (size_t axis = 0; axis < layout.size(); ++axis) {
    const auto source = static_cast<size_t>((*order)[axis]);
    result[backward ? source : axis] = layout[backward ? axis : source];
  }
  return result;
}

/// The layout before an Expand or a Tile that repeats nothing but heads.
MaybeLayout before_repeating(const Node& node, Layout layout, const Exprs& from, const Exprs& to) {
  if (from.size() != to.size()) return std::nullopt;
  const Role repeated = has_role(layout, Role::copy) ? Role::copy : Role::head;
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] == to[axis]) continue;
    if (layout[axis].size() != 1) return std::nullopt;
    const Role role = layout[axis][0].role;
    // Exporters expand values to the length of the keys. The fused operators check that they have
    // it.
    const bool is_restated = role == Role::row && node.is("Expand") && !from[axis].number();
    if (is_restated) continue;
    if (role != repeated || from[axis] != 1) return std::nullopt;
    layout[axis].clear();
  }
  return layout;
}

/// The layout on the other side of a node that moves elements.
MaybeLayout across(GraphInfo& info, NodeId id, const Layout& layout, const Exprs& dims,
                   bool backward) {
  const Node& node = info.model.node(id);
  if (info.is_no_op(id)) return layout;
  if (node.is("Transpose")) return transposed(node, layout, backward);
  return has_trait(node, Trait::reshape) ? regrouped(layout, dims, info.math) : std::nullopt;
}

/// Whether the node reads an outer value, and the Target needs that read to stay.
bool reads_capture(const GraphInfo& info, const Node& node) {
  return std::ranges::any_of(node.inputs, [&](ValueId input) {
    return info.context.target.counts_capture(info.model, input, node.graph);
  });
}

std::optional<View> step_back(GraphInfo& info, const View& view, GraphId graph,
                              TraceOptions options) {
  const NodeId id = info.producer(view.value, graph);
  if (!id || !info.facts[view.value].dims) return std::nullopt;
  const Node& node = info.model.node(id);
  if (reads_capture(info, node) || info.context.keeps(id)) return std::nullopt;

  const auto scaling = options.scales ? info.scaling(id) : std::nullopt;
  const ValueId source = scaling ? scaling->value : node.input(0);
  const std::optional<Exprs>& dims = info.facts[source].dims;
  if (!dims) return std::nullopt;
  const bool repeats = options.groups && (node.is("Expand") || node.is("Tile"));
  const MaybeLayout layout = scaling ? view.layout
                             : repeats
                                 ? before_repeating(node, view.layout, *dims, info.dims(view.value))
                                 : across(info, id, view.layout, *dims, true);
  if (!layout || layout->size() != dims->size()) return std::nullopt;
  return View{source, with_sizes(*layout, *dims), view.scale * (scaling ? scaling->factor : 1)};
}

std::optional<View> step_forward(GraphInfo& info, const View& view) {
  const std::vector<Use> uses = info.element_uses(view.value);
  if (uses.size() != 1 || uses[0].input != 0 || !info.is_removable(view.value)) return std::nullopt;
  const Node& node = info.model.node(uses[0].node);
  const ValueId next = node.output(0);
  const std::optional<Exprs>& dims = info.facts[next].dims;
  if (!dims || !info.producer(next, info.model.value(view.value).graph) ||
      reads_capture(info, node) || info.context.keeps(uses[0].node)) {
    return std::nullopt;
  }
  const MaybeLayout layout = across(info, uses[0].node, view.layout, *dims, false);
  if (!layout || has_role(*layout, Role::copy)) return std::nullopt;
  return View{next, *layout};
}

template <typename Step>
ViewChain follow(const View& start, Step step) {
  ViewChain chain{start};
  while (chain.size() < longest_chain) {
    std::optional<View> next = step(chain.back());
    if (!next) break;
    chain.push_back(std::move(*next));
  }
  return chain;
}

}  // namespace

ViewChain trace_backward(GraphInfo& info, const View& start, GraphId graph, TraceOptions options) {
  return follow(start, [&](const View& view) { return step_back(info, view, graph, options); });
}

ViewChain trace_forward(GraphInfo& info, const View& start) {
  return follow(start, [&](const View& view) { return step_forward(info, view); });
}

}  // namespace tare::attention
