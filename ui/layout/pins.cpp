// Gives each net its own point on a box's side, in the order of where the wires come from or go.
#include <algorithm>
#include <cmath>
#include <tuple>

#include "ui/layout/ranked_graph.h"

namespace tare::ui::layout {
namespace {

constexpr double pin_spacing = 14;
/// Pins keep off a box's rounded corners.
constexpr double corner_room = 12;
/// A wire that has to bend is given room for two full curves.
constexpr double bend_room = 28;

struct PinSlot {
  /// The segments that share it, as a range of the side's list.
  size_t begin = 0;
  size_t end = 0;
  /// The x of the wire's other end, relative to the box.
  double toward = 0;
  double offset = 0;
  bool anchored = false;
};

/// Spreads slots between two limits that they may not touch.
void spread_between(std::span<PinSlot> slots, double low, double high) {
  const double step = std::min(pin_spacing, (high - low) / static_cast<double>(slots.size() + 1));
  double limit = low;
  for (PinSlot& slot : slots) limit = slot.offset = std::max(slot.offset, limit + step);
  limit = high;
  for (auto slot = slots.rbegin(); slot != slots.rend(); ++slot) {
    limit = slot->offset = std::min(slot->offset, limit - step);
  }
  if (step < 2) return;
  for (PinSlot& slot : slots) slot.offset = std::round(slot.offset);
}

/// Under the wire's other end if the box reaches there, and else a little to that side.
double wanted_offset(double toward, double width) {
  const double margin = std::min(corner_room, width / 4);
  if (toward >= margin && toward <= width - margin) return toward;
  const double middle = std::floor(width / 2);
  const double reach = std::max(margin, std::min(middle, bend_room));
  return toward < margin ? reach : width - reach;
}

void spread_slots(std::vector<PinSlot>& slots, double width) {
  for (PinSlot& slot : slots) {
    if (slot.anchored) {
      slot.toward = slot.offset;
    } else if (slots.size() > 1 || std::abs(slot.toward - slot.offset) < bend_room) {
      slot.offset = wanted_offset(slot.toward, width);
    }
  }
  std::ranges::sort(slots, {},
                    [](const PinSlot& slot) { return std::pair{slot.toward, slot.begin}; });
  double low = 0;
  auto first = slots.begin();
  for (auto slot = slots.begin(); slot != slots.end(); ++slot) {
    if (!slot->anchored) continue;
    spread_between({first, slot}, low, slot->offset);
    low = slot->offset;
    first = slot + 1;
  }
  spread_between({first, slots.end()}, low, width);
}

void spread_outputs(RankedGraph& graph, uint32_t index, std::vector<PinSlot>& slots) {
  const std::span<const uint32_t> side = graph.below[index];
  const Vertex& vertex = graph.vertices[index];
  for (size_t i = 0; i < side.size(); ++i) {
    const Segment& segment = graph.segments[side[i]];
    if (i == 0 || graph.segments[side[i - 1]].net != segment.net) {
      slots.push_back({.begin = i, .offset = segment.upper_offset});
    }
    slots.back().end = i + 1;
    slots.back().toward += graph.lower_x(segment) - vertex.x;
    slots.back().anchored |= segment.straight || segment.upper_fixed;
  }
  if (slots.size() < 2) return;
  for (PinSlot& slot : slots) {
    slot.toward = std::round(slot.toward / static_cast<double>(slot.end - slot.begin));
  }
  spread_slots(slots, vertex.width);
  for (const PinSlot& slot : slots) {
    for (size_t i = slot.begin; i < slot.end; ++i) {
      graph.segments[side[i]].upper_offset = slot.offset;
    }
  }
}

void spread_inputs(RankedGraph& graph, uint32_t index, std::vector<PinSlot>& slots) {
  const std::span<const uint32_t> side = graph.above[index];
  const Vertex& vertex = graph.vertices[index];
  for (size_t i = 0; i < side.size(); ++i) {
    const Segment& segment = graph.segments[side[i]];
    slots.push_back({i, i + 1, graph.upper_x(segment) - vertex.x, segment.lower_offset,
                     segment.straight || segment.lower_fixed});
  }
  spread_slots(slots, vertex.width);
  for (const PinSlot& slot : slots) graph.segments[side[slot.begin]].lower_offset = slot.offset;
}

}  // namespace

void spread_pins(RankedGraph& graph) {
  std::vector<PinSlot> slots;
  for (const auto spread : {spread_outputs, spread_inputs}) {
    for (uint32_t i = 0; i < graph.vertices.size() && !graph.vertices[i].is_lane; ++i) {
      slots.clear();
      spread(graph, i, slots);
    }
  }
}

}  // namespace tare::ui::layout
