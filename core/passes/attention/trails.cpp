#include "core/passes/attention/trails.h"

#include <algorithm>
#include <optional>

#include "core/ir/scopes.h"
#include "core/rewrite/rewrite.h"

namespace tare::attention {
namespace {

/// More than any exporter puts between a projection and its product.
constexpr size_t longest_trail = 32;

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
MaybeLayout across(Scene& scene, NodeId id, const Layout& layout, const Exprs& dims,
                   bool backward) {
  const Node& node = scene.model.node(id);
  if (scene.passes_on(id)) return layout;
  if (node.is("Transpose")) return transposed(node, layout, backward);
  return only_reshapes(node) ? regrouped(layout, dims, scene.math) : std::nullopt;
}

/// A search operator's subgraph must go on reading what it captures.
bool reads_capture(const Scene& scene, const Node& node) {
  return std::ranges::any_of(node.inputs, [&](ValueId input) {
    return scene.context.target.counts_capture(scene.model, input, node.graph);
  });
}

std::optional<View> step_back(Scene& scene, const View& view, GraphId graph, TrailOptions options) {
  const NodeId id = scene.producer(view.value, graph);
  if (!id || !scene.facts[view.value].dims) return std::nullopt;
  const Node& node = scene.model.node(id);
  if (reads_capture(scene, node) || scene.context.keeps(id)) return std::nullopt;

  const auto scaling = options.scales ? scene.scaling(id) : std::nullopt;
  const ValueId source = scaling ? scaling->value : node.input(0);
  const std::optional<Exprs>& dims = scene.facts[source].dims;
  if (!dims) return std::nullopt;
  const bool repeats = options.groups && (node.is("Expand") || node.is("Tile"));
  const MaybeLayout layout =
      scaling   ? view.layout
      : repeats ? before_repeating(node, view.layout, *dims, scene.dims(view.value))
                : across(scene, id, view.layout, *dims, true);
  if (!layout || layout->size() != dims->size()) return std::nullopt;
  return View{source, with_sizes(*layout, *dims), view.scale * (scaling ? scaling->factor : 1)};
}

std::optional<View> step_forward(Scene& scene, const View& view) {
  const std::vector<Use> uses = scene.element_uses(view.value);
  if (uses.size() != 1 || uses[0].input != 0 || !scene.is_removable(view.value))
    return std::nullopt;
  const Node& node = scene.model.node(uses[0].node);
  const ValueId next = node.output(0);
  const std::optional<Exprs>& dims = scene.facts[next].dims;
  if (!dims || !scene.producer(next, scene.model.value(view.value).graph) ||
      reads_capture(scene, node) || scene.context.keeps(uses[0].node)) {
    return std::nullopt;
  }
  const MaybeLayout layout = across(scene, uses[0].node, view.layout, *dims, false);
  if (!layout || has_role(*layout, Role::copy)) return std::nullopt;
  return View{next, *layout};
}

template <typename Step>
Trail follow(const View& start, Step step) {
  Trail trail{start};
  while (trail.size() < longest_trail) {
    std::optional<View> next = step(trail.back());
    if (!next) break;
    trail.push_back(std::move(*next));
  }
  return trail;
}

}  // namespace

Trail trail_backward(Scene& scene, const View& start, GraphId graph, TrailOptions options) {
  return follow(start, [&](const View& view) { return step_back(scene, view, graph, options); });
}

Trail trail_forward(Scene& scene, const View& start) {
  return follow(start, [&](const View& view) { return step_forward(scene, view); });
}

bool only_reshapes(const Node& node) {
  return node.is("Reshape") || node.is("Squeeze") || node.is("Unsqueeze") || node.is("Flatten");
}

}  // namespace tare::attention
