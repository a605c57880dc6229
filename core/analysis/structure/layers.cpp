#include "core/analysis/structure/layers.h"

#include "core/analysis/structure/layer_drafts.h"
#include "core/ir/queries.h"

namespace tare {

bool is_weight_node(const Model& model, NodeId node) {
  const Node& record = model.node(node);
  return record.is("Constant") && record.inputs.empty() && record.outputs.size() == 1 &&
         record.outputs.front() && is_weight(model, record.outputs.front());
}

Layers::Layers(const Model& model, const Progress& progress, LayerDetail grouping)
    : plumbing_(model, progress),
      of_node_(model.node_limit()),
      of_graph_(model.graph_limit()),
      of_weight_(model.value_limit()) {
  LayerDraft root = draft_layers(model, plumbing_, grouping, progress);
  add(root, {});
  progress.check();
  place_weights(model);
  add_up();
}

void Layers::add(LayerDraft& draft, LayerId parent) {
  const LayerId id{size()};
  Layer& layer = layers_.emplace_back(std::move(draft.layer));
  layer.parent = parent;
  if (parent) {
    layer.depth = layers_[parent.index].depth + 1;
    layers_[parent.index].children.push_back(id);
    layer.badge = layer.is_badge() ? id : layers_[parent.index].badge;
  }
  if (layer.kind == Layer::Kind::model || layer.kind == Layer::Kind::graph ||
      layer.kind == Layer::Kind::function) {
    of_graph_[layer.graph.index] = id;
  }
  if (layer.owner) layer.nodes.push_back(layer.owner);
  for (const LayerDraft::Member& member : draft.members) {
    if (member.node) layer.nodes.push_back(member.node);
    if (!member.module.empty()) modules_.emplace(member.node, member.module);
  }
  for (NodeId node : layer.nodes) of_node_[node.index] = id;
  for (const bool badges : {false, true}) {
    for (const LayerDraft::Member& member : draft.members) {
      if (member.layer && member.layer->layer.is_badge() == badges) add(*member.layer, id);
    }
  }
  layers_[id.index].end = LayerId{size()};
}

/// For each operator its layer, but for side plumbing the innermost one with all that it serves.
std::vector<LayerId> Layers::served_layers(const Model& model) const {
  std::vector<LayerId> served = of_node_;
  const std::vector<GraphId> graphs = model.graphs();
  for (auto graph = graphs.rbegin(); graph != graphs.rend(); ++graph) {
    if (plumbing_.bundles(*graph).empty()) continue;
    const std::vector<NodeId> nodes = model.nodes(*graph);
    for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
      if (plumbing_.role(*node) != Plumbing::Role::side) continue;
      LayerId layer;
      for (ValueId output : model.node(*node).outputs) {
        if (!output) continue;
        for (const Use& use : model.value(output).uses)
          layer = common(layer, served[use.node.index]);
      }
      served[node->index] = layer;
    }
  }
  return served;
}

void Layers::place_weights(const Model& model) {
  const std::vector<LayerId> served = served_layers(model);
  for (ValueId weight : weights(model)) {
    const Value& value = model.value(weight);
    // A malformed Constant was placed as an operator.
    LayerId home = of(value.producer);
    if (!home) {
      for (const Use& use : value.uses) home = common(home, served[use.node.index]);
      if (!home || value.is_output()) home = of(value.graph);
      if (value.producer) {
        of_node_[value.producer.index] = home;
        layers_[home.index].nodes.push_back(value.producer);
      }
    }
    of_weight_[weight.index] = home;
    layers_[home.index].weights.push_back(weight);
    layers_[home.index].weight_bytes += weight_bytes(model, weight);
  }
}

void Layers::add_up() {
  for (auto layer = layers_.rbegin(); layer != layers_.rend(); ++layer) {
    layer->node_count += layer->nodes.size();
    if (!layer->parent) continue;
    layers_[layer->parent.index].node_count += layer->node_count;
    layers_[layer->parent.index].weight_bytes += layer->weight_bytes;
  }
}

LayerId Layers::badge_of(const Model& model, ValueId value) const {
  if (!value || !plumbing_.is_bundled(model.value(value).producer)) return {};
  return (*this)[of(model.value(value).producer)].badge;
}

std::string Layers::module_name(NodeId node) const {
  const auto found = modules_.find(node);
  return found == modules_.end() ? std::string() : found->second;
}

LayerId Layers::common(LayerId left, LayerId right) const {
  if (!left || !right) return left ? left : right;
  while (!encloses(left, right)) left = (*this)[left].parent;
  return left;
}

std::string Layers::path(LayerId layer) const {
  std::string text;
  for (LayerId step = layer; step != root_layer; step = (*this)[step].parent) {
    const Layer::Kind kind = (*this)[step].kind;
    const bool is_made_up =
        kind == Layer::Kind::run || kind == Layer::Kind::stack || kind == Layer::Kind::block;
    if (step != layer && is_made_up) continue;
    text.insert(0, (*this)[step].name + (step == layer ? "" : "/"));
  }
  return text;
}

}  // namespace tare
