// The ways in which exporters arrive at queries, keys and values, and go on from the result.

#include <fmt/format.h>

#include "tests/core/passes/attention/blocks.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// Repeats 2 heads to 4, with the copies on axis 2 as for grouped queries, or on axis 1.
std::string repeated(const std::string& name, const std::string& source, int axis = 2) {
  return fmt::format(
      R"( {0}_batch = Shape<end = 1>({1})  {0}_tail = Shape<start = 2>({1})
          {0}_wide = Concat<axis = 0>({0}_batch, l2, l2, {0}_tail)  {0}_all = Concat<axis = 0>({0}_batch, l4, {0}_tail)
          {0}_one = Unsqueeze({1}, l{2})  {0}_two = Expand({0}_one, {0}_wide)  {0} = Reshape({0}_two, {0}_all) )",
      name, source, axis);
}

std::string rotated(const std::string& name, const std::string& source) {
  return fmt::format(
      R"( {0}_low = Slice({1}, l0, l4, l3)  {0}_high = Slice({1}, l4, l8, l3)  {0}_neg = Neg({0}_high)
          {0}_swap = Concat<axis = -1>({0}_neg, {0}_low)  {0}_sin = Mul({0}_swap, sin)  {0}_cos = Mul({1}, cos)
          {0} = Add({0}_cos, {0}_sin) )",
      name, source);
}

/// Joins a past to new keys and values.
Parts with_past() {
  return {.inputs = ", float[b,4,p,8] old_k, float[b,4,p,8] old_v",
          .outputs = ", float[b,4,t,8] k, float[b,4,t,8] v",
          .pairs = Parts::heads("new_k", "x", "wk") + Parts::heads("new_v", "x", "wv") +
                   "k = Concat<axis = -2>(old_k, new_k)  v = Concat<axis = 2>(old_v, new_v)"};
}

/// Hides each key whose position exceeds the query's, with the queries counted from `first`.
std::string future_mask(const std::string& first) {
  return fmt::format(
      R"(x_shape = Shape(x)  count = Gather(x_shape, i1)  old_shape = Shape(old_k)  past = Gather(old_shape, i2)
         k_shape = Shape(k)  total = Gather(k_shape, i2)  end = Add({0}, count)
         rows = Range({0}, end, i1)  columns = Range(i0, total, i1)  down = Unsqueeze(rows, l1)
         future = Greater(columns, down)  masked = Where(future, lowest, scaled))",
      first);
}

TEST_P(AttentionTest, TakesInTheSplittingAndJoiningOfHeads) {
  EXPECT_EQ(fuse(Parts{}), unmasked);
  EXPECT_EQ(remaining(), "MatMul MatMul MatMul *");
}

TEST_P(AttentionTest, FindsTheScaleWhereverItIs) {
  const std::string turn = "kt = Transpose<perm = [0, 1, 3, 2]>(k) ";
  for (
      const char* product : {
          "raw = MatMul(q, kt)  scaled = Div(raw, two)",
          "less = Mul(scale, q)  scaled = MatMul(less, kt)",
          "a = Mul(q, scale)  c = Mul(kt, scale)  scaled = MatMul(a, c)",
          "scaled = MatMul(q, kt)",
          R"(size = Shape<start = -1>(q)  real = Cast<to = 1>(size)  root = Sqrt(real)  part = Div(one, root)
              half = Sqrt(part)  a = Mul(q, half)  c = Mul(kt, half)  scaled = MatMul(a, c))",
      }) {
    EXPECT_EQ(fuse({.product = turn + product}), unmasked) << product;
    EXPECT_EQ(remaining(), "MatMul MatMul MatMul *") << product;
  }
  EXPECT_EQ(fuse({.product = turn + "less = Mul(q, mild)  scaled = MatMul(less, kt)"}),
            "its scale is not a positive number");
  EXPECT_THAT(fuse({.inputs = ", float[1] heat",
                    .product = turn + "raw = MatMul(q, kt)  scaled = Mul(raw, heat)"}),
              HasSubstr("nothing like the Mul before"));
}

TEST_P(AttentionTest, TakesPackedProjections) {
  EXPECT_EQ(
      fuse({.query = R"(all = MatMul(x, packed)  target = Constant<value_ints = [0, 0, 3, 4, 8]>()
                    parts = Reshape(all, target)  stack = Transpose<perm = [2, 0, 3, 1, 4]>(parts)  q = Gather(stack, i0))",
            .pairs = "k = Gather(stack, i1)  v = Gather(stack, i2)"}),
      unmasked);
  EXPECT_EQ(
      fuse(
          {.query = R"(all = MatMul(x, packed)  a, c, d = Split<axis = 2, num_outputs = 3>(all)
                    biased = Add(a, bias)  a4 = Reshape(biased, cut)  q = Transpose<perm = [0, 2, 1, 3]>(a4))",
           .pairs =
               "c4 = Reshape(c, cut)  d4 = Reshape(d, cut)  v = Transpose<perm = [0, 2, 1, 3]>(d4)",
           .product = "kt = Transpose<perm = [0, 2, 3, 1]>(c4)  scaled = MatMul(q, kt)"}),
      unmasked);
  EXPECT_EQ(remaining(), "MatMul Split Add *");
}

TEST_P(AttentionTest, AttendsToAnotherSequence) {
  EXPECT_EQ(fuse({.inputs = ", float[b,frames,32] audio",
                  .pairs = Parts::heads("k", "audio", "wk") + Parts::heads("v", "audio", "wv")}),
            unmasked);
  EXPECT_EQ(remaining(), "MatMul MatMul MatMul *");
  EXPECT_EQ(fuse({.inputs = ", float[b,4,frames,8] k, float[b,4,frames,8] v", .pairs = ""}),
            unmasked);
  EXPECT_EQ(fuse({.inputs = ", float[b,4,frames,8] k, float[b,4,frames,6] v", .pairs = ""}),
            unmasked);
}

TEST_P(AttentionTest, BroadcastsABatchThatMayDiffer) {
  Parts parts{.inputs = ", float[other,frames,32] audio",
              .pairs = Parts::heads("k", "audio", "wk") + Parts::heads("v", "audio", "wv")};
  sizes["other"] = 1;
  EXPECT_EQ(fuse(parts), unmasked);
  std::swap(sizes["other"], sizes["b"]);
  EXPECT_EQ(fuse(parts), unmasked);

  parts.inputs = ", float[b,frames,32] audio";
  fuse(parts);
  EXPECT_THAT(remaining(), Not(HasSubstr("Expand")));
  recipe.options["attention.batch"] = "broadcast";
  fuse(parts);
  EXPECT_THAT(remaining(), HasSubstr("Expand"));
}

TEST_P(AttentionTest, FindsHeadsThatLieInTheBatch) {
  const Parts parts{
      .inputs = ", float[b,1,s,s] extra",
      .product = R"(lead = Shape<end = 1>(x)  length = Shape<start = 1, end = 2>(x)
          merged = Concat<axis = 0>(rest, length, l8)  q3 = Reshape(q, merged)  k3 = Reshape(k, merged)
          kt = Transpose<perm = [0, 2, 1]>(k3)  scaled = MatMul(q3, kt))",
      .mask =
          R"(four = Concat<axis = 0>(lead, l4, length, length)  three = Concat<axis = 0>(rest, length, length)
          apart = Reshape(scaled, four)  sum = Add(apart, extra)  masked = Reshape(sum, three))",
      .result =
          R"(v3 = Reshape(v, merged)  mixed = MatMul(weights, v3)  back = Concat<axis = 0>(lead, l4, length, l8)
          split = Reshape(mixed, back)  turned = Transpose<perm = [0, 2, 1, 3]>(split)  y = Reshape(turned, join))"};
  EXPECT_EQ(fuse(parts), additive);

  Parts merged = parts;
  merged.inputs = ", float[n,1,s] extra";
  merged.mask = "masked = Add(scaled, extra)";
  for (const int64_t masks : {12, 1}) {
    sizes["n"] = masks;
    EXPECT_EQ(fuse(merged), additive);
  }
}

TEST_P(AttentionTest, TakesOneHeadWithoutAnAxis) {
  EXPECT_EQ(fuse({.query = "q = MatMul(x, wq)",
                  .pairs = "k = MatMul(x, wk)  v = MatMul(x, wv2)",
                  .product = "kt = Transpose<perm = [0, 2, 1]>(k)  scaled = MatMul(q, kt)",
                  .result = "y = MatMul(weights, v)"}),
            "1 head of size 32, no mask");
  EXPECT_EQ(remaining(), "MatMul MatMul MatMul *");
}

TEST_P(AttentionTest, KeepsLayoutsThatAreNotTheUsualOne) {
  // Heads are the inner factor of the width, and the result is joined without being turned.
  EXPECT_EQ(
      fuse({.query = R"(flat = MatMul(x, wq)  odd = Constant<value_ints = [0, 0, 8, 4]>()
                    q4 = Reshape(flat, odd)  q = Transpose<perm = [0, 3, 1, 2]>(q4))",
            .result = R"(mixed = MatMul(weights, v)  target = Constant<value_ints = [0, -1, 32]>()
                    y = Reshape(mixed, target))"}),
      unmasked);
  // The sequence comes first.
  EXPECT_EQ(
      fuse({.query = R"(first = Transpose<perm = [1, 0, 2]>(x)  flat = MatMul(first, wq)
                    q4 = Reshape(flat, cut)  q = Transpose<perm = [1, 2, 0, 3]>(q4))",
            .result = R"(mixed = MatMul(weights, v)  turned = Transpose<perm = [2, 0, 1, 3]>(mixed)
                    y = Reshape(turned, join))"}),
      unmasked);
}

TEST_P(AttentionTest, ReadsEinsum) {
  Parts parts{.query = "q3 = MatMul(x, wq)  q = Reshape(q3, cut)",
              .pairs =
                  "k3 = MatMul(x, wk)  k = Reshape(k3, cut)  v3 = MatMul(x, wv)"
                  " v = Reshape(v3, cut)",
              .product = R"(scaled = Einsum<equation = "bjhd,bihd->bhij">(k, q))",
              .result = R"(mixed = Einsum<equation = "bjhd, bhij -> bihd">(v, weights)
                  y = Reshape(mixed, join))"};
  EXPECT_EQ(fuse(parts), unmasked);
  EXPECT_EQ(remaining(), "MatMul MatMul MatMul *");

  // This sums over the queries.
  parts.result =
      R"(mixed = Einsum<equation = "bhji,bjhd->bihd">(weights, v)  y = Reshape(mixed, join))";
  EXPECT_THAT(fuse(parts), HasSubstr("not of matrices"));
}

TEST_P(AttentionTest, GroupsRotatedQueries) {
  recipe.options["attention.rotary"] = "keep";
  const std::string few = Parts::heads("k0", "x", "wk2") + Parts::heads("v0", "x", "wv2");
  Parts parts{.inputs = ", float[s,8] sin, float[s,8] cos",
              .query = Parts::heads("q0", "x", "wq") + rotated("q", "q0"),
              .pairs = few + rotated("k1", "k0") + repeated("k", "k1") + repeated("v", "v0")};
  EXPECT_EQ(fuse(parts), is_standard() ? "4 heads of size 8 in 2 groups, no mask" : unmasked);

  // Heads that are repeated as 0, 1, 0, 1 are no groups.
  parts.pairs = few + repeated("k", "k0", 1) + repeated("v", "v0", 1);
  EXPECT_EQ(fuse(parts), unmasked);
  parts.pairs = few + repeated("k", "k0") + Parts::heads("v", "x", "wv");
  EXPECT_EQ(fuse(parts), unmasked);

  parts.pairs = few + repeated("k", "k0") + repeated("v", "v0");
  parts.inputs += ", float[1,4,s,s] extra";
  parts.mask = "masked = Add(scaled, extra)";
  EXPECT_EQ(fuse(parts), additive);
}

TEST_P(AttentionTest, BroadcastsOneHeadOfKeys) {
  EXPECT_EQ(fuse({.pairs = Parts::heads("k", "x", "wk1") + Parts::heads("v", "x", "wv1")}),
            is_standard() ? "4 heads of size 8 in 1 group, no mask" : unmasked);
}

TEST_P(AttentionTest, ExtendsTheCacheEvenWhenItIsEmpty) {
  Parts parts = with_past();
  parts.mask = future_mask("past");
  for (const auto& [past, count] : {std::pair(4, 5), std::pair(4, 1), std::pair(0, 5)}) {
    sizes["p"] = past;
    sizes["s"] = count;
    EXPECT_EQ(fuse(parts), std::string(causal) + ", with a cache");
    EXPECT_EQ(remaining(), "MatMul MatMul MatMul *");
  }
}

TEST_P(AttentionTest, IsNotCausalIfQueriesIgnoreThePast) {
  Parts parts = with_past();
  parts.mask = future_mask("i0");
  EXPECT_EQ(fuse(parts), std::string(additive) + ", with a cache");
}

TEST_P(AttentionTest, LeavesACacheThatIsReadEarlierOrIsNoCache) {
  Parts parts = with_past();
  parts.outputs += ", float[b,4,t,8] early";
  parts.pairs += " early = Neg(k)";
  parts.mask = future_mask("past");
  EXPECT_EQ(fuse(parts), additive);

  EXPECT_EQ(fuse({.inputs = ", float[b,2,s,8] more",
                  .pairs = Parts::heads("k0", "x", "wk2") + Parts::heads("v0", "x", "wv2") +
                           "k = Concat<axis = 1>(more, k0)  v = Concat<axis = 1>(more, v0)"}),
            unmasked);
}

TEST_P(AttentionTest, KeepsAScaleThatIsPartOfTheCache) {
  Parts parts = with_past();
  parts.pairs = Parts::heads("k0", "x", "wk") + Parts::heads("new_v", "x", "wv") +
                "new_k = Mul(k0, scale)  k = Concat<axis = 2>(old_k, new_k)"
                " v = Concat<axis = 2>(old_v, new_v)";
  EXPECT_EQ(fuse(parts), std::string(unmasked) + ", with a cache");
}

TEST_P(AttentionTest, GroupsACache) {
  const Parts parts{
      .inputs = ", float[b,2,p,8] old_k, float[b,2,p,8] old_v",
      .outputs = ", float[b,2,t,8] all_k, float[b,2,t,8] all_v",
      .pairs = Parts::heads("k0", "x", "wk2") + Parts::heads("v0", "x", "wv2") +
               "all_k = Concat<axis = 2>(old_k, k0)  all_v = Concat<axis = 2>(old_v, v0)" +
               repeated("k", "all_k") + repeated("v", "all_v"),
      .mask = future_mask("past")};
  EXPECT_EQ(fuse(parts),
            is_standard() ? "4 heads of size 8 in 2 groups, causal mask, with a cache" : additive);
}

TEST_P(AttentionTest, AnswersShapesOfWhatItRemoves) {
  Parts parts = with_past();
  parts.outputs += ", int64[?] shapes";
  parts.result +=
      R"( s1 = Shape(q)  s2 = Shape(kt)  s3 = Shape(raw)  s4 = Shape<start = -2>(weights)
      s5 = Shape(mixed)  s6 = Shape<start = 2>(turned)  s7 = Shape(new_v)
      shapes = Concat<axis = 0>(s1, s2, s3, s4, s5, s6, s7))";
  EXPECT_EQ(fuse(parts), std::string(unmasked) + ", with a cache");
  EXPECT_THAT(remaining(), Not(HasSubstr("Transpose")));
}

TEST_P(AttentionTest, TakesNoCacheWhoseNewPartComesFirst) {
  Parts parts = with_past();
  parts.pairs = Parts::heads("new_k", "x", "wk") + Parts::heads("new_v", "x", "wv") +
                "k = Concat<axis = 2>(new_k, old_k)  v = Concat<axis = 2>(new_v, old_v)";
  sizes["p"] = 0;
  EXPECT_EQ(fuse(parts), unmasked);
}

TEST_P(AttentionTest, DoesNotTakeOneNameForOneLength) {
  EXPECT_EQ(fuse_text(opset(GetParam()) +
                      R"(g (float[n,8] q, float[n,8] k) => (float[?,8] y) <int64 one = {1}> {
      kt = Transpose(k)  s = MatMul(q, kt)  a = Shape<end = 1>(q)  b = Shape<end = 1>(k)  size = Concat<axis = 0>(a, b)
      never = ConstantOfShape<value = float[1] {inf}>(size)  gap = Sub(b, a)  past = Squeeze(gap)  from = Add(past, one)
      future = Trilu(never, from)  m = Sub(s, future)  p = Softmax(m)  y = MatMul(p, k) })"),
            "1 head of size 8, additive mask");
}

TEST_P(AttentionTest, KnowsFromALaterReshapeThatTheInputIsNotEmpty) {
  // A length of 0 would make the first Reshape copy another size, but the -1 of the last rules it
  // out.
  EXPECT_EQ(fuse({.query = R"(width = Constant<value_ints = [32]>()
      rows_shape = Concat<axis = 0>(rest, width)
      rows = Reshape(x, rows_shape)
      projected = MatMul(rows, wq)
      leading = Shape<end = 2>(x)
      flat_shape = Concat<axis = 0>(leading, width)
      q_flat = Reshape(projected, flat_shape)
      heads_shape = Concat<axis = 0>(leading, rest, l8)
      q_cut = Reshape(q_flat, heads_shape)
      q = Transpose<perm = [0, 2, 1, 3]>(q_cut))"}),
            unmasked);
}

TEST_P(AttentionTest, LeavesScoresInFloat64) {
  EXPECT_EQ(fuse({.mask = "masked = Cast<to = 11>(scaled)",
                  .softmax = "wide = Softmax(masked)  weights = Cast<to = 1>(wide)"}),
            "its scores are cast to float64");
}

TEST_P(AttentionTest, DoesNotAddAHalfPrecisionMaskInHalfPrecision) {
  tolerance = 5e-3;
  fuse_text(opset(GetParam()) +
            R"(g (float16[b,4,s,8] q, float16[b,1,s,s] mask) => (float16[b,4,s,8] y) {
      kt = Transpose<perm = [0, 1, 3, 2]>(q)  raw = MatMul(q, kt)  m = Add(raw, mask)  p = Softmax(m)  y = MatMul(p, q) })");
  EXPECT_EQ(remaining().ends_with("* Cast"), is_standard()) << remaining();
}

TEST_P(AttentionTest, ComputesInHalfPrecisionUnlessAMaskNeedsMore) {
  Parts parts{
      .inputs = ", bool[b,s] seen",
      .product =
          R"(q16 = Cast<to = 10>(q)  k16 = Cast<to = 10>(k)  kt = Transpose<perm = [0, 1, 3, 2]>(k16)
                  raw = MatMul(q16, kt)  scaled = Cast<to = 1>(raw))",
      .result = R"(w16 = Cast<to = 10>(weights)  v16 = Cast<to = 10>(v)  mixed = MatMul(w16, v16)
                  turned = Transpose<perm = [0, 2, 1, 3]>(mixed)  y16 = Reshape(turned, join)  y = Cast<to = 1>(y16))"};
  tolerance = 5e-3;
  EXPECT_EQ(fuse(parts), unmasked);
  parts.mask = "wide = Unsqueeze(seen, middle)  masked = Where(wide, scaled, lowest)";
  EXPECT_EQ(fuse(parts), additive);
}

}  // namespace
}  // namespace tare::testing
