#include "ui/graph/scene/nested_graph_builder.h"

#include <algorithm>
#include <map>

namespace tare::ui {
namespace {

/// Inputs or outputs such as past.0.key, past.1.key, past.2.key are drawn where they are used.
constexpr size_t shortest_series = 3;
constexpr size_t smallest_stack = 5;

std::vector<bool> in_series(const Model& model, const std::vector<ValueInfo>& terminals) {
  std::vector<std::string> stems;
  std::unordered_map<std::string, size_t> counts;
  for (const ValueInfo& terminal : terminals) {
    std::string stem = terminal.value ? model.value(terminal.value).name : "";
    std::erase_if(stem, [](char c) { return c >= '0' && c <= '9'; });
    ++counts[stems.emplace_back(std::move(stem))];
  }
  std::vector<bool> result;
  result.reserve(stems.size());
  for (const std::string& stem : stems) {
    result.push_back(terminals.size() >= smallest_stack && counts[stem] >= shortest_series);
  }
  return result;
}

void sort_distinct(std::vector<uint32_t>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

}  // namespace

NestedGraphBuilder::NestedGraphBuilder(NestedGraph& nested_graph, const Progress& progress)
    : nested_graph_(nested_graph),
      progress_(progress),
      model_(nested_graph.model()),
      layers_(nested_graph.layers()),
      current_(layers_.size()) {}

void NestedGraphBuilder::build() {
  const std::vector<GraphId> graphs = model_.graphs();
  for (GraphId graph : graphs) add_operators(graph);
  for (uint32_t i = 0; i < layers_.size(); ++i) add_layer_item(LayerId{i});
  for (GraphId graph : graphs) add_terminals(graph);
  add_loose_weights();

  for (uint32_t i = 0; i < model_.value_limit(); ++i) {
    progress_.check();
    if (const Spot source = nested_graph_.value_spot(ValueId{i})) wire(ValueId{i}, source);
  }
  for (uint32_t i = 0; i < layers_.size(); ++i) stack_terminals(LayerId{i});
  add_up();
}

Spot NestedGraphBuilder::add_item(LayerId layer, Item item) {
  std::vector<Item>& items = nested_graph_.layer_graphs_[layer.index].items;
  items.push_back(std::move(item));
  return {layer, static_cast<uint32_t>(items.size() - 1)};
}

void NestedGraphBuilder::add_layer_item(LayerId layer) {
  for (; layer != root_layer && nested_graph_.item_of_layer_[layer.index] == border;
       layer = layers_[layer].parent) {
    nested_graph_.item_of_layer_[layer.index] =
        add_item(layers_[layer].parent, {Item::Kind::layer, layers_[layer].owner, layer}).item;
  }
}

/// Items are in running order, which tells the layout which wire of a cycle goes back.
void NestedGraphBuilder::add_operators(GraphId graph) {
  const std::vector<NodeId> nodes = model_.nodes(graph);
  // Plumbing comes second, since it often runs long before the layer that it is in.
  for (const bool bundled : {false, true}) {
    for (NodeId node : nodes) {
      progress_.check();
      if (layers_.plumbing().is_bundled(node) != bundled || is_weight_node(model_, node)) continue;
      const LayerId layer = layers_.of(node);
      add_layer_item(layer);
      if (!bundled) {
        const OpCategory category = op_category(model_.node(node));
        ++nested_graph_.layer_graphs_[layer.index].operators[static_cast<size_t>(category)];
      }
      if (layers_[layer].owner == node) continue;
      nested_graph_.item_of_node_[node.index] = add_item(layer, {Item::Kind::node, node}).item;
    }
  }
}

LayerId NestedGraphBuilder::terminal_home(GraphId graph, LayerId wanted) const {
  const LayerId top = layers_.of(graph);
  if (!wanted || !layers_.encloses(top, wanted)) return top;
  while (layers_[wanted].graph != graph || layers_[wanted].owner || layers_[wanted].badge)
    wanted = layers_[wanted].parent;
  return wanted;
}

void NestedGraphBuilder::add_terminals(GraphId graph) {
  const std::vector<ValueInfo>& inputs = *model_.graph(graph).inputs;
  std::vector<bool> sinks = in_series(model_, inputs);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const ValueId value = inputs[i].value;
    if (!value || layers_.of_weight(value)) continue;
    LayerId home;
    if (sinks[i]) {
      for (const Use& use : model_.value(value).uses) {
        if (layers_.plumbing().role(use.node) == Plumbing::Role::side) continue;
        home = layers_.common(home, layers_.of(use.node));
      }
    }
    home = terminal_home(graph, home);
    nested_graph_.sources_[value] = add_item(home, {.kind = Item::Kind::input, .values = {value}});
    ++nested_graph_.layer_graphs_[home.index].inputs;
  }

  const std::vector<ValueInfo>& outputs = *model_.graph(graph).outputs;
  sinks = in_series(model_, outputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    const ValueId value = outputs[i].value;
    if (!value) continue;
    const LayerId home =
        terminal_home(graph, sinks[i] ? layers_.of(model_.value(value).producer) : LayerId{});
    outputs_.emplace(value, add_item(home, {.kind = Item::Kind::output, .values = {value}}));
    ++nested_graph_.layer_graphs_[home.index].outputs;
  }
}

void NestedGraphBuilder::add_loose_weights() {
  for (uint32_t i = 0; i < layers_.size(); ++i) {
    for (ValueId weight : layers_[LayerId{i}].weights) {
      const Value& value = model_.value(weight);
      if (!value.uses.empty() && !value.is_output()) continue;
      nested_graph_.sources_[weight] =
          add_item(LayerId{i}, {.kind = Item::Kind::weight, .values = {weight}});
    }
  }
}

void NestedGraphBuilder::wire(ValueId id, Spot source) {
  const Value& value = model_.value(id);
  // The outermost item that is known to give the value out.
  Spot giver = source;
  const auto connect = [&](Spot reader) {
    while (current_[reader.layer.index].value != id &&
           !layers_.encloses(reader.layer, source.layer)) {
      reader = enter(id, reader);
    }
    while (current_[reader.layer.index].value != id) {
      if (current_[giver.layer.index].value == id) {
        add_target(giver.layer, border);
        giver = nested_graph_.spot(giver.layer);
      }
      start_link(id, giver.layer, giver.item);
    }
    add_target(reader.layer, reader.item);
  };
  if (!layers_.of_weight(id)) {
    for (const Use& use : value.uses) connect(nested_graph_.node_spot(use.node));
  }
  if (!value.is_output()) return;
  const auto [first, last] = outputs_.equal_range(id);
  for (auto output = first; output != last; ++output) connect(output->second);
}

void NestedGraphBuilder::start_link(ValueId value, LayerId layer, uint32_t source) {
  std::vector<Link>& links = nested_graph_.layer_graphs_[layer.index].links;
  current_[layer.index] = {value, links.size()};
  links.push_back({value, source});
}

void NestedGraphBuilder::add_target(LayerId layer, uint32_t item) {
  nested_graph_.layer_graphs_[layer.index].links[current_[layer.index].link].targets.push_back(
      item);
}

/// Brings the value into the reader's layer, which then is a reader itself.
Spot NestedGraphBuilder::enter(ValueId value, Spot reader) {
  start_link(value, reader.layer, border);
  // What a side badge makes is a row in its reader, as a weight is.
  const bool is_row = layers_.plumbing().role(model_.value(value).producer) == Plumbing::Role::side;
  if (layers_[reader.layer].kind == Layer::Kind::graph && !is_row) {
    const Spot capture = add_item(reader.layer, {.kind = Item::Kind::capture, .values = {value}});
    add_target(reader.layer, capture.item);
    start_link(value, reader.layer, capture.item);
  }
  add_target(reader.layer, reader.item);
  return nested_graph_.spot(reader.layer);
}

/// Terminals come last among the items, so no other item's index changes.
void NestedGraphBuilder::stack_terminals(LayerId layer) {
  progress_.check();
  LayerGraph& layer_graph = nested_graph_.layer_graphs_[layer.index];
  for (Link& link : layer_graph.links) sort_distinct(link.targets);
  const size_t count = layer_graph.items.size();
  if (count < smallest_stack || layer_graph.items[count - smallest_stack].values.empty()) return;

  std::vector<std::vector<uint32_t>> neighbours(count);
  for (const Link& link : layer_graph.links) {
    if (link.source != border) neighbours[link.source] = link.targets;
    for (uint32_t target : link.targets) {
      if (target != border && layer_graph.items[target].kind == Item::Kind::output) {
        neighbours[target] = {link.source};
      }
    }
  }
  std::map<std::pair<Item::Kind, std::vector<uint32_t>>, std::vector<uint32_t>> alike;
  for (uint32_t i = 0; i < count; ++i) {
    if (!layer_graph.items[i].values.empty())
      alike[{layer_graph.items[i].kind, neighbours[i]}].push_back(i);
  }

  std::vector<Item> items;
  std::vector<uint32_t> moved(count);
  for (uint32_t i = 0; i < count; ++i) {
    Item& item = layer_graph.items[i];
    const auto group = item.values.empty() ? alike.end() : alike.find({item.kind, neighbours[i]});
    const bool joins =
        group != alike.end() && group->second.size() >= smallest_stack && group->second[0] != i;
    moved[i] = joins ? moved[group->second[0]] : static_cast<uint32_t>(items.size());
    if (item.kind == Item::Kind::input || item.kind == Item::Kind::weight) {
      nested_graph_.sources_[item.values.front()].item = moved[i];
    }
    if (joins) {
      items[moved[i]].values.push_back(item.values.front());
    } else {
      items.push_back(std::move(item));
    }
  }
  layer_graph.items = std::move(items);
  for (Link& link : layer_graph.links) {
    if (link.source != border) link.source = moved[link.source];
    for (uint32_t& target : link.targets) target = target == border ? border : moved[target];
    sort_distinct(link.targets);
  }
}

void NestedGraphBuilder::add_up() {
  for (uint32_t i = layers_.size(); i-- > 1;) {
    const Layer& layer = layers_[LayerId{i}];
    const LayerGraph& inner = nested_graph_.layer_graphs_[i];
    LayerGraph& outer = nested_graph_.layer_graphs_[layer.parent.index];
    for (size_t k = 0; k < op_category_count; ++k) outer.operators[k] += inner.operators[k];
    if (layer.graph != layers_[layer.parent].graph) continue;
    outer.inputs += inner.inputs;
    outer.outputs += inner.outputs;
  }
}

}  // namespace tare::ui
