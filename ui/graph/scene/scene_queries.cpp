#include "ui/graph/scene/scene_queries.h"

#include <QLineF>
#include <algorithm>
#include <cmath>
#include <queue>

namespace tare::ui {
namespace {

double distance_to(const QRectF& rect, QPointF point) {
  return std::hypot(std::max({rect.left() - point.x(), 0.0, point.x() - rect.right()}),
                    std::max({rect.top() - point.y(), 0.0, point.y() - rect.bottom()}));
}

const Wire* wire_near(const Panel& panel, QPointF point, double tolerance) {
  const Wire* nearest = nullptr;
  for (const Wire& wire : panel.wires) {
    if (distance_to(wire.bounds, point) > tolerance) continue;
    for (const layout::Strand& strand : wire.route.strands) {
      for (size_t i = 1; i < strand.points.size(); ++i) {
        const QRectF span(QPointF(strand.points[i - 1].x, strand.points[i - 1].y),
                          QPointF(strand.points[i].x, strand.points[i].y));
        const double distance = distance_to(span.normalized(), point);
        if (distance > tolerance) continue;
        tolerance = distance;
        nearest = &wire;
      }
    }
  }
  return nearest;
}

Spot card_at(const Scene& scene, QPointF point) {
  Spot found;
  for (const Panel* panel = scene.panel(root_layer); panel;) {
    const QPointF local = point - scene.origin(panel->layer);
    const auto card = std::ranges::find_if(panel->cards, [&](const Card& candidate) {
      return !candidate.is_hidden && candidate.rect.contains(local);
    });
    if (card == panel->cards.end()) break;
    found = {panel->layer, static_cast<uint32_t>(card - panel->cards.begin())};
    panel = card->inner.get();
  }
  return found;
}

class WireTracer {
 public:
  WireTracer(const Scene& scene, Trace& trace) : scene_(scene), trace_(trace) {}

  /// An empty `value` stands for any.
  void leave(Spot from, ValueId value) {
    for (const Wire& wire : scene_.panel(from.layer)->wires) {
      if (wire.source != from.item || (value && !wire.carries(value))) continue;
      trace_.wires[&wire].clear();
      for (uint32_t target : wire.targets) {
        const Panel* inner = open_panel({from.layer, target});
        if (target == border) {
          leave(scene_.nested_graph().spot(from.layer), wire.values[0]);
        } else if (inner && inner->entry(wire.values[0])) {
          leave({inner->layer, border}, wire.values[0]);
        } else {
          trace_.ends.push_back({from.layer, target});
        }
      }
    }
  }

  void arrive(Spot at, ValueId value) {
    for (const Wire& wire : scene_.panel(at.layer)->wires) {
      if (value && !wire.carries(value)) continue;
      if (!std::ranges::binary_search(wire.targets, at.item)) continue;
      trace_.wires.try_emplace(&wire, 1, at.item);
      const Panel* inner = open_panel({at.layer, wire.source});
      if (wire.source == border) {
        // The values of a bundle may come by different wires.
        for (ValueId each : value ? std::vector{value} : wire.values) {
          arrive(scene_.nested_graph().spot(at.layer), each);
        }
      } else if (inner && inner->exit(wire.values[0])) {
        arrive({inner->layer, border}, wire.values[0]);
      } else {
        trace_.ends.push_back({at.layer, wire.source});
      }
    }
  }

 private:
  const Panel* open_panel(Spot spot) const {
    return spot.item == border ? nullptr : scene_.card(spot).inner.get();
  }

  const Scene& scene_;
  Trace& trace_;
};

}  // namespace

Hit hit_test(const Scene& scene, QPointF point, double tolerance) {
  Hit hit{card_at(scene, point)};
  const Panel* around = scene.panel(root_layer);
  if (hit.spot) {
    const Card& card = scene.card(hit.spot);
    const QPointF local = point - scene.origin(hit.spot.layer);
    for (size_t i = 0; i < card.rows.size(); ++i) {
      if (card.row_rect(i).contains(local)) hit.value = card.rows[i].value;
      if (card.rows[i].badge.rect.contains(local)) hit.badge = card.rows[i].badge.layer;
    }
    const bool on_heading = local.y() < card.rect.top() + Card::header_height;
    hit.on_toggle = on_heading && local.x() < card.rect.left() + Card::toggle_width &&
                    scene.nested_graph().item(hit.spot).layer;
    around = on_heading || hit.value || hit.badge ? nullptr : card.inner.get();
  }
  if (!around) return hit;
  hit.wire = wire_near(*around, point - scene.origin(around->layer), tolerance);
  for (const Wire& wire : around->wires) {
    if (!wire.badge.rect.contains(point - scene.origin(around->layer))) continue;
    hit.wire = &wire;
    hit.badge = wire.badge.layer;
  }
  if (hit.wire) hit.value = hit.wire->values.front();
  hit.on_background = hit.spot && !hit.wire;
  return hit;
}

std::vector<Spot> nearest_cards(const Scene& scene, QPointF point, size_t count) {
  using Candidate = std::tuple<double, LayerId, uint32_t>;
  std::priority_queue<Candidate, std::vector<Candidate>, std::greater<>> queue;
  const auto add = [&](const Panel& panel) {
    for (uint32_t i = 0; i < panel.cards.size(); ++i) {
      if (panel.cards[i].is_hidden) continue;
      queue.emplace(distance_to(scene.rect({panel.layer, i}), point), panel.layer, i);
    }
  };
  add(*scene.panel(root_layer));
  std::vector<Spot> found;
  while (!queue.empty() && found.size() < count) {
    const Spot spot{std::get<1>(queue.top()), std::get<2>(queue.top())};
    queue.pop();
    if (const auto& inner = scene.card(spot).inner) {
      add(*inner);
    } else {
      found.push_back(spot);
    }
  }
  return found;
}

LayerId layer_at(const Scene& scene, QPointF point) {
  const Spot spot = card_at(scene, point);
  if (!spot) return root_layer;
  const auto& inner = scene.card(spot).inner;
  return inner ? inner->layer : spot.layer;
}

void trace_wires(const Scene& scene, Spot from, Flow flow, Trace& trace) {
  WireTracer tracer(scene, trace);
  if (flow == Flow::downstream) {
    tracer.leave(from, {});
  } else {
    tracer.arrive(from, {});
  }
}

Spot step_from(const Scene& scene, Spot from, QPoint step) {
  const bool down = scene.options().direction == layout::Direction::down;
  const int with_flow = down ? step.y() : step.x();
  Trace trace;
  if (with_flow != 0) {
    trace_wires(scene, from, with_flow > 0 ? Flow::downstream : Flow::upstream, trace);
  } else {
    const size_t count = scene.panel(from.layer)->cards.size();
    for (uint32_t i = 0; i < count; ++i) trace.ends.push_back({from.layer, i});
  }

  Spot best;
  double least = HUGE_VAL;
  const QPointF start = scene.rect(from).center();
  for (Spot end : trace.ends) {
    if (scene.card(end).is_hidden) continue;
    const QPointF way = scene.rect(end).center() - start;
    const double ahead = QPointF::dotProduct(way, step);
    if (with_flow == 0 && ahead < 1) continue;
    const double cost = std::abs(ahead) + 4 * std::abs(step.x() == 0 ? way.x() : way.y());
    if (cost < least) std::tie(least, best) = std::pair{cost, end};
  }
  return best;
}

}  // namespace tare::ui
