#include "ui/graph/scene/scene.h"

#include <QPolygonF>
#include <random>
#include <set>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/support/architectures.h"
#include "tests/support/models.h"
#include "tests/support/transformer_graph.h"
#include "ui/graph/scene/scene_queries.h"
#include "ui/graph/scene/typefaces.h"

namespace tare::ui {
namespace {

ScenePtr scene_of(const NestedGraphPtr& nested_graph, Folding folding,
                  const SceneOptions& options = {}, const Scene* previous = nullptr) {
  Progress progress;
  return std::make_shared<Scene>(nested_graph, std::move(folding), options, previous, progress);
}

ScenePtr open_scene(const Snapshot& model) {
  const auto nested_graph = std::make_shared<NestedGraph>(model);
  return scene_of(nested_graph, uniform_folding(*nested_graph, true));
}

/// Those that are not open layers.
std::vector<Spot> shown_cards(const Scene& scene) {
  return nearest_cards(scene, {}, SIZE_MAX);
}

std::multiset<std::string> titles(const Scene& scene) {
  std::multiset<std::string> all;
  for (Spot spot : shown_cards(scene)) all.insert(scene.card(spot).title.toStdString());
  return all;
}

/// Scopes are drawn at random, so layers feed each other, and some nodes have none.
Snapshot tangled_model(std::mt19937& random) {
  const size_t count = 5 + random() % 40;
  std::string body;
  for (size_t i = 1; i <= count; ++i) {
    std::string name;
    for (size_t depth = random() % 4; depth > 0; --depth) name += fmt::format("/s{}", random() % 2);
    body += fmt::format("[\"{}{}\"] v{} = Add(v{}, v{})\n", name.empty() ? "n" : name + "/", i, i,
                        i - 1 - random() % std::min<size_t>(i, 3), random() % i);
  }
  return testing::parse(fmt::format("g (float[2] v0) => (float[2] v{}) {{ {} }}", count, body));
}

template <typename Check>
void for_tangled_scenes(Check check) {
  for (unsigned seed = 0; seed < 120 && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto nested_graph = std::make_shared<NestedGraph>(
        seed < 60 ? tangled_model(random) : testing::parse(testing::tangled_net_text(seed / 2)));
    Folding folding = uniform_folding(*nested_graph, true);
    for (size_t i = 1; i < folding.size(); ++i) folding[i] = random() % 4 != 0;
    check(*scene_of(nested_graph, folding,
                    {.direction = seed % 2 ? layout::Direction::down : layout::Direction::right}));
  }
}

template <typename Visit>
void for_each_strand(const Scene& scene, Visit visit) {
  for (LayerId id = root_layer; id.index < scene.nested_graph().layers().size(); ++id.index) {
    if (!scene.panel(id)) continue;
    for (const Wire& wire : scene.panel(id)->wires) {
      for (const layout::Strand& strand : wire.route.strands) {
        QPolygonF points;
        for (const auto& point : strand.points)
          points << scene.origin(id) + QPointF(point.x, point.y);
        visit(wire, strand, points);
      }
    }
  }
}

TEST(Scene, WiresLeadFromEachProducerToEachReaderWhateverIsOpen) {
  for_tangled_scenes([](const Scene& scene) {
    const NestedGraph& nested_graph = scene.nested_graph();
    const auto is_folded_badge = [&](LayerId layer) {
      return layer && nested_graph.layers()[layer].is_badge() && !scene.folding()[layer.index];
    };
    for (NodeId node : nested_graph.model().nodes(main_graph)) {
      const Spot reader = scene.shown(nested_graph.spot(node));
      for (ValueId input : nested_graph.model().node(node).inputs) {
        const Layers& layers = nested_graph.layers();
        if (layers.of_weight(input) || is_folded_badge(layers.of(node))) continue;
        if (is_folded_badge(layers.of(nested_graph.model().value(input).producer))) {
          if (layers.plumbing().before_pair(nested_graph.model(), input) == input) continue;
          input = layers.plumbing().before_pair(nested_graph.model(), input);
        }
        const Spot producer = scene.shown(nested_graph.spot(input));
        if (producer == reader) continue;
        Trace down;
        trace_wires(scene, producer, Flow::downstream, down);
        EXPECT_GT(std::ranges::count(down.ends, reader), 0);
        Trace up;
        trace_wires(scene, reader, Flow::upstream, up);
        EXPECT_GT(std::ranges::count(up.ends, producer), 0);
      }
    }
  });
}

TEST(Scene, WiresAreUnbrokenAtTheBordersOfOpenLayers) {
  for_tangled_scenes([](const Scene& scene) {
    using End = std::tuple<ValueId, double, double>;
    std::set<End> starts;
    std::set<End> stops;
    std::vector<End> entries;
    std::vector<End> exits;
    for_each_strand(scene,
                    [&](const Wire& wire, const layout::Strand& strand, const QPolygonF& line) {
                      const End first{wire.values[0], line.front().x(), line.front().y()};
                      const End last{wire.values[0], line.back().x(), line.back().y()};
                      if (strand.parent == layout::Strand::none) {
                        if (wire.source == border) entries.push_back(first);
                        if (wire.source != border) starts.insert(first);
                      }
                      if (strand.target == layout::Strand::none) return;
                      if (wire.targets[strand.target] == border) exits.push_back(last);
                      if (wire.targets[strand.target] != border) stops.insert(last);
                    });
    for (const End& entry : entries) EXPECT_TRUE(stops.contains(entry));
    for (const End& exit : exits) EXPECT_TRUE(starts.contains(exit));
  });
}

TEST(Scene, NoWirePassesThroughACardOfAnyLayer) {
  for_tangled_scenes([](const Scene& scene) {
    const std::vector<Spot> cards = shown_cards(scene);
    for_each_strand(scene, [&](const Wire&, const layout::Strand&, const QPolygonF& line) {
      for (qsizetype i = 1; i < line.size(); ++i) {
        const QRectF span =
            QRectF(line[i - 1], line[i]).normalized().adjusted(-0.1, -0.1, 0.1, 0.1);
        for (Spot card : cards)
          EXPECT_FALSE(span.intersects(scene.rect(card).adjusted(1, 1, -1, -1)));
      }
    });
  });
}

TEST(Scene, NoWireRunsOverTheTitleOfAnOpenLayer) {
  for_tangled_scenes([](const Scene& scene) {
    const NestedGraph& nested_graph = scene.nested_graph();
    std::vector<QRectF> headings;
    for (LayerId id{1}; id.index < nested_graph.layers().size(); ++id.index) {
      if (!scene.panel(id)) continue;
      const double width =
          Typefaces::instance().width(Face::strong, scene.card(nested_graph.spot(id)).title);
      headings.emplace_back(scene.origin(id) + QPointF(2, 4),
                            QSizeF(Card::toggle_width + width, 16));
    }
    for_each_strand(scene, [&](const Wire&, const layout::Strand&, const QPolygonF& line) {
      for (qsizetype i = 1; i < line.size(); ++i) {
        const QRectF span = QRectF(line[i - 1], line[i]).normalized().adjusted(-1, -1, 1, 1);
        for (const QRectF& heading : headings) EXPECT_FALSE(span.intersects(heading));
      }
    });
  });
}

TEST(Scene, OpeningALayerLaysOutOnlyItAndItsAncestors) {
  const auto nested_graph = std::make_shared<NestedGraph>(testing::transformer_graph(150));
  const Layers& layers = nested_graph->layers();
  const LayerId last{layers.size() - 2};
  Folding folding = uniform_folding(*nested_graph, true);
  folding[last.index] = false;
  const ScenePtr before = scene_of(nested_graph, folding);
  const ScenePtr after =
      scene_of(nested_graph, uniform_folding(*nested_graph, true), {}, before.get());
  for (LayerId id = root_layer; id.index < layers.size(); ++id.index) {
    EXPECT_EQ(after->panel(id) != before->panel(id), layers.encloses(id, last));
  }
  EXPECT_EQ(after->bounds(), open_scene(nested_graph->snapshot())->bounds());
}

TEST(Scene, ADeepModelIsNoWiderThanAShallowOne) {
  EXPECT_EQ(open_scene(testing::transformer_graph(1000))->bounds().width(),
            open_scene(testing::transformer_graph(200))->bounds().width());
}

TEST(Scene, ASmallModelOpensFlatAndALargeOneFolded) {
  const auto small = std::make_shared<NestedGraph>(testing::parse(testing::language_model_text(2)));
  EXPECT_EQ(titles(*scene_of(small, first_folding(*small))).count("Reshape"), 2U);
  for (const bool named : {true, false}) {
    const auto large = std::make_shared<NestedGraph>(testing::transformer_graph(6000, named));
    EXPECT_EQ(
        titles(*scene_of(large, first_folding(*large))),
        (std::multiset<std::string>{
            "hidden", "mask", named ? "net ×167" : "block ×167", named ? "head" : "MatMul",
            large->model().value(large->model().graph(main_graph).outputs->front().value).name}));
  }
}

TEST(Scene, ALayerThatHoldsNearlyTheWholeModelStartsOpen) {
  std::string body;
  for (int i = 0; i < 206; ++i) {
    const std::string scope = i < 170 ? "/body/blocks" : i < 200 ? "/body" : "";
    body += fmt::format("[\"{}/Relu_{}\"] v{} = Relu(v{})\n", scope, i, i + 1, i);
  }
  const auto nested_graph = std::make_shared<NestedGraph>(
      testing::parse(fmt::format("g (float[2] v0) => (float[2] v206) {{ {} }}", body)));
  const std::multiset<std::string> shown =
      titles(*scene_of(nested_graph, first_folding(*nested_graph)));
  EXPECT_EQ(shown.count("blocks"), 1U);
  EXPECT_EQ(shown.count("Relu"), 36U);
}

TEST(Scene, WeightsAreRowsAndOnlyUnreadOnesGetCards) {
  const Snapshot model = testing::parse(R"(
    g (float[8] x) => (float[4] y) <float[8, 4] w = {1}, float[4] idle = {2}> {
      half = Constant<value = float {0.5}>()
      t = MatMul(x, w)
      y = Mul(t, half)
    })");
  const ScenePtr scene = open_scene(model);
  EXPECT_EQ(titles(*scene), (std::multiset<std::string>{"x", "MatMul", "Mul", "y", "idle"}));
  const auto row = [&](const char* name) {
    const CardRow& only =
        scene->card(scene->nested_graph().spot(testing::value_named(*model, name))).rows.at(0);
    return (only.name + " " + only.detail).toStdString();
  };
  EXPECT_EQ(row("w"), "B ⟨8×4⟩");
  EXPECT_EQ(row("half"), "B = 0.5");
}

TEST(Scene, BranchesShowWhatTheyCapture) {
  const Snapshot model = testing::parse(R"(
    g (bool c, float[4] x) => (float[4] y) {
      a = Neg(x)
      y = If(c) <then_branch = l () => (float[4] p) { p = Abs(a) },
                 else_branch = r () => (float[4] q) { q = Relu(a) }>
    })");
  const ScenePtr scene = open_scene(model);
  Trace trace;
  trace_wires(*scene, scene->nested_graph().spot(testing::value_named(*model, "a")),
              Flow::downstream, trace);
  ASSERT_EQ(trace.ends.size(), 2U);
  for (Spot end : trace.ends) {
    EXPECT_EQ(scene->nested_graph().item(end).kind, Item::Kind::capture);
    EXPECT_EQ(scene->card(end).title, "a");
  }
}

TEST(Scene, CapturedTerminalsStayOneWireThroughOpenLayers) {
  const Snapshot model = testing::parse(R"(
    g (bool k, float a, float b, float c, float d, float e) => (float y) {
      y = If(k) <then_branch = l () => (float p) { p = Sum(a, b, c, d, e) },
                 else_branch = r () => (float q) { q = Neg(e) }>
    })");
  const ScenePtr scene = open_scene(model);
  const NestedGraph& nested_graph = scene->nested_graph();
  const Panel& branch = *scene->panel(nested_graph.spot(testing::value_named(*model, "p")).layer);
  EXPECT_EQ(std::ranges::count(branch.wires, border, &Wire::source), 1);
  EXPECT_EQ(branch.entries.size(), 5U);
  // One each for the condition, for the value that both branches read, for the rest, and for y.
  EXPECT_EQ(scene->panel(root_layer)->wires.size(), 4U);
}

TEST(Scene, ManyTerminalsThatAreWiredAlikeShareACardAndAWire) {
  const Snapshot model = testing::parse(R"(
    g (float a, float b, float c, float d, float e, float other) => (float y) {
      s = Sum(a, b, c, d, e)
      y = Mul(s, other)
    })");
  const ScenePtr scene = open_scene(model);
  EXPECT_EQ(titles(*scene), (std::multiset<std::string>{"5 inputs", "other", "Sum", "Mul", "y"}));
  EXPECT_EQ(scene->panel(root_layer)->wires.size(), 4U);
  EXPECT_EQ(scene->card(scene->nested_graph().spot(testing::value_named(*model, "other"))).title,
            "other");
  EXPECT_EQ(scene->card(scene->nested_graph().spot(testing::value_named(*model, "d"))).title,
            "5 inputs");
}

}  // namespace
}  // namespace tare::ui
