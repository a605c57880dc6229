#include "core/analysis/structure/plumbing.h"

#include <gtest/gtest.h>

#include "tests/support/models.h"

namespace tare {
namespace {

/// One letter for each node: work, mask or positions, side, or pair.
std::string roles(const std::string& text) {
  const Snapshot model = testing::parse(text);
  const Plumbing plumbing(*model);
  std::string letters;
  for (NodeId node : model->nodes(main_graph))
    letters += "wmsp"[static_cast<int>(plumbing.role(node))];
  return letters;
}

TEST(Plumbing, ArithmeticOnShapesGoesToItsFirstReader) {
  const Snapshot model = testing::parse(R"(
    g (float[n, 4] x) => (float[n, 4] y) {
      sizes = Shape(x)
      same = Abs(sizes)
      a = Relu(x)
      [first] b = Reshape(a, same)
      y = Reshape(b, sizes)
    })");
  const Plumbing plumbing(*model);
  ASSERT_EQ(plumbing.bundles(main_graph).size(), 1U);
  const Plumbing::Bundle& bundle = plumbing.bundles(main_graph)[0];
  EXPECT_EQ(bundle.host, testing::node_named(*model, "first"));
  EXPECT_EQ(bundle.value, testing::value_named(*model, "same"));
  EXPECT_EQ(bundle.nodes.size(), 2U);
}

TEST(Plumbing, WhatIsReturnedUnreadOrRandomIsWork) {
  EXPECT_EQ(roles(R"(
    g (float[n] x) => (int64[1] sizes, float[2] y) {
      sizes = Shape(x)
      unread = Size(x)
      noise = RandomNormal<shape = [2]>()
      y = Add(x, noise)
    })"),
            "wwww");
}

TEST(Plumbing, AMaskPreparesAndAnEmbeddingWorks) {
  EXPECT_EQ(roles(R"(
    g (int64[n] ids, int64[n] seen) => (float[n, 4] y) <float[8, 4] table = {1}> {
      kept = Cast<to = 1>(seen)
      bias = Log(kept)
      words = Gather(table, ids)
      y = Add(words, bias)
    })"),
            "mmww");
}

TEST(Plumbing, AnUnpackedWeightIsKnownByWhatIsStored) {
  const Snapshot model = testing::parse(R"(
    g (float[2] x) => (float[2] y) <int8[2, 2] levels = {1, 2, 3, 4}, float[2] scales = {1}> {
      wide = Cast<to = 1>(levels)
      w = Mul(scales, wide)
      y = MatMul(x, w)
    })");
  const Plumbing plumbing(*model);
  const ValueId w = testing::value_named(*model, "w");
  EXPECT_EQ(plumbing.weight_behind(w), testing::value_named(*model, "levels"));
  EXPECT_EQ(plumbing.packed_type(*model, w), ElementType::int8);
}

TEST(Plumbing, OnlyAQuantizationThatIsUndoneAtOnceIsAPair) {
  EXPECT_EQ(roles(R"(
    g (float[2] x) => (float[2] y, float[2] z) <float scale = {0.5}> {
      q = QuantizeLinear(x, scale)
      y = DequantizeLinear(q, scale)
      again = QuantizeLinear(y, scale)
      back = DequantizeLinear(again, scale)
      a = Neg(back)
      levels = QuantizeLinear(a, scale)
      turned = Transpose(levels)
      z = DequantizeLinear(turned, scale)
    })"),
            "ppwwwwww");
}

}  // namespace
}  // namespace tare
