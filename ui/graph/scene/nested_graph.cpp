#include "ui/graph/scene/nested_graph.h"

#include <algorithm>

#include "ui/graph/scene/nested_graph_builder.h"

namespace tare::ui {

Subject subject_of(const Selection& selection) {
  return std::visit([](auto id) { return Subject(id); }, selection);
}

NestedGraph::NestedGraph(Snapshot model, const Progress& progress)
    : model_(std::move(model)),
      layers_(*model_, progress, LayerDetail::picture),
      layer_graphs_(layers_.size()),
      item_of_node_(model_->node_limit(), border),
      item_of_layer_(layers_.size(), border) {
  by_key_.reserve(layers_.size());
  for (uint32_t i = 0; i < layers_.size(); ++i)
    by_key_.emplace(layers_[LayerId{i}].key, LayerId{i});
  NestedGraphBuilder(*this, progress).build();
}

LayerId NestedGraph::find(LayerKey key) const {
  const auto found = by_key_.find(key.key);
  return found == by_key_.end() ? LayerId{} : found->second;
}

Spot NestedGraph::spot(LayerId layer) const {
  return layer ? Spot{layers_[layer].parent, item_of_layer_[layer.index]} : Spot{};
}

Spot NestedGraph::spot(const Subject& subject) const {
  if (const auto* node = std::get_if<NodeId>(&subject)) return node_spot(*node);
  if (const auto* value = std::get_if<ValueId>(&subject)) return value_spot(*value);
  if (const auto* graph = std::get_if<GraphId>(&subject)) return spot(layers_.of(*graph));
  if (const auto* key = std::get_if<LayerKey>(&subject)) return spot(find(*key));
  if (const auto* terminal = std::get_if<Terminal>(&subject)) return terminal_spot(*terminal);
  return {};
}

Spot NestedGraph::node_spot(NodeId node) const {
  const LayerId layer = layers_.of(node);
  if (!layer) return {};
  if (layers_[layer].owner == node) return spot(layer);
  const uint32_t index = item_of_node_[node.index];
  return index == border ? value_spot(model_->node(node).output(0)) : Spot{layer, index};
}

Spot NestedGraph::value_spot(ValueId id) const {
  if (!model_->contains(id)) return {};
  if (const auto source = sources_.find(id); source != sources_.end()) return source->second;
  const Value& value = model_->value(id);
  if (!layers_.of_weight(id)) return node_spot(value.producer);
  return value.uses.empty() ? Spot{} : node_spot(std::ranges::min(value.uses, {}, &Use::node).node);
}

Spot NestedGraph::terminal_spot(const Terminal& terminal) const {
  if (const LayerId layer = find(terminal.layer)) {
    const std::vector<Item>& items = layer_graph(layer).items;
    for (uint32_t i = 0; i < items.size(); ++i) {
      if (items[i].kind == terminal.kind && std::ranges::count(items[i].values, terminal.value)) {
        return {layer, i};
      }
    }
  }
  return value_spot(terminal.value);
}

Subject NestedGraph::subject(LayerId layer) const {
  const Layer& record = layers_[layer];
  if (record.owner) return record.owner;
  if (layers_.of(record.graph) == layer) return record.graph;
  return LayerKey{record.key};
}

Subject NestedGraph::subject(Spot spot) const {
  if (!spot) return {};
  const Item& found = item(spot);
  if (found.layer) return subject(found.layer);
  if (found.node) return found.node;
  return Terminal{{layers_[spot.layer].key}, found.kind, found.values.front()};
}

Selection selection_of(const Subject& subject) {
  if (const auto* node = std::get_if<NodeId>(&subject)) return *node;
  if (const auto* value = std::get_if<ValueId>(&subject)) return *value;
  if (const auto* graph = std::get_if<GraphId>(&subject)) return *graph;
  if (const auto* terminal = std::get_if<Terminal>(&subject)) return terminal->value;
  return {};
}

}  // namespace tare::ui
