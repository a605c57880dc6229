#include "ui/graph/scene/folding.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>

namespace tare::ui {
namespace {

constexpr size_t most_operators_shown_flat = 120;
constexpr size_t items_per_screen = 22;
/// A picture of next to nothing, or with the whole model in one card, is worse than one that needs
/// scrolling.
constexpr size_t fewest_items = 6;
constexpr size_t most_items = 120;

/// Sibling layers such as layers.0 and layers.1, which are opened together or not at all.
struct Family {
  size_t node_count = 0;
  std::vector<LayerId> members;

  bool operator<(const Family& other) const {
    return std::pair{node_count, other.members[0]} < std::pair{other.node_count, members[0]};
  }
};

void add_families(const Layers& layers, LayerId parent, std::priority_queue<Family>& queue) {
  std::map<std::string, Family> families;
  for (LayerId child : layers[parent].children) {
    const Layer& layer = layers[child];
    if (layer.kind == Layer::Kind::functions || layer.kind == Layer::Kind::preparation) continue;
    const bool by_name = layer.kind == Layer::Kind::scope || layer.kind == Layer::Kind::holder;
    std::string stem = by_name ? layer.name : "";
    std::erase_if(stem, [](char c) { return c >= '0' && c <= '9'; });
    families[stem].node_count += layer.node_count;
    families[stem].members.push_back(child);
  }
  for (auto& [stem, family] : families) queue.push(std::move(family));
}

}  // namespace

Folding uniform_folding(const NestedGraph& nested_graph, bool open) {
  Folding folding(nested_graph.layers().size(), open);
  folding[root_layer.index] = true;
  return folding;
}

Folding first_folding(const NestedGraph& nested_graph) {
  const LayerGraph& root = nested_graph.layer_graph(root_layer);
  const size_t operators = std::accumulate(root.operators.begin(), root.operators.end(), size_t{0});
  if (operators <= most_operators_shown_flat) return uniform_folding(nested_graph, true);

  Folding folding = uniform_folding(nested_graph, false);
  size_t shown = root.items.size();
  const Layers& layers = nested_graph.layers();
  std::priority_queue<Family> queue;
  add_families(layers, root_layer, queue);
  while (!queue.empty()) {
    const Family family = queue.top();
    queue.pop();
    // Opening a small layer while the bulk of the model stays folded would mislead.
    if (shown >= fewest_items && 5 * family.node_count < layers[root_layer].node_count) break;
    size_t then = shown;
    for (LayerId layer : family.members) then += nested_graph.layer_graph(layer).items.size();
    then -= family.members.size();
    const bool is_nearly_all =
        family.members.size() == 1 && 10 * family.node_count > 9 * layers[root_layer].node_count;
    if (then > (shown < fewest_items || is_nearly_all ? most_items : items_per_screen)) continue;
    shown = then;
    for (LayerId layer : family.members) {
      folding[layer.index] = true;
      add_families(layers, layer, queue);
    }
  }
  return folding;
}

Folding carry_folding(const NestedGraph& from, const Folding& folding, const NestedGraph& to) {
  const bool all_open = std::find(folding.begin(), folding.end(), false) == folding.end();
  Folding carried = uniform_folding(to, all_open);
  const Layers& layers = to.layers();
  for (uint32_t i = layers.size(); i-- > 1;) {
    const Layer& layer = layers[LayerId{i}];
    if (const LayerId before = from.find({layer.key})) {
      carried[i] = folding[before.index];
      continue;
    }
    // A layer that is new, as after an undo, is open if what it holds was to be seen.
    const LayerId home = layer.nodes.empty() ? LayerId{} : from.layers().of(layer.nodes.front());
    carried[i] = all_open || (home && folding[home.index]) ||
                 std::ranges::any_of(layer.children, [&](LayerId id) { return carried[id.index]; });
  }
  return carried;
}

void set_layer_open(const NestedGraph& nested_graph, Folding& folding, LayerId layer, bool open) {
  if (layer == root_layer) return;
  folding[layer.index] = open;
  const std::vector<Item>& items = nested_graph.layer_graph(layer).items;
  if (open && items.size() == 1 && items[0].layer) {
    set_layer_open(nested_graph, folding, items[0].layer, true);
  }
}

void open_down_to(const NestedGraph& nested_graph, Folding& folding, LayerId layer) {
  for (; layer; layer = nested_graph.layers()[layer].parent) folding[layer.index] = true;
}

}  // namespace tare::ui
