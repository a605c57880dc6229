#include "ui/graph/paint/appearance.h"

#include <algorithm>

namespace tare::ui {
namespace {

/// A Constant node stands for its weight.
ValueId value_of(const Model& model, const Subject& subject) {
  const Selection selection = selection_of(subject);
  if (!exists(model, selection)) return {};
  if (const auto* value = std::get_if<ValueId>(&selection)) return *value;
  const auto* node = std::get_if<NodeId>(&selection);
  return node && is_weight_node(model, *node) ? model.node(*node).output(0) : ValueId{};
}

std::vector<NodeId> nodes_of(const NestedGraph& nested_graph, const Item& item) {
  if (item.node) return {item.node};
  std::vector<NodeId> nodes;
  const Layers& layers = nested_graph.layers();
  for (LayerId id = item.layer; id && id < layers[item.layer].end; ++id.index) {
    std::ranges::copy_if(layers[id].nodes, std::back_inserter(nodes),
                         [&](NodeId node) { return !is_weight_node(nested_graph.model(), node); });
  }
  return nodes;
}

bool reaches(const Highlight& highlight, const Item& item) {
  if (item.node && highlight.reach.nodes[item.node.index]) return true;
  if (item.layer) return highlight.layers[item.layer.index];
  return std::ranges::any_of(item.values,
                             [&](ValueId value) { return highlight.reach.values[value.index]; });
}

}  // namespace

std::shared_ptr<const Highlight> find_highlight(const NestedGraph& nested_graph,
                                                const Subject& subject, Flow flow) {
  const Spot spot = nested_graph.spot(subject);
  if (!spot) return nullptr;
  const ValueId value = value_of(nested_graph.model(), subject);
  auto highlight = std::make_shared<Highlight>();
  highlight->reach = value ? find_reach(nested_graph.model(), flow, {}, {&value, 1})
                           : find_reach(nested_graph.model(), flow,
                                        nodes_of(nested_graph, nested_graph.item(spot)), {});
  highlight->layers.resize(nested_graph.layers().size());
  for (uint32_t i = nested_graph.layers().size(); i-- > 0;) {
    highlight->layers[i] =
        std::ranges::any_of(nested_graph.layer_graph(LayerId{i}).items,
                            [&](const Item& item) { return reaches(*highlight, item); });
  }
  return highlight;
}

std::vector<MarkCount> count_marks(const NestedGraph& nested_graph, const Marks& marks) {
  if (marks.nodes.empty() && marks.values.empty()) return {};
  const Layers& layers = nested_graph.layers();
  std::vector<MarkCount> counts(layers.size());
  const auto add = [&](LayerId layer, const Mark& mark) {
    if (!layer) return;
    MarkCount& count = counts[layer.index];
    ++(mark.action == Change::Action::removed ? count.removed
       : mark.action == Change::Action::added ? count.added
                                              : count.changed);
  };
  for (const auto& [node, mark] : marks.nodes) add(layers.of(node), mark);
  for (const auto& [value, mark] : marks.values) {
    if (layers.of_weight(value) &&
        !marks.nodes.contains(nested_graph.model().value(value).producer)) {
      add(layers.of_weight(value), mark);
    }
  }
  for (uint32_t i = layers.size(); i-- > 1;) {
    MarkCount& outer = counts[layers[LayerId{i}].parent.index];
    outer.removed += counts[i].removed;
    outer.changed += counts[i].changed;
    outer.added += counts[i].added;
  }
  return counts;
}

void Appearance::select(const Scene& scene, const Subject& subject) {
  const NestedGraph& nested_graph = scene.nested_graph();
  const Spot spot = nested_graph.spot(subject);
  selected = scene.shown(spot);
  selected_value = value_of(nested_graph.model(), subject);
  selected_wires = {};
  if (!selected || selected != spot) return;
  if (!selected_value) {
    trace_wires(scene, selected, Flow::upstream, selected_wires);
    trace_wires(scene, selected, Flow::downstream, selected_wires);
  } else if (nested_graph.item(spot).values.size() != 1) {
    // Its wire or its row shows it.
    const std::vector<CardRow>& rows = scene.card(spot).rows;
    const bool has_row = std::ranges::count(rows, selected_value, &CardRow::value) > 0;
    const bool has_wire = !nested_graph.layers().of_weight(selected_value) &&
                          nested_graph.model().value(selected_value).is_used();
    if (has_row || has_wire) selected = {};
  }
}

HeatScale Appearance::scale(const Layers& layers) const {
  if (colouring == Colouring::bits) return {colouring, bits ? 4.0 : 0.0};
  return {colouring, is_measured(colouring) ? measured().of(root_layer)
                                            : static_cast<double>(layers[root_layer].weight_bytes)};
}

double Appearance::figure(const Item& item, const Card& card) const {
  if (!is_measured(colouring)) return static_cast<double>(card.weight_bytes);
  return item.layer ? measured().of(item.layer) : measured().of(item.node);
}

const Mark* Appearance::mark(NodeId node) const {
  if (mark_counts.empty()) return nullptr;
  const auto found = marks->nodes.find(node);
  return found == marks->nodes.end() ? nullptr : &found->second;
}

const Mark* Appearance::mark(const Model& model, ValueId value) const {
  if (mark_counts.empty() || !value) return nullptr;
  const auto found = marks->values.find(value);
  return found == marks->values.end() ? mark(model.value(value).producer) : &found->second;
}

bool Appearance::is_dimmed(const Item& item) const {
  return highlight && !reaches(*highlight, item);
}

bool Appearance::is_dimmed(const Wire& wire) const {
  return highlight && std::ranges::none_of(wire.values, [&](ValueId value) {
           return highlight->reach.values[value.index];
         });
}

}  // namespace tare::ui
