#include "ui/panels/size/graph_link.h"

#include "core/ir/queries.h"
#include "ui/graph/graph_page.h"
#include "ui/graph/graph_session.h"

namespace tare::ui {
namespace {

Subject part_subject(const Layers& layers, const ModelPart& part) {
  if (part.value) return part.value;
  if (part.node) return part.node;
  if (!part.layer) return {};
  const Layer& layer = layers[part.layer];
  if (layer.owner) return layer.owner;
  if (layers.of(layer.graph) == part.layer) return layer.graph;
  // The picture has its own runs, or blocks in their place.
  if (layer.kind == Layer::Kind::run) {
    return layer.nodes.empty() ? part_subject(layers, {layer.children.front()})
                               : layer.nodes.front();
  }
  return LayerKey{layer.key};
}

ModelPart node_part(const Ledger& ledger, NodeId id) {
  const Model& model = *ledger.model;
  ModelPart part{ledger.layers.of(id), id};
  if (!part.layer || ledger.layers[part.layer].owner == id) return part;
  uint64_t most = 0;
  for (const ValueId input : model.node(id).inputs) {
    if (!input || weight_bytes(model, input) <= most) continue;
    most = weight_bytes(model, input);
    part.value = input;
  }
  return part;
}

ModelPart value_part(const Ledger& ledger, ValueId id) {
  if (!ledger.model->contains(id)) return {};
  const LayerId layer = ledger.layers.of_weight(id);
  return {layer ? layer : ledger.layers.of(ledger.model->value(id).producer), {}, id};
}

}  // namespace

void select_part(GraphPage& graph, const Ledger& ledger, const ModelPart& part) {
  graph.session().select(part_subject(ledger.layers, part));
}

void reveal_part(GraphPage& graph, const Ledger& ledger, const ModelPart& part) {
  emit graph.raise_requested();
  graph.session().reveal(part_subject(ledger.layers, part));
}

ModelPart selected_part(const GraphPage& graph, const Ledger& ledger) {
  const Subject& subject = graph.session().selected();
  if (const auto* node = std::get_if<NodeId>(&subject)) return node_part(ledger, *node);
  if (const auto* value = std::get_if<ValueId>(&subject)) return value_part(ledger, *value);
  if (const auto* inner = std::get_if<GraphId>(&subject)) return {ledger.layers.of(*inner)};
  const auto* key = std::get_if<LayerKey>(&subject);
  for (LayerId id = root_layer; key && id.index < ledger.layers.size(); ++id.index) {
    if (ledger.layers[id].key == key->key) return {id};
  }
  return {};
}

}  // namespace tare::ui
