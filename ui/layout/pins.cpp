// Gives each net its own point on a box's side, in the order of where the wires come from or go.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "ui/layout/ranked_graph.h"

namespace tare::ui::layout {
namespace {

/// Pins keep off a box's rounded corners.
constexpr double corner_room = 12;
/// A wire that has to bend is given room for two full curves.
constexpr double bend_room = 28;

struct SidePin {
  /// The segments that share it, as a range of the side's list.
  size_t begin = 0;
  size_t end = 0;
  /// The x of the wire's other end, relative to the box.
  double toward = 0;
  double offset = 0;
  bool anchored = false;
};

/// Spreads pins between two limits that they may not touch.
void spread_between(std::span<SidePin> pins, double low, double high) {
  const double step = std::min(wire_spacing, (high - low) / static_cast<double>(pins.size() + 1));
  double limit = low;
  for (SidePin& pin : pins) limit = pin.offset = std::max(pin.offset, limit + step);
  limit = high;
  for (auto pin = pins.rbegin(); pin != pins.rend(); ++pin) {
    limit = pin->offset = std::min(pin->offset, limit - step);
  }
  if (step < 2) return;
  for (SidePin& pin : pins) pin.offset = std::round(pin.offset);
}

/// Under the wire's other end if the box reaches there, and else a little to that side.
double wanted_offset(double toward, double width) {
  const double margin = std::min(corner_room, width / 4);
  if (toward >= margin && toward <= width - margin) return toward;
  const double middle = std::floor(width / 2);
  const double reach = std::max(margin, std::min(middle, bend_room));
  return toward < margin ? reach : width - reach;
}

void spread_side(std::vector<SidePin>& pins, double width) {
  for (SidePin& pin : pins) {
    if (pin.anchored) {
      pin.toward = pin.offset;
    } else if (pins.size() > 1 || std::abs(pin.toward - pin.offset) < bend_room) {
      pin.offset = wanted_offset(pin.toward, width);
    }
  }
  std::ranges::sort(pins, {}, [](const SidePin& pin) { return std::pair{pin.toward, pin.begin}; });
  double low = 0;
  auto first = pins.begin();
  for (auto pin = pins.begin(); pin != pins.end(); ++pin) {
    if (!pin->anchored) continue;
    spread_between({first, pin}, low, pin->offset);
    low = pin->offset;
    first = pin + 1;
  }
  spread_between({first, pins.end()}, low, width);
}

void spread_outputs(RankedGraph& graph, uint32_t index, std::vector<SidePin>& pins) {
  const std::span<const uint32_t> side = graph.below[index];
  const Vertex& vertex = graph.vertices[index];
  for (size_t i = 0; i < side.size(); ++i) {
    const Segment& segment = graph.segments[side[i]];
    if (i == 0 || graph.segments[side[i - 1]].net != segment.net) {
      pins.push_back({.begin = i, .offset = segment.upper_offset});
    }
    pins.back().end = i + 1;
    pins.back().toward += graph.lower_x(segment) - vertex.x;
    pins.back().anchored |= segment.straight || segment.upper_fixed;
  }
  if (pins.size() < 2) return;
  for (SidePin& pin : pins) {
    pin.toward = std::round(pin.toward / static_cast<double>(pin.end - pin.begin));
  }
  spread_side(pins, vertex.width);
  for (const SidePin& pin : pins) {
    for (size_t i = pin.begin; i < pin.end; ++i) {
      graph.segments[side[i]].upper_offset = pin.offset;
    }
  }
}

void spread_inputs(RankedGraph& graph, uint32_t index, std::vector<SidePin>& pins) {
  const std::span<const uint32_t> side = graph.above[index];
  const Vertex& vertex = graph.vertices[index];
  for (size_t i = 0; i < side.size(); ++i) {
    const Segment& segment = graph.segments[side[i]];
    pins.push_back({i, i + 1, graph.upper_x(segment) - vertex.x, segment.lower_offset,
                    segment.straight || segment.lower_fixed});
  }
  spread_side(pins, vertex.width);
  for (const SidePin& pin : pins) graph.segments[side[pin.begin]].lower_offset = pin.offset;
}

}  // namespace

void spread_pins(RankedGraph& graph) {
  std::vector<SidePin> pins;
  for (const auto spread : {spread_outputs, spread_inputs}) {
    for (uint32_t i = 0; i < graph.vertices.size() && !graph.vertices[i].is_lane; ++i) {
      pins.clear();
      spread(graph, i, pins);
    }
  }
}

}  // namespace tare::ui::layout
