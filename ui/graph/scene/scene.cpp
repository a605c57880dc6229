#include "ui/graph/scene/scene.h"

#include <algorithm>
#include <map>

#include "core/base/parallel.h"
#include "ui/graph/scene/shown_links.h"

namespace tare::ui {
namespace {

constexpr double page_margin = 20;
constexpr double frame_margin = 14;
/// Room for the labels of a plain chain.
constexpr double narrowest_page = 560;
constexpr double narrowest_frame = 250;
constexpr double room_per_pin = 18;
constexpr double widest_for_pins = 480;

std::optional<double> port_offset(const std::vector<Panel::Port>& ports, ValueId value) {
  const auto port = std::ranges::lower_bound(ports, value, {}, &Panel::Port::value);
  return port != ports.end() && port->value == value ? std::optional(port->offset) : std::nullopt;
}

/// The main chain should follow the data, not the arithmetic on its shape.
double importance(OpCategory category) {
  switch (category) {
    case OpCategory::shape:
    case OpCategory::tensor:
    case OpCategory::transform:
      return 0;
    case OpCategory::other:
      return 1;
    default:
      return 3;
  }
}

double importance(const NestedGraph& nested_graph, const Item& item, const Card& card) {
  if (!item.layer) return item.node ? importance(card.category) : 0;
  double sum = 0;
  for (size_t i = 0; i < op_category_count; ++i) {
    sum +=
        nested_graph.layer_graph(item.layer).operators[i] * importance(static_cast<OpCategory>(i));
  }
  return sum;
}

layout::Net net_of(const Link& link, const std::vector<Card>& cards) {
  const auto inner = [&](uint32_t card) {
    return card == border ? nullptr : cards[card].inner.get();
  };
  layout::Net net{{link.source}};
  if (const Panel* panel = inner(link.source)) net.source.offset = panel->exit(link.value);
  // A value that comes out of an open layer has its label in there.
  net.labelled = !net.source.offset;
  for (uint32_t target : link.targets) {
    const Panel* panel = inner(target);
    net.targets.push_back({target, panel ? panel->entry(link.value) : std::nullopt});
  }
  return net;
}

/// The pins of a net, and for one from the border, the stack that its value comes from.
using BundleKey = std::vector<std::pair<uint32_t, double>>;

/// Links with the same key are drawn as one wire. Empty for a link that is drawn alone.
BundleKey bundle_key(const NestedGraph& nested_graph, const LayerGraph& layer_graph,
                     const Link& link, const layout::Net& net) {
  if (net.source.offset || link.targets.back() == border) return {};
  const auto is_group = [&](uint32_t item) {
    return layer_graph.items[item].layer || layer_graph.items[item].values.size() > 1;
  };
  BundleKey key;
  if (link.source == border) {
    const Spot origin = nested_graph.spot(link.value);
    if (nested_graph.item(origin).values.size() < 2) return {};
    key.emplace_back(origin.layer.index, origin.item);
  }
  if (!std::ranges::all_of(link.targets, is_group) &&
      (link.source == border || !is_group(link.source))) {
    return {};
  }
  key.emplace_back(link.source, -2);
  for (const layout::Pin& pin : net.targets) key.emplace_back(pin.box, pin.offset.value_or(-1));
  return key;
}

void add_wires(const NestedGraph& nested_graph, const Folding& folding, Panel& panel,
               layout::Problem& problem) {
  const LayerGraph& layer_graph = nested_graph.layer_graph(panel.layer);
  std::map<BundleKey, size_t> bundles;
  panel.wires.reserve(layer_graph.links.size());
  for (const Link& link : shown_links(nested_graph, folding, panel.layer)) {
    layout::Net net = net_of(link, panel.cards);
    for (layout::Pin& pin : net.targets) {
      if (pin.box == border || pin.offset || !panel.cards[pin.box].inner) continue;
      // A condition leads to the small node on the corner of the frame.
      const NodeId owner = layer_graph.items[pin.box].node;
      if (owner && nested_graph.model().node(owner).input(0) == link.value)
        pin.offset = Card::toggle_width - 4;
    }
    if (BundleKey key = bundle_key(nested_graph, layer_graph, link, net); !key.empty()) {
      const auto [bundle, added] = bundles.try_emplace(std::move(key), panel.wires.size());
      if (!added) {
        panel.wires[bundle->second].values.push_back(link.value);
        continue;
      }
    }
    panel.wires.push_back({{link.value}, link.source, link.targets});
    problem.nets.push_back(std::move(net));
  }
}

/// A card with many wires grows, so that they can be told apart.
void widen_for_pins(Panel& panel, layout::Problem& problem) {
  std::vector<std::array<double, 2>> pins(panel.cards.size());
  for (const Wire& wire : panel.wires) {
    if (wire.source != border) ++pins[wire.source][0];
    for (uint32_t target : wire.targets) {
      if (target != border) ++pins[target][1];
    }
  }
  for (size_t i = 0; i < pins.size(); ++i) {
    if (panel.cards[i].inner) continue;
    double& width = problem.boxes[i].width;
    width = std::max(width, std::min(widest_for_pins, room_per_pin * std::ranges::max(pins[i])));
    panel.cards[i].rect.setWidth(width);
  }
}

/// Until here, boxes have the indices of their cards.
void drop_hidden_boxes(const Panel& panel, layout::Problem& problem) {
  std::vector<uint32_t> moved(panel.cards.size());
  uint32_t kept = 0;
  for (size_t i = 0; i < moved.size(); ++i) {
    moved[i] = kept;
    if (!panel.cards[i].is_hidden) problem.boxes[kept++] = problem.boxes[i];
  }
  problem.boxes.resize(kept);
  const auto move = [&](layout::Pin& pin) {
    if (pin.box != border) pin.box = moved[pin.box];
  };
  for (layout::Net& net : problem.nets) {
    move(net.source);
    std::ranges::for_each(net.targets, move);
  }
}

/// At the end of its row, or on its wire where the label starts.
void place_badges(const NestedGraph& nested_graph, const Folding& folding,
                  layout::Direction direction, Panel& panel) {
  const auto settle = [&](const Badge& badge) {
    const Spot spot = nested_graph.spot(badge.layer);
    if (spot.layer == panel.layer && panel.cards[spot.item].rect.isNull()) {
      panel.cards[spot.item].rect = badge.rect;
    }
  };
  for (Card& card : panel.cards) {
    for (size_t i = 0; i < card.rows.size(); ++i) {
      Badge& badge = card.rows[i].badge;
      if (!badge) continue;
      badge.rect.moveTopRight(card.row_rect(i).topRight() + QPointF(-5, 2));
      settle(badge);
    }
  }
  for (Wire& wire : panel.wires) {
    if (wire.values.size() > 1 || wire.source == border) continue;
    const auto& inner = panel.cards[wire.source].inner;
    if (inner && inner->exit(wire.values[0])) continue;
    wire.badge = make_badge(nested_graph, folding, wire.values[0]);
    if (!wire.badge) continue;
    const layout::Point start = wire.route.strands[0].points[0];
    const layout::Rect& label = wire.route.label;
    QRectF& rect = wire.badge.rect;
    rect.moveCenter(
        direction == layout::Direction::down
            ? QPointF(start.x, (label.width > 0 ? label.y : start.y + 5) + rect.height() / 2)
            : QPointF(start.x + 5 + rect.width() / 2, start.y));
    wire.bounds |= rect;
    settle(wire.badge);
  }
  // One whose row or wire is not drawn here is where its host is.
  for (uint32_t i = 0; i < panel.cards.size(); ++i) {
    if (!panel.cards[i].rect.isNull()) continue;
    const Layer& layer = nested_graph.layers()[nested_graph.item({panel.layer, i}).layer];
    const Spot host = nested_graph.spot(layer.host);
    panel.cards[i].rect =
        host.layer == panel.layer ? panel.cards[host.item].rect : QRectF({}, panel.size);
  }
}

/// A badge's wires reach into other layers, so no panel is sure to stay as it is.
bool has_same_badges(const Layers& layers, const Folding& left, const Folding& right) {
  for (LayerId id = root_layer; id.index < layers.size(); ++id.index) {
    if (layers[id].is_badge() && left[id.index] != right[id.index]) return false;
  }
  return true;
}

QRectF route_bounds(const layout::Route& route) {
  layout::Point low = route.strands.front().points.front();
  layout::Point high = low;
  for (const layout::Strand& strand : route.strands) {
    for (const layout::Point& point : strand.points) {
      low = {std::min(low.x, point.x), std::min(low.y, point.y)};
      high = {std::max(high.x, point.x), std::max(high.y, point.y)};
    }
  }
  const layout::Rect& label = route.label;
  return QRectF(QPointF(low.x - 6, low.y - 6), QPointF(high.x + 6, high.y + 6))
      .united(label.width > 0 ? QRectF(label.x, label.y, label.width, label.height) : QRectF());
}

void adopt_drawing(layout::Drawing drawing, layout::Direction direction, Panel& panel) {
  const auto across = direction == layout::Direction::down ? &layout::Point::x : &layout::Point::y;
  panel.size = {drawing.width, drawing.height};
  auto box = drawing.boxes.begin();
  for (Card& card : panel.cards) {
    if (card.is_hidden) continue;
    card.rect.moveTo(box->x, box->y);
    ++box;
  }
  for (size_t i = 0; i < panel.wires.size(); ++i) {
    Wire& wire = panel.wires[i];
    wire.route = std::move(drawing.routes[i]);
    wire.bounds = route_bounds(wire.route);
    for (size_t k = 0; wire.source == border && k < wire.values.size(); ++k) {
      panel.entries.push_back({wire.values[k], wire.route.strands[0].points.front().*across});
    }
    for (const layout::Strand& strand : wire.route.strands) {
      if (strand.target == layout::Strand::none || wire.targets[strand.target] != border) continue;
      panel.exits.push_back({wire.values[0], strand.points.back().*across});
    }
  }
  std::ranges::sort(panel.entries, {}, &Panel::Port::value);
}

}  // namespace

bool Wire::carries(ValueId value) const {
  return std::ranges::binary_search(values, value);
}

std::optional<double> Panel::entry(ValueId value) const {
  return port_offset(entries, value);
}

std::optional<double> Panel::exit(ValueId value) const {
  return port_offset(exits, value);
}

Scene::Scene(NestedGraphPtr nested_graph, Folding folding, const SceneOptions& options,
             const Scene* previous, Progress& progress)
    : nested_graph_(std::move(nested_graph)),
      folding_(std::move(folding)),
      options_(options),
      panels_(folding_.size()),
      origins_(folding_.size()) {
  const Layers& layers = nested_graph_->layers();
  std::vector<std::vector<LayerId>> by_depth;
  for (LayerId id = root_layer; id.index < layers.size();) {
    if (folding_[id.index]) {
      by_depth.resize(std::max<size_t>(by_depth.size(), layers[id].depth + 1));
      by_depth[layers[id].depth].push_back(id);
    }
    id = folding_[id.index] ? LayerId{id.index + 1} : layers[id].end;
  }

  const bool comparable = previous && previous->nested_graph_ == nested_graph_ &&
                          previous->options_ == options &&
                          has_same_badges(layers, folding_, previous->folding_);
  for (auto level = by_depth.rbegin(); level != by_depth.rend(); ++level) {
    parallel_for(level->size(), [&](size_t i) {
      progress.check();
      const LayerId id = (*level)[i];
      panels_[id.index] = comparable && can_share(id, *previous) ? previous->panels_[id.index]
                                                                 : lay_out_panel(id, progress);
    });
  }
  for (uint32_t i = 1; i < layers.size(); ++i) {
    if (panels_[i]) origins_[i] = rect(nested_graph_->spot(LayerId{i})).topLeft();
  }
}

bool Scene::can_share(LayerId layer, const Scene& previous) const {
  return previous.panel(layer) &&
         std::ranges::all_of(nested_graph_->layers()[layer].children,
                             [&](LayerId child) { return panel(child) == previous.panel(child); });
}

std::shared_ptr<const Panel> Scene::lay_out_panel(LayerId layer, const Progress& progress) const {
  const LayerGraph& layer_graph = nested_graph_->layer_graph(layer);
  auto result = std::make_shared<Panel>();
  result->layer = layer;
  layout::Problem problem{.direction = options_.direction, .margin = page_margin};
  problem.least_width = layer == root_layer ? narrowest_page : narrowest_frame;
  if (layer != root_layer) {
    const QRectF heading =
        make_card(*nested_graph_, nested_graph_->item(nested_graph_->spot(layer)), folding_,
                  options_)
            .rect;
    problem.margin = frame_margin;
    problem.title_height = heading.height() - (nested_graph_->layers()[layer].owner ? 0 : 8);
    problem.title_width = heading.width();
  }

  result->cards.reserve(layer_graph.items.size());
  for (const Item& item : layer_graph.items) {
    progress.check();
    const bool open = item.layer && panel(item.layer);
    Card& card = result->cards.emplace_back(make_card(*nested_graph_, item, folding_, options_));
    if (open) {
      card.inner = panels_[item.layer.index];
      card.rect.setSize(card.inner->size);
    }
    problem.boxes.push_back(
        {card.rect.width(), card.rect.height(), importance(*nested_graph_, item, card)});
  }
  add_wires(*nested_graph_, folding_, *result, problem);
  if (options_.direction == layout::Direction::down) widen_for_pins(*result, problem);
  drop_hidden_boxes(*result, problem);
  adopt_drawing(layout::lay_out(problem, progress), options_.direction, *result);
  place_badges(*nested_graph_, folding_, options_.direction, *result);
  return result;
}

Spot Scene::shown(Spot spot) const {
  while (spot && !panel(spot.layer)) spot = nested_graph_->spot(spot.layer);
  return spot;
}

}  // namespace tare::ui
