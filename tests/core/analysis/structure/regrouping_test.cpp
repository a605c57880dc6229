#include "core/analysis/structure/regrouping.h"

#include <map>
#include <span>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/architectures.h"
#include "tests/support/models.h"
#include "tests/support/transformer_graph.h"

namespace tare {
namespace {

using ::testing::ElementsAre;

Layers picture_of(const Snapshot& model) {
  return Layers(*model, {}, LayerDetail::picture);
}

/// The layers in a layer, without badges, as "name" or "name x3".
std::vector<std::string> listed(const Layers& layers, LayerId id = root_layer) {
  std::vector<std::string> names;
  for (LayerId child : layers[id].children) {
    const Layer& layer = layers[child];
    if (layer.is_badge()) continue;
    names.push_back(layer.repeats > 0 ? fmt::format("{} x{}", layer.name, layer.repeats)
                                      : layer.name);
  }
  return names;
}

/// `step` makes x{1} from x{0}, and may read the weight w{0}, whose shape is the step's own.
Snapshot steps(const std::string& step, const std::vector<int>& widths) {
  std::string weights = "float half = {0.5}";
  std::string body;
  for (size_t i = 0; i < widths.size(); ++i) {
    weights += fmt::format(", float[4, {}] w{} = {{1}}", widths[i], i);
    body += fmt::format(fmt::runtime(step), i, i + 1);
  }
  return testing::parse(
      fmt::format("g (float[4] x0) => (float[4] x{}) <{}> {{ {} }}", widths.size(), weights, body));
}

TEST(Regrouping, NumberedLayersAreAStackThatHoldsItsMaskAndPositions) {
  const Snapshot model = testing::parse(testing::language_model_text(7));
  const Layers layers = picture_of(model);
  const LayerId body = layers[root_layer].children[0];
  ASSERT_THAT(listed(layers, body), ElementsAre("layers x7"));
  const std::vector<std::string> stack = listed(layers, layers[body].children[0]);
  ASSERT_EQ(stack.size(), 9U);
  EXPECT_THAT(std::span(stack).first(3), ElementsAre("input preparation", "rotary", "layers.0"));
  EXPECT_EQ(layers.path(layers.of(testing::node_named(*model, "/model/layers.3/Add"))),
            "model/layers.3");
  EXPECT_EQ(layers.module_name(testing::node_named(*model, "/head/MatMul")), "head");
}

TEST(Regrouping, AScopeHasTheSameFiguresInTablesAsInThePicture) {
  const Snapshot model = testing::parse(testing::language_model_text(4));
  const auto scopes = [](const Layers& layers) {
    std::map<uint64_t, std::tuple<std::string, size_t, uint64_t>> found;
    for (LayerId id = root_layer; id.index < layers.size(); ++id.index) {
      if (layers[id].kind != Layer::Kind::scope) continue;
      found[layers[id].key] = {layers.path(id), layers[id].node_count, layers[id].weight_bytes};
    }
    return found;
  };
  EXPECT_EQ(scopes(Layers(*model)).size(), 6U);
  EXPECT_EQ(scopes(Layers(*model)), scopes(picture_of(model)));
}

TEST(Regrouping, LayersWithOtherWeightsEndAStack) {
  const std::string step = R"(
    ["/h.{0}/MatMul"] t{0} = MatMul(x{0}, w{0})
    ["/h.{0}/Relu"] x{1} = Relu(t{0}))";
  EXPECT_THAT(listed(picture_of(steps(step, {4, 4, 4, 8, 4, 4}))),
              ElementsAre("h x3", "h.3", "h x2"));
}

TEST(Regrouping, LayersSideBySideAreNoStack) {
  const std::string step = R"(
    ["/head.{0}/MatMul"] t{0} = MatMul(x0, w{0})
    ["/head.{0}/Relu"] x{1} = Relu(t{0}))";
  EXPECT_THAT(listed(picture_of(steps(step, {4, 4}))), ElementsAre("head.0", "head.1"));
}

TEST(Regrouping, ANetWithoutNamesGetsUnitsResidualBlocksAndStacksQuantizedOrNot) {
  for (const bool quantized : {false, true}) {
    const Layers layers = picture_of(testing::parse(testing::residual_net_text(3, quantized)));
    ASSERT_THAT(listed(layers), ElementsAre("Conv + BatchNorm + Relu", "residual block x3",
                                            "Conv + BatchNorm + Relu", "residual block x3"));
    const LayerId block = layers[layers[root_layer].children[1]].children[0];
    EXPECT_THAT(listed(layers, block), ElementsAre("Conv + BatchNorm + Relu", "Conv + BatchNorm"));
  }
}

TEST(Regrouping, ATransformerWithoutNamesIsAStackOfAttentionAndResidualBlocks) {
  const Layers layers = picture_of(testing::transformer_graph(400, false));
  ASSERT_THAT(listed(layers), ElementsAre("block x12", "MatMul"));
  EXPECT_THAT(listed(layers, LayerId{2}), ElementsAre("attention block 1", "residual block 1"));
}

TEST(Regrouping, ActivationsAndNormsThatAreSpelledOutGetTheirNames) {
  const std::string step = R"(
    t{0} = MatMul(x{0}, w{0})
    erf{0} = Erf(t{0})
    gelu{0} = Mul(t{0}, erf{0})
    mean{0} = ReduceMean(gelu{0})
    centred{0} = Sub(gelu{0}, mean{0})
    squares{0} = Mul(centred{0}, centred{0})
    variance{0} = ReduceMean(squares{0})
    spread{0} = Sqrt(variance{0})
    unit{0} = Div(centred{0}, spread{0})
    x{1} = Mul(unit{0}, half))";
  const Layers layers = picture_of(steps(step, {1, 2, 3}));
  EXPECT_THAT(listed(layers), ElementsAre("MatMul + Gelu", "norm", "MatMul + Gelu", "norm",
                                          "MatMul + Gelu", "norm"));
  EXPECT_TRUE(layers[root_layer].nodes.empty());
}

TEST(Regrouping, ABranchFromTheSideJoinsItsBlockWheneverItRuns) {
  std::string weights = "float idle = {0}";
  std::string early;
  std::string body;
  for (int i = 0; i < 8; ++i) {
    weights += fmt::format(", float[4, 4] w{} = {{1}}", i);
    early += fmt::format("keys{0} = MatMul(encoded, w{0})\n", i);
    body += fmt::format(R"(
      scores{0} = MatMul(x{0}, keys{0})
      odds{0} = Softmax(scores{0})
      x{1} = Add(x{0}, odds{0}))",
                        i, i + 1);
  }
  const Snapshot model = testing::parse(fmt::format(
      "g (float[4] x, float[4, 4] encoded) => (float[4] x8) <{}> {{ x0 = Neg(x) {} {} }}", weights,
      early, body));
  EXPECT_THAT(listed(picture_of(model)), ElementsAre("attention block x8"));
}

TEST(Regrouping, ABackboneIsCutIntoStagesWhereItIsTapped) {
  std::string weights = "float idle = {0}";
  std::string body;
  for (int i = 0; i < 30; ++i) {
    weights += fmt::format(", float[4, {}] w{} = {{1}}", i + 1, i);
    body += fmt::format("x{} = MatMul(x{}, w{})\n", i + 1, i, i);
  }
  const Snapshot model = testing::parse(fmt::format(
      "g (float[4] x0) => (float[4] y) <{}> {{ {} y = Max(x10, x20, x30) }}", weights, body));
  EXPECT_THAT(listed(picture_of(model)), ElementsAre("stage 1", "stage 2", "stage 3"));
}

TEST(Regrouping, ABlockComesAfterWhatItReadsThoughAPartOfItRunsFirst) {
  std::string body = R"(
    side = MatMul(other, w)
    t = MatMul(x0, w)
    v0 = Relu(t))";
  for (int i = 0; i < 24; ++i) body += fmt::format("\nv{} = Transpose(v{})", i + 1, i);
  const Snapshot model = testing::parse(fmt::format(R"(
    g (float[4] x, float[4] other) => (float[4] y) <float[4, 4] w = {{1}}> {{
      x0 = Neg(x)
      {}
      mixed = Max(v24, side)
      y = Add(v24, mixed)
    }})",
                                                    body));
  EXPECT_THAT(listed(picture_of(model)),
              ElementsAre("MatMul + Relu", "Transpose", "residual block 1"));
}

TEST(Regrouping, ManyLooseOperatorsBetweenLayersAreOneBlock) {
  std::string body = R"(
    ["/a/1"] t = Neg(x)
    ["/a/2"] v0 = Neg(t))";
  for (int i = 0; i < 30; ++i) {
    body += fmt::format("\n[\"/{0}_{1}\"] v{2} = {0}(v{1})", i % 3 == 0 ? "Exp" : "Log", i, i + 1);
  }
  body += R"(
    ["/b/1"] u = Neg(v30)
    ["/b/2"] y = Neg(u))";
  EXPECT_THAT(listed(picture_of(testing::parse("g (float[4] x) => (float[4] y) {" + body + "}"))),
              ElementsAre("a", "Log, Exp", "b"));
}

TEST(Regrouping, LayersAreInRunningOrderWhereverTheirWeightsAreUnpacked) {
  const Snapshot model = testing::parse(R"(
    g (float[4] x) => (float[4] y) <float[4] w = {1}> {
      ["/late/Identity"] same = Identity(w)
      ["/early/1"] a = Neg(x)
      ["/early/2"] b = Neg(a)
      ["/late/1"] c = Mul(b, same)
      ["/late/2"] y = Neg(c)
    })");
  EXPECT_THAT(listed(Layers(*model)), ElementsAre("early", "late"));
  EXPECT_THAT(listed(picture_of(model)), ElementsAre("early", "late"));
}

}  // namespace
}  // namespace tare
