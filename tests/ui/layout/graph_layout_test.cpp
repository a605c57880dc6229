#include "ui/layout/graph_layout.h"

#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include <gtest/gtest.h>

#include "core/base/error.h"

namespace tare::ui::layout {
namespace {

constexpr Box plain_box{100, 30};

Net wire(uint32_t source, std::initializer_list<uint32_t> targets) {
  Net net{{source}};
  for (uint32_t target : targets) net.targets.push_back({target});
  return net;
}

/// Mostly short wires, with some long ones, ports, fixed pins and, if asked for, cycles.
Problem random_problem(unsigned seed, bool cycles) {
  std::mt19937 random(seed);
  const auto below = [&](size_t limit) { return static_cast<uint32_t>(random() % limit); };
  Problem problem{.direction = seed % 3 == 0 ? Direction::right : Direction::down,
                  .margin = 16,
                  .title_height = 24.0 * below(2),
                  .title_width = 1.0 * below(400)};
  const uint32_t count = 1 + below(40);
  for (uint32_t i = 0; i < count; ++i) {
    const bool large = below(8) == 0;
    problem.boxes.push_back({large ? 400.0 + below(300) : 60.0 + below(90),
                             large ? 400.0 + below(300) : 24.0 + below(60), 1.0 * below(3)});
  }
  std::vector<double> next_offset(count, 10);
  const auto pin = [&](uint32_t box) {
    if (box == border || problem.boxes[box].width < 400 || below(5) == 0) return Pin{box};
    return next_offset[box] > 350 ? Pin{box} : Pin{box, next_offset[box] += 12 + below(30)};
  };
  for (uint32_t i = below(2 * count); i > 0; --i) {
    const uint32_t source = below(10) == 0 ? border : below(count);
    std::set<uint32_t> targets;
    for (uint32_t k = below(6) == 0 ? 6 : 1 + below(2); k > 0; --k) {
      const uint32_t target =
          cycles && below(8) == 0 ? below(count) : source + 1 + below(below(4) ? 3 : count);
      targets.insert(target < count ? target : border);
    }
    Net& net = problem.nets.emplace_back(Net{pin(source)});
    for (uint32_t target : targets) net.targets.push_back(pin(target));
  }
  return problem;
}

Rect span_of(const Point& a, const Point& b) {
  return {std::min(a.x, b.x), std::min(a.y, b.y), std::abs(a.x - b.x), std::abs(a.y - b.y)};
}

/// Touching does not count.
bool intrudes(const Rect& a, const Rect& b) {
  return a.x < b.right() && b.x < a.right() && a.y < b.bottom() && b.y < a.bottom();
}

bool holds(const Rect& rect, const Point& point) {
  return point.x >= rect.x && point.x <= rect.right() && point.y >= rect.y &&
         point.y <= rect.bottom();
}

struct Stretch {
  size_t net;
  Rect span;
};

std::vector<Stretch> stretches(const Drawing& drawing) {
  std::vector<Stretch> all;
  for (size_t net = 0; net < drawing.routes.size(); ++net) {
    for (const Strand& strand : drawing.routes[net].strands) {
      for (size_t i = 1; i < strand.points.size(); ++i) {
        all.push_back({net, span_of(strand.points[i - 1], strand.points[i])});
      }
    }
  }
  return all;
}

int crossings(const Drawing& drawing) {
  int count = 0;
  const std::vector<Stretch> all = stretches(drawing);
  for (const Stretch& a : all) {
    for (const Stretch& b : all) count += a.net < b.net && intrudes(a.span, b.span);
  }
  return count;
}

template <typename Check>
void for_random_drawings(bool cycles, Check check) {
  for (unsigned seed = 0; seed < 100 && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Problem problem = random_problem(seed, cycles);
    check(problem, lay_out(problem));
  }
}

void expect_attached(const Problem& problem, const Drawing& drawing, const Pin& pin, Point point,
                     bool leaves) {
  const bool at_border = pin.box == border;
  Rect box = at_border ? Rect{0, 0, drawing.width, drawing.height} : drawing.boxes[pin.box];
  if (problem.direction == Direction::right) {
    box = {box.y, box.x, box.height, box.width};
    point = {point.y, point.x};
  }
  EXPECT_EQ(point.y, leaves != at_border ? box.bottom() : box.y);
  EXPECT_TRUE(holds(box, point));
  EXPECT_EQ(point.x, pin.offset ? box.x + *pin.offset : point.x);
}

TEST(GraphLayout, BoxesKeepTheirSizeAndStayApartWithinTheMargins) {
  for_random_drawings(true, [](const Problem& problem, const Drawing& drawing) {
    ASSERT_EQ(drawing.boxes.size(), problem.boxes.size());
    EXPECT_GE(drawing.width, problem.title_width);
    const Rect inside{16, 16 + problem.title_height, drawing.width - 32,
                      drawing.height - 32 - problem.title_height};
    for (size_t i = 0; i < drawing.boxes.size(); ++i) {
      const Rect& box = drawing.boxes[i];
      EXPECT_EQ(box.width, problem.boxes[i].width);
      EXPECT_EQ(box.height, problem.boxes[i].height);
      EXPECT_TRUE(holds(inside, {box.x, box.y}) && holds(inside, {box.right(), box.bottom()}));
      for (size_t k = 0; k < i; ++k) EXPECT_FALSE(intrudes(box, drawing.boxes[k]));
    }
  });
}

TEST(GraphLayout, NoWirePassesThroughABox) {
  for_random_drawings(true, [](const Problem&, const Drawing& drawing) {
    for (const Stretch& stretch : stretches(drawing)) {
      for (const Rect& box : drawing.boxes) ASSERT_FALSE(intrudes(stretch.span, box));
    }
  });
}

TEST(GraphLayout, EachNetIsOneTreeThatReachesEachTargetAtItsPin) {
  for_random_drawings(true, [](const Problem& problem, const Drawing& drawing) {
    ASSERT_EQ(drawing.routes.size(), problem.nets.size());
    for (size_t i = 0; i < problem.nets.size(); ++i) {
      const Net& net = problem.nets[i];
      const std::vector<Strand>& strands = drawing.routes[i].strands;
      expect_attached(problem, drawing, net.source, strands.at(0).points.front(), true);
      std::vector<int> reached(net.targets.size());
      for (size_t k = 0; k < strands.size(); ++k) {
        const Strand& strand = strands[k];
        if (k > 0) {
          ASSERT_LT(strand.parent, k);
          const std::vector<Point>& stem = strands[strand.parent].points;
          EXPECT_TRUE(
              holds(span_of(stem.at(strand.fork - 1), stem.at(strand.fork)), strand.points[0]));
        }
        if (strand.target == Strand::none) continue;
        ++reached.at(strand.target);
        expect_attached(problem, drawing, net.targets[strand.target], strand.points.back(), false);
      }
      EXPECT_EQ(reached, std::vector<int>(net.targets.size(), 1));
    }
  });
}

TEST(GraphLayout, WithoutCyclesEveryWireRunsWithTheFlow) {
  for_random_drawings(false, [](const Problem& problem, const Drawing& drawing) {
    const auto along = problem.direction == Direction::down ? &Point::y : &Point::x;
    for (const Route& route : drawing.routes) {
      for (const Strand& strand : route.strands) {
        EXPECT_TRUE(std::ranges::is_sorted(strand.points, {}, along));
      }
    }
  });
}

TEST(GraphLayout, LabelsCoverNoBoxLabelOrOtherNet) {
  for_random_drawings(false, [](const Problem&, const Drawing& drawing) {
    const std::vector<Stretch> all = stretches(drawing);
    for (size_t i = 0; i < drawing.routes.size(); ++i) {
      const Rect& label = drawing.routes[i].label;
      if (label.width == 0) continue;
      for (const Rect& box : drawing.boxes) ASSERT_FALSE(intrudes(label, box));
      for (const Stretch& other : all) ASSERT_FALSE(other.net != i && intrudes(label, other.span));
      for (size_t k = 0; k < i; ++k) ASSERT_FALSE(intrudes(label, drawing.routes[k].label));
    }
  });
}

TEST(GraphLayout, GivesTheSamePictureEveryTime) {
  for_random_drawings(true, [](const Problem& problem, const Drawing& drawing) {
    EXPECT_TRUE(lay_out(problem) == drawing);
  });
}

TEST(GraphLayout, TreesHaveNoCrossings) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    Problem problem{.boxes = std::vector(30, plain_box)};
    for (uint32_t i = 0; i < 30; ++i) problem.nets.push_back({{i}});
    for (uint32_t i = 1; i < 30; ++i) {
      const auto other = static_cast<uint32_t>(random() % i);
      problem.nets[seed % 2 ? other : i].targets.push_back({seed % 2 ? i : other});
    }
    EXPECT_EQ(crossings(lay_out(problem)), 0) << seed;
  }
}

TEST(GraphLayout, ResidualBlocksKeepTheMainChainStraightAndCrossNothing) {
  Problem problem;
  for (uint32_t i = 0; i <= 40; ++i) {
    problem.boxes.push_back({80.0 + 20 * (i % 3), 30});
    if (i < 40) problem.nets.push_back(i % 4 == 0 ? wire(i, {i + 1, i + 4}) : wire(i, {i + 1}));
  }
  const Drawing drawing = lay_out(problem);
  for (const Rect& box : drawing.boxes) {
    EXPECT_EQ(box.x + box.width / 2, drawing.boxes[0].x + drawing.boxes[0].width / 2);
  }
  EXPECT_EQ(crossings(drawing), 0);
}

TEST(GraphLayout, BoxesThatAreLeftOffTheirAxisDoNotDrift) {
  Problem problem{.boxes = std::vector(20, Box{400, 100})};
  for (uint32_t i = 1; i < 20; ++i) problem.nets.push_back({{i - 1, 350}, {{i, 50}}});
  EXPECT_LE(lay_out(problem).width, 700);
}

TEST(GraphLayout, TheMainChainEntersABoxInLineWithWhereItLeaves) {
  const Drawing drawing =
      lay_out({.boxes = {{400, 100}},
               .nets = {{{border}, {{0, 50}}}, {{border}, {{0, 200}}}, {{0, 200}, {{border}}}}});
  EXPECT_EQ(drawing.routes[1].strands[0].points.front().x,
            drawing.routes[2].strands[0].points.back().x);
  EXPECT_EQ(drawing.routes[2].strands[0].points.size(), 2U);
}

TEST(GraphLayout, AValueWithThousandsOfReadersHasOneTrunk) {
  constexpr uint32_t readers = 3000;
  Problem problem{.boxes = std::vector(readers + 1, plain_box), .nets = {{{0}}}};
  for (uint32_t i = 1; i <= readers; ++i) {
    problem.nets[0].targets.push_back({i});
    if (i < readers) problem.nets.push_back(wire(i, {i + 1}));
  }
  const Drawing drawing = lay_out(problem);
  size_t points = 0;
  for (const Strand& strand : drawing.routes[0].strands) points += strand.points.size();
  EXPECT_LE(points, 4 * readers + 4);
  EXPECT_LT(drawing.width, 2 * plain_box.width);
}

TEST(GraphLayout, WiresThatSwapPlacesDoNotRunAlongEachOther) {
  const Problem problem{
      .boxes = {{300, 100}, {300, 100}},
      .nets = {{{0, 150}, {{1, 150}}}, {{0, 50}, {{1, 100}}}, {{0, 100}, {{1, 50}}}}};
  const std::vector<Stretch> all = stretches(lay_out(problem));
  for (const Stretch& a : all) {
    for (const Stretch& b : all) {
      const bool same_line = a.span.width == 0 && b.span.width == 0 && a.span.x == b.span.x;
      EXPECT_FALSE(a.net != b.net && same_line && a.span.y < b.span.bottom() &&
                   b.span.y < a.span.bottom());
    }
  }
}

TEST(GraphLayout, StopsWhenCancelled) {
  Progress progress;
  progress.cancel();
  const Problem problem{.boxes = {plain_box, plain_box}, .nets = {wire(0, {1})}};
  EXPECT_THROW(lay_out(problem, progress), Cancelled);
}

TEST(GraphLayout, LooseBoxesFormAGridAndNothingIsFine) {
  const Drawing grid = lay_out({.boxes = std::vector(100, plain_box)});
  EXPECT_LT(grid.width, 15 * plain_box.width);
  EXPECT_EQ(lay_out({.margin = 10}).width, 20);
}

}  // namespace
}  // namespace tare::ui::layout
