#include "ui/graph/scene/folding.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <queue>

namespace tare::ui {
namespace {

constexpr size_t most_operators_shown_flat = 24;
constexpr size_t cards_per_screen = 22;
/// A picture of next to nothing, or with the whole model in one card, is worse than one that needs
/// scrolling.
constexpr size_t fewest_cards = 4;
constexpr size_t most_cards = 120;

size_t operator_count(const NestedGraph& nested_graph, LayerId layer) {
  const auto& counts = nested_graph.layer_graph(layer).operators;
  return std::accumulate(counts.begin(), counts.end(), size_t{0});
}

/// The operators, layers and captured values that opening it shows. Branches open with their node.
size_t card_count(const NestedGraph& nested_graph, LayerId layer) {
  const Layers& layers = nested_graph.layers();
  size_t count = 0;
  for (const Item& item : nested_graph.layer_graph(layer).items) {
    if (layers[layer].owner && item.layer) {
      count += card_count(nested_graph, item.layer);
    } else if (item.layer ? !layers[item.layer].is_badge()
                          : item.node || item.kind == Item::Kind::capture) {
      ++count;
    }
  }
  return count;
}

/// Sibling layers such as layers.0 and layers.1, which are opened together or not at all.
struct Family {
  size_t operators = 0;
  std::vector<LayerId> members;

  bool operator<(const Family& other) const {
    return std::pair{operators, other.members[0]} < std::pair{other.operators, members[0]};
  }
};

void add_families(const NestedGraph& nested_graph, LayerId parent,
                  std::priority_queue<Family>& queue) {
  const Layers& layers = nested_graph.layers();
  std::map<std::string, Family> families;
  for (LayerId child : layers[parent].children) {
    const Layer& layer = layers[child];
    if (layer.kind == Layer::Kind::functions || layer.kind == Layer::Kind::preparation) continue;
    if (layer.is_badge() || layer.repeats > 0) continue;
    const bool by_name = layer.kind == Layer::Kind::scope || layer.kind == Layer::Kind::holder;
    std::string stem = by_name ? layer.name : "";
    std::erase_if(stem, [](char c) { return c >= '0' && c <= '9'; });
    families[stem].operators += operator_count(nested_graph, child);
    families[stem].members.push_back(child);
  }
  for (auto& [stem, family] : families) queue.push(std::move(family));
}

/// Badges aside.
bool all_layers_are_open(const Layers& layers, const Folding& folding, LayerId layer) {
  for (LayerId id = layer; id < layers[layer].end; ++id.index) {
    if (!folding[id.index] && !layers[id].badge) return false;
  }
  return true;
}

}  // namespace

Folding uniform_folding(const NestedGraph& nested_graph, bool open) {
  Folding folding(nested_graph.layers().size(), open);
  folding[root_layer.index] = true;
  return folding;
}

Folding first_folding(const NestedGraph& nested_graph) {
  const size_t operators = operator_count(nested_graph, root_layer);
  Folding folding = uniform_folding(nested_graph, false);
  if (operators <= most_operators_shown_flat) {
    for (LayerId id = root_layer; id.index < folding.size(); ++id.index) {
      folding[id.index] = !nested_graph.layers()[id].badge;
    }
    return folding;
  }

  size_t shown = card_count(nested_graph, root_layer);
  std::priority_queue<Family> queue;
  add_families(nested_graph, root_layer, queue);
  while (!queue.empty()) {
    const Family family = queue.top();
    queue.pop();
    // Opening a small layer while the bulk of the model stays folded would mislead.
    if (4 * family.operators < operators) break;
    const bool is_bulk = family.members.size() == 1 && 3 * family.operators > 2 * operators;
    if (shown >= fewest_cards && !is_bulk) continue;
    size_t then = shown;
    for (LayerId layer : family.members) then += card_count(nested_graph, layer);
    then -= family.members.size();
    const bool is_nearly_all = is_bulk && 10 * family.operators > 9 * operators;
    // Branches lie side by side, and so outgrow the view much sooner.
    const Layer& first = nested_graph.layers()[family.members[0]];
    const bool has_branches = first.owner && first.children.size() > 1;
    if (then > (is_nearly_all && !has_branches ? most_cards : cards_per_screen)) continue;
    shown = then;
    for (LayerId layer : family.members) {
      folding[layer.index] = true;
      const Layer& record = nested_graph.layers()[layer];
      for (LayerId opened : record.owner ? record.children : std::vector{layer}) {
        folding[opened.index] = true;
        add_families(nested_graph, opened, queue);
      }
    }
  }
  return folding;
}

Folding carry_folding(const NestedGraph& from, const Folding& folding, const NestedGraph& to) {
  const bool all_open = all_layers_are_open(from.layers(), folding, root_layer);
  Folding carried = uniform_folding(to, false);
  const Layers& layers = to.layers();
  for (uint32_t i = layers.size(); i-- > 1;) {
    const Layer& layer = layers[LayerId{i}];
    if (const LayerId before = from.find({layer.key})) {
      carried[i] = folding[before.index];
      continue;
    }
    if (layer.badge) continue;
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
  if (!open || (items.size() > 1 && !nested_graph.layers()[layer].owner)) return;
  for (const Item& item : items) {
    if (item.layer) set_layer_open(nested_graph, folding, item.layer, true);
  }
}

void set_all_open(const NestedGraph& nested_graph, Folding& folding, LayerId layer, bool open) {
  const Layers& layers = nested_graph.layers();
  const bool with_badges = !open || all_layers_are_open(layers, folding, layer);
  for (LayerId id = layer; id < layers[layer].end; ++id.index) {
    if (with_badges || !layers[id].badge) folding[id.index] = open;
  }
  folding[root_layer.index] = true;
}

void open_down_to(const NestedGraph& nested_graph, Folding& folding, LayerId layer) {
  for (; layer; layer = nested_graph.layers()[layer].parent) folding[layer.index] = true;
}

}  // namespace tare::ui
