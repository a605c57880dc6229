#include "ui/graph/scene/shown_links.h"

#include <algorithm>
#include <unordered_map>

namespace tare::ui {
namespace {

class LinkFilter {
 public:
  LinkFilter(const NestedGraph& nested_graph, const Folding& folding)
      : nested_graph_(nested_graph), layers_(nested_graph.layers()), folding_(folding) {}

  bool is_folded(LayerId layer, Layer::Kind kind) const {
    return layer && layers_[layer].kind == kind && !folding_[layer.index];
  }

  /// Whether the value goes on from this target to anything but folded badges.
  bool is_wanted(ValueId value, Spot target) const {
    if (target.item == border) return is_wanted_from(value, nested_graph_.spot(target.layer));
    const Item& item = nested_graph_.item(target);
    if (!item.layer) return true;
    if (layers_[item.layer].is_badge()) return folding_[item.layer.index];
    if (item.node && std::ranges::count(nested_graph_.model().node(item.node).inputs, value) > 0) {
      return true;
    }
    return is_wanted_from(value, {item.layer, border});
  }

 private:
  bool is_wanted_from(ValueId value, Spot source) const {
    const std::vector<Link>& links = nested_graph_.layer_graph(source.layer).links;
    for (auto link = std::ranges::lower_bound(links, value, {}, &Link::value);
         link != links.end() && link->value == value; ++link) {
      if (link->source != source.item) continue;
      return std::ranges::any_of(
          link->targets, [&](uint32_t target) { return is_wanted(value, {source.layer, target}); });
    }
    return false;
  }

  const NestedGraph& nested_graph_;
  const Layers& layers_;
  const Folding& folding_;
};

}  // namespace

std::vector<Link> shown_links(const NestedGraph& nested_graph, const Folding& folding,
                              LayerId layer) {
  const LinkFilter filter(nested_graph, folding);
  const LayerGraph& layer_graph = nested_graph.layer_graph(layer);
  std::unordered_map<uint32_t, uint32_t> pair_sources;
  std::vector<Link> shown;
  for (const Link& link : layer_graph.links) {
    const LayerId badge = nested_graph.layers().badge_of(nested_graph.model(), link.value);
    if (filter.is_folded(badge, Layer::Kind::side)) continue;
    Link kept{link.value, link.source};
    for (uint32_t target : link.targets) {
      if (target != border &&
          filter.is_folded(layer_graph.items[target].layer, Layer::Kind::pair)) {
        pair_sources.emplace(target, link.source);
      } else if (filter.is_wanted(link.value, {layer, target})) {
        kept.targets.push_back(target);
      }
    }
    if (!kept.targets.empty()) shown.push_back(std::move(kept));
  }
  for (Link& link : shown) {
    if (const auto pair = pair_sources.find(link.source); pair != pair_sources.end()) {
      link.source = pair->second;
    }
  }
  return shown;
}

}  // namespace tare::ui
