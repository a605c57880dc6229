#include "core/analysis/structure/layers.h"

#include <random>
#include <set>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "core/base/error.h"
#include "core/ir/model_builder.h"
#include "core/ir/queries.h"
#include "tests/support/architectures.h"
#include "tests/support/models.h"

namespace tare {
namespace {

using testing::node_named;
using testing::parse;
using testing::value_named;

/// A layer as "name(direct nodes){children}".
std::string outline(const Layers& layers, LayerId id = root_layer) {
  std::string text = fmt::format("{}({})", layers[id].name, layers[id].nodes.size());
  std::vector<std::string> children;
  for (LayerId child : layers[id].children) children.push_back(outline(layers, child));
  return children.empty() ? text : fmt::format("{}{{{}}}", text, fmt::join(children, " "));
}

/// A chain of Relu nodes with these names.
Snapshot chain(const std::vector<std::string>& names) {
  std::string body;
  for (size_t i = 0; i < names.size(); ++i) body += fmt::format("v{} = Relu(v{})\n", i + 1, i);
  ModelBuilder builder(
      *parse(fmt::format("g (float[2] v0) => (float[2] v{}) {{ {} }}", names.size(), body)));
  size_t next = 0;
  for (NodeId node : builder.model().nodes(main_graph)) builder.edit(node).name = names[next++];
  return builder.snapshot();
}

void expect_consistent(const Model& model, const Layers& layers) {
  std::set<uint64_t> keys;
  for (LayerId id = root_layer; id.index < layers.size(); ++id.index) {
    EXPECT_TRUE(keys.insert(layers[id].key).second);
    for (NodeId node : layers[id].nodes) EXPECT_EQ(layers.of(node), id);
    for (ValueId weight : layers[id].weights) EXPECT_EQ(layers.of_weight(weight), id);
    for (LayerId child : layers[id].children) {
      EXPECT_EQ(layers[child].parent, id);
      EXPECT_TRUE(layers.encloses(id, child) && !layers.encloses(child, id));
    }
  }
  uint64_t bytes = 0;
  for (ValueId weight : weights(model)) bytes += weight_bytes(model, weight);
  EXPECT_EQ(layers[root_layer].node_count, model.node_count());
  EXPECT_EQ(layers[root_layer].weight_bytes, bytes);
}

TEST(Layers, ComeFromNamesWithoutScopesThatHoldOneThing) {
  const Snapshot model = chain({"/stem/conv/Conv", "/net/body/a/Mul", "/net/body/a/Add",
                                "/net/body/b/x/Mul", "/net/body/b/x/Add", "/Softmax"});
  const Layers layers(*model);
  EXPECT_EQ(outline(layers), "(2){net/body(0){a(2) b/x(2)}}");
  EXPECT_EQ(layers.path(layers.of(node_named(*model, "/net/body/b/x/Add"))), "net/body/b/x");
}

TEST(Layers, AScopeAroundTheWholeGraphIsDropped) {
  EXPECT_EQ(outline(Layers(*chain({"/m/a/1", "/m/a/2", "/m/3"}))), "(1){a(2)}");
}

TEST(Layers, NamespaceMetadataComesBeforeNames) {
  ModelBuilder builder(*chain({"/x/1", "/x/2", "/x/3", "/x/4"}));
  const std::string block = ": m.Net/net.0: m.Block/";
  const std::vector<std::string> paths{block + "net.0.mlp: torch.nn.Mlp/a: aten.relu",
                                       block + "net.0.mlp: torch.nn.Mlp/b: aten.relu",
                                       block + "c: aten.relu", ": m.Net/d: aten.relu"};
  size_t next = 0;
  for (NodeId node : builder.model().nodes(main_graph)) {
    builder.edit(node).extras = Extras{.metadata = {{"namespace", paths[next++]}}};
  }
  const Layers layers(builder.model());
  EXPECT_EQ(outline(layers), "(1){net.0(1){mlp(2)}}");
  EXPECT_EQ(layers[LayerId{2}].type, "Mlp");
}

TEST(Layers, UnnamedNodesJoinTheNodesAroundThem) {
  EXPECT_EQ(
      outline(Layers(*chain({"first", "/a/1", "", "fused", "/a/2", "between", "/b/1", "/b/2"}))),
      "(1){a(5) b(2)}");
}

TEST(Layers, WeightsAreWhereAllTheirReadersAre) {
  const Snapshot model = parse(R"(
    g (float[4] x) => (float[4] y) <float[4] own = {1}, float[4] tied = {2}, float[4] idle = {3}> {
      ["/elsewhere/Constant"] c = Constant<value = float[4] {1, 2, 3, 4}>()
      ["/a/1"] t = Mul(x, own)
      ["/a/2"] u = Mul(t, tied)
      ["/b/1"] v = Mul(u, tied)
      ["/b/2"] y = Mul(v, c)
    })");
  const Layers layers(*model);
  const auto home = [&](const char* name) {
    return layers.path(layers.of_weight(value_named(*model, name)));
  };
  EXPECT_EQ(home("own"), "a");
  EXPECT_EQ(home("tied"), "");
  EXPECT_EQ(home("idle"), "");
  EXPECT_EQ(home("c"), "b");
  EXPECT_FALSE(layers.of_weight(value_named(*model, "t")));
  EXPECT_EQ(outline(layers), "(0){a(2) b(3)}");
  EXPECT_EQ(layers[LayerId{1}].weight_bytes, 16U);
  expect_consistent(*model, layers);
}

TEST(Layers, BranchesAndFunctionsAreLayers) {
  const Snapshot model = parse(R"(
    <ir_version: 10, opset_import: ["": 21, "f": 1]>
    g (bool c, float[4] x) => (float[4] y) {
      [pick] t = If(c) <then_branch = a () => (float[4] p) { [call] p = f.Once(x) },
                        else_branch = b () => (float[4] q) { q = f.Twice(x) }>
      y = f.Twice(t)
    }
    <domain: "f", opset_import: ["": 21]> Once (i) => (o) { o = Neg(i) }
    <domain: "f", opset_import: ["": 21]> Twice (i) => (o) { o = Abs(i) })");
  const Layers layers(*model);
  EXPECT_EQ(outline(layers),
            "(1){pick(1){then_branch(0){call(1){Once(1)}} else_branch(1)} Functions(0){Twice(1)}}");
  for (GraphId graph : model->graphs()) EXPECT_EQ(layers[layers.of(graph)].graph, graph);
  expect_consistent(*model, layers);
}

TEST(Layers, ALongGraphWithoutNamesIsCutIntoRuns) {
  const Snapshot model = chain(std::vector<std::string>(2100));
  const Layers layers(*model);
  ASSERT_EQ(layers[root_layer].children.size(), 4U);
  EXPECT_EQ(layers[LayerId{1}].name, "operators 1 – 500");
  EXPECT_EQ(layers[LayerId{4}].name, "operators 1,501 – 2,100");
  expect_consistent(*model, layers);
}

TEST(Layers, ThousandsOfSiblingsAreGrouped) {
  std::vector<std::string> names;
  names.reserve(4000);
  for (int i = 0; i < 4000; ++i) names.push_back(fmt::format("/h.{}/{}", i / 2, i));
  const Snapshot model = chain(names);
  const Layers layers(*model);
  EXPECT_EQ(layers[LayerId{1}].name, "h.0 – h.99");
  EXPECT_EQ(layers[root_layer].children.size(), 20U);
  EXPECT_EQ(layers.path(layers.of(node_named(*model, "/h.7/14"))), "h.7");
}

TEST(Layers, NodesAtTheTopJoinAScopeThatTheyLeaveAndEnterAgain) {
  EXPECT_EQ(outline(Layers(*chain({"/a/1", "/Tanh", "/Mul", "/a/2", "/Add", "/b/1", "/b/2"}))),
            "(1){a(4) b(2)}");
}

TEST(Layers, KeysSurviveTheLossOfOtherLayers) {
  const Layers before(*chain({"/a/1", "/a/2", "/b/1", "/b/2", "/3"}));
  const Layers after(*chain({"/b/1", "/b/2", "/3"}));
  EXPECT_EQ(after[LayerId{1}].key, before[LayerId{2}].key);
}

TEST(Layers, AnyNamesGiveATreeThatAddsUp) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    std::mt19937 random(seed);
    std::vector<std::string> names(1 + random() % 60);
    for (std::string& name : names) {
      for (size_t i = random() % (seed == 0 ? 5000 : 8); i > 0; --i) name += "ab//;"[random() % 5];
    }
    const Snapshot model = chain(names);
    expect_consistent(*model, Layers(*model));
  }
}

TEST(Layers, AnyWiringGivesAPictureThatAddsUp) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Snapshot model = parse(testing::tangled_net_text(seed));
    expect_consistent(*model, Layers(*model));
    expect_consistent(*model, Layers(*model, {}, LayerDetail::picture));
  }
}

TEST(Layers, StopWhenCancelled) {
  Progress progress;
  progress.cancel();
  EXPECT_THROW(Layers(*chain({"/a/1", "/a/2"}), progress), Cancelled);
}

}  // namespace
}  // namespace tare
