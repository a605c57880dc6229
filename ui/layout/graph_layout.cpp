#include "ui/layout/graph_layout.h"

#include <algorithm>
#include <cmath>

#include "ui/layout/cycles.h"
#include "ui/layout/ranked_graph.h"

namespace tare::ui::layout {
namespace {

template <typename MovePoint, typename MoveRect>
void move_all(Drawing& drawing, MovePoint move_point, MoveRect move_rect) {
  for (Rect& box : drawing.boxes) move_rect(box);
  for (Route& route : drawing.routes) {
    move_rect(route.label);
    for (Strand& strand : route.strands) std::ranges::for_each(strand.points, move_point);
  }
}

void transpose(Drawing& drawing) {
  std::swap(drawing.width, drawing.height);
  move_all(
      drawing, [](Point& point) { std::swap(point.x, point.y); },
      [](Rect& rect) { rect = {rect.y, rect.x, rect.height, rect.width}; });
}

void add_margins(const Problem& problem, Drawing& drawing) {
  const double least_width = std::max(problem.title_width, problem.least_width);
  const double side = std::max(problem.margin, std::ceil((least_width - drawing.width) / 2));
  double left = side;
  for (size_t i = 0; i < problem.nets.size() && problem.direction == Direction::down; ++i) {
    const std::vector<Strand>& strands = drawing.routes[i].strands;
    if (problem.nets[i].source.box != border || strands.empty()) continue;
    left = std::max(left, std::ceil(problem.title_width - strands[0].points[0].x));
  }
  const double width = left + drawing.width + side;
  const double top = problem.margin + problem.title_height;
  const auto shift = [&](auto& shape) {
    shape.x += left;
    shape.y += top;
  };
  move_all(drawing, shift, shift);
  drawing.width = width;
  drawing.height += top + problem.margin;
}

void reach_border(const Problem& problem, Drawing& drawing) {
  const bool down = problem.direction == Direction::down;
  const auto along = down ? &Point::y : &Point::x;
  for (size_t i = 0; i < problem.nets.size(); ++i) {
    const Net& net = problem.nets[i];
    for (Strand& strand : drawing.routes[i].strands) {
      if (strand.parent == Strand::none && net.source.box == border) {
        strand.points.front().*along = 0;
      }
      if (strand.target != Strand::none && net.targets[strand.target].box == border) {
        strand.points.back().*along = down ? drawing.height : drawing.width;
      }
    }
  }
}

}  // namespace

Drawing lay_out(const Problem& problem, const Progress& progress) {
  const bool sideways = problem.direction == Direction::right;
  Problem upright = problem;
  if (sideways) {
    for (Box& box : upright.boxes) std::swap(box.width, box.height);
  }
  const std::vector<Detour> detours = open_cycles(upright);
  RankedGraph graph = rank_boxes(upright, progress);
  order_ranks(graph, progress);
  place_vertices(graph, progress);
  spread_pins(graph);
  Drawing drawing = route_nets(graph, upright, progress);
  close_cycles(detours, drawing);
  if (sideways) transpose(drawing);
  add_margins(problem, drawing);
  reach_border(problem, drawing);
  return drawing;
}

}  // namespace tare::ui::layout
