// Lays out boxes and the nets between them in ranks, with wires that run along the axes.
//
// Promises, for any input: boxes do not overlap; no wire passes through a box; each net reaches
// each of its targets; wires run with the flow unless they close a cycle; a net has one trunk,
// however many targets it has; a plain chain is straight; equal input gives equal output.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/progress.h"

namespace tare::ui::layout {

struct Point {
  double x = 0;
  double y = 0;

  bool operator==(const Point&) const = default;
};

struct Rect {
  double x = 0;
  double y = 0;
  double width = 0;
  double height = 0;

  double right() const { return x + width; }
  double bottom() const { return y + height; }
  bool operator==(const Rect&) const = default;
};

enum class Direction : uint8_t { down, right };

struct Box {
  double width = 0;
  double height = 0;
  /// The path with the greatest sum of these is the main chain, which is kept straight.
  double importance = 1;
};

/// In place of a box: the drawing's border, where the flow enters or leaves it.
inline constexpr uint32_t border = UINT32_MAX;

struct Pin {
  uint32_t box = border;
  /// Where on the box's side the wire must attach. Without it, the layout chooses.
  std::optional<double> offset;
};

/// One value's way from its source to all its targets. At most one target is the border.
struct Net {
  Pin source;
  std::vector<Pin> targets;
  bool labelled = true;
};

struct Problem {
  std::vector<Box> boxes;
  std::vector<Net> nets;
  Direction direction = Direction::down;
  /// The room around the content. Wires to the border cross it.
  double margin = 0;
  /// More room at the top, for a title at the left. Wires from the border pass to the right of it.
  double title_height = 0;
  double title_width = 0;
  /// A narrower drawing is centred in this width, which its labels may use.
  double least_width = 0;
};

/// A part of a net's tree of wires.
struct Strand {
  static constexpr uint32_t none = UINT32_MAX;

  /// Its ends and corners, in the direction of the data.
  std::vector<Point> points;
  /// The index of the target at which it ends; none where a wire turns back against the flow.
  uint32_t target = none;
  /// It leaves that earlier strand after `fork` of that strand's points. The first has no parent.
  uint32_t parent = none;
  uint32_t fork = 0;

  bool operator==(const Strand&) const = default;
};

struct Route {
  std::vector<Strand> strands;
  /// Room for a label just after the source, free of boxes, other labels and other nets.
  Rect label;

  bool operator==(const Route&) const = default;
};

/// Its top left corner is the origin. Boxes and routes are in the order of the problem's.
struct Drawing {
  double width = 0;
  double height = 0;
  std::vector<Rect> boxes;
  std::vector<Route> routes;

  bool operator==(const Drawing&) const = default;
};

/// Throws Cancelled.
Drawing lay_out(const Problem& problem, const Progress& progress = {});

}  // namespace tare::ui::layout
