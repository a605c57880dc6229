// Masks, with rows that they hide throughout, and what else may happen to scores.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/pipeline/verify.h"
#include "tests/core/passes/attention/blocks.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

Parts padded(const std::string& mask) {
  return {.inputs = ", bool[b,s] seen", .mask = "wide = Unsqueeze(seen, middle) " + mask};
}

/// Gives `down` and `along`, the positions of queries and keys.
const std::string positions =
    "x_shape = Shape(x)  count = Gather(x_shape, i1)  along = Range(i0, count, i1)"
    " down = Unsqueeze(along, l1) ";

/// Gives `allowed`, cut from a stored table of 8 by 8 that is true up to this diagonal.
std::string from_table(int diagonal) {
  std::vector<int> cells;
  cells.reserve(64);
  for (int i = 0; i < 64; ++i) cells.push_back(i % 8 - i / 8 <= diagonal ? 1 : 0);
  return fmt::format(
      "table = Constant<value = bool[1,1,8,8] {{{}}}>()  length = Shape<start = 1, end = 2>(x)"
      " rows = Slice(table, l0, length, l2)  allowed = Slice(rows, l0, length, l3) ",
      fmt::join(cells, ","));
}

TEST_P(AttentionTest, PadsByAddOrWhere) {
  for (const char* mask : {
           "extra = Where(wide, zero, lowest)  masked = Add(scaled, extra)",
           "extra = Where(wide, zero, never)  masked = Add(extra, scaled)",
           "extra = Where(wide, zero, mild)  masked = Sub(scaled, extra)",
           "masked = Where(wide, scaled, lowest)",
           "masked = Where(wide, scaled, never)",
           "masked = Where(wide, scaled, low)",
           "hidden = Not(wide)  masked = Where(hidden, low, scaled)",
           "size = Shape(scaled)  full = Expand(wide, size)  masked = Where(full, scaled, lowest)",
           "extra = Where(wide, zero, mild)  sum = Add(scaled, extra)  masked = Mul(sum, two)",
           "extra = Where(wide, zero, never)  sum = Add(scaled, extra)  masked = Max(sum, lowest)",
       }) {
    EXPECT_EQ(fuse(padded(mask)), additive) << mask;
  }
}

TEST_P(AttentionTest, BroadcastsMasksAsAddDoes) {
  sizes["unit"] = 1;
  sizes["three"] = 3;
  for (const char* shape :
       {"[s]", "[s,s]", "[s,1]", "[4,s,s]", "[b,4,1,s]", "[1,1,unit,s]", "[unit,1,s,unit]"}) {
    EXPECT_EQ(fuse({.inputs = fmt::format(", float{} extra", shape),
                    .mask = "masked = Add(scaled, extra)"}),
              additive)
        << shape;
  }
  sizes["b"] = 1;
  EXPECT_EQ(
      fuse({.inputs = ", float[three,1,s,s] extra",
            .outputs = ", int64[4] before, int64[4] after",
            .mask = "masked = Add(scaled, extra) before = Shape(scaled) after = Shape(masked)"}),
      additive);
  EXPECT_EQ(fuse({.inputs = ", float[2,1,1,1,s] extra",
                  .mask = "sum = Add(scaled, extra)  masked = Reshape(sum, cut)"}),
            "a mask adds an axis to its scores");
}

TEST_P(AttentionTest, FailsAtRunTimeIfAMaskHasRowsForMoreQueries) {
  const Snapshot model = parse(
      Parts{.inputs = ", float[1,1,rows,1] extra", .mask = "masked = Add(scaled, extra)"}.text(
          GetParam()));
  Progress progress;
  const Verification verification =
      verify(model, run_passes(model, "attention"),
             {{.inputs = {.sizes = {{"s", 1}, {"rows", 3}}}}}, progress);
  EXPECT_EQ(verification.verdict, Verification::Verdict::different);
  EXPECT_FALSE(verification.result) << summarize(verification);
}

TEST_P(AttentionTest, ProvesAMaskCausal) {
  for (
      const std::string& mask : {
          positions + "future = Greater(along, down)  masked = Where(future, never, scaled)",
          positions + "known = LessOrEqual(along, down)  masked = Where(known, scaled, low)",
          positions +
              R"(future = Less(down, along)  real = Cast<to = 1>(future)  extra = Mul(real, lowest)
               masked = Add(scaled, extra))",
          from_table(0) + "masked = Where(allowed, scaled, lowest)",
          std::string(
              R"(size = Shape<start = 2>(scaled)  ones = Expand(one, size)  lower = Trilu<upper = 0>(ones)
               future = Equal(lower, zero)  extra = Where(future, never, zero)  masked = Add(scaled, extra))"),
          std::string(
              R"(size = Shape<start = 2>(scaled)  full = Expand(never, size)  extra = Trilu(full, i1)
               masked = Add(scaled, extra))"),
      }) {
    EXPECT_EQ(fuse({.mask = mask}), causal) << mask;
    EXPECT_EQ(remaining(), "MatMul MatMul MatMul *") << mask;
  }
}

TEST_P(AttentionTest, TakesNothingElseForCausal) {
  for (const std::string& mask : {
           positions +
               "future = GreaterOrEqual(along, down)  masked = Where(future, lowest, scaled)",
           positions + "past = Less(along, down)  masked = Where(past, lowest, scaled)",
           positions + "future = Greater(along, down)  masked = Where(future, scaled, lowest)",
           positions + "future = Greater(along, down)  extra = Where(future, mild, zero)"
                       " masked = Add(scaled, extra)",
           positions + "future = Greater(along, i2)  masked = Where(future, lowest, scaled)",
           positions +
               R"(future = Greater(along, down)  start = Sub(down, i2)  old = Less(along, start)
               hidden = Or(future, old)  masked = Where(hidden, lowest, scaled))",
           from_table(1) + "masked = Where(allowed, scaled, lowest)",
       }) {
    EXPECT_EQ(fuse({.mask = mask}), additive) << mask;
  }
  // A triangle over another sequence, which the two operators would align differently.
  EXPECT_EQ(
      fuse(
          {.inputs = ", float[b,4,frames,8] k, float[b,4,frames,8] v",
           .pairs = "",
           .mask =
               R"(size = Shape<start = 2>(scaled)  full = Expand(never, size)  extra = Trilu(full, i1)
                      masked = Add(scaled, extra))"}),
      additive);
}

TEST_P(AttentionTest, LetsScoresPassAModerateMask) {
  Parts parts{.product = R"(huge = Constant<value_float = 100000.0>()
                  kt = Transpose<perm = [0, 1, 3, 2]>(k)
                  raw = MatMul(q, kt)
                  scaled = Mul(raw, huge))",
              .mask = positions + R"(future = Greater(along, down)
                  extra = Where(future, moderate, zero)
                  masked = Add(scaled, extra))"};
  EXPECT_EQ(fuse(parts), additive);
  parts.mask =
      positions + "future = Greater(along, down)  masked = Where(future, moderate, scaled)";
  EXPECT_THAT(fuse(parts), HasSubstr("others may be lower"));
}

TEST_P(AttentionTest, GivesAttentionNoRowThatIsAllTheLowestFloat) {
  // Newer runtimes than that of the tests answer such a row with zeros.
  EXPECT_EQ(fuse(padded("masked = Where(wide, scaled, lowest)")), additive);
  EXPECT_EQ(remaining().ends_with("ReduceMax Max Sub Sub *"), is_standard()) << remaining();
}

TEST_P(AttentionTest, DropsAMaskOfZeros) {
  EXPECT_EQ(fuse({.mask = "size = Shape(scaled)  extra = ConstantOfShape(size)"
                          " masked = Add(scaled, extra)"}),
            unmasked);
  EXPECT_EQ(remaining(), "MatMul MatMul MatMul *");
}

TEST_P(AttentionTest, KeepsLeftPaddingBesideACausalMask) {
  for (const char* future : {"lowest", "never"}) {
    for (const char* padding : {"lowest", "never"}) {
      EXPECT_EQ(
          fuse(padded(from_table(0) +
                      fmt::format("early = Where(allowed, scaled, {})"
                                  " extra = Where(wide, zero, {})  masked = Add(early, extra)",
                                  future, padding))),
          additive);
    }
  }
}

TEST_P(AttentionTest, AddsABiasByPositionWithoutAScale) {
  Parts parts =
      padded(positions + R"(distance = Sub(along, down)  picked = Gather(by_distance, distance)
      extra = Transpose<perm = [2, 0, 1]>(picked)  sum = Add(scaled, extra)  masked = Where(wide, sum, low))");
  parts.product = "kt = Transpose<perm = [0, 1, 3, 2]>(k)  scaled = MatMul(q, kt)";
  EXPECT_EQ(fuse(parts), additive);
}

TEST_P(AttentionTest, MovesTheGuardAgainstNaNToTheResult) {
  Parts parts = padded("extra = Where(wide, zero, never)  masked = Add(scaled, extra)");
  parts.softmax = "soft = Softmax(masked)  bad = IsNaN(soft)  weights = Where(bad, zero, soft)";
  EXPECT_EQ(fuse(parts), additive);
  EXPECT_THAT(remaining(), ::testing::EndsWith("* IsNaN Where"));

  EXPECT_EQ(fuse({.softmax = parts.softmax}), unmasked);
  EXPECT_EQ(remaining(), "MatMul MatMul MatMul *");
  parts.softmax = "soft = Softmax(masked)  bad = IsNaN(soft)  weights = Where(bad, one, soft)";
  EXPECT_THAT(fuse(parts), HasSubstr("nothing like the Where after"));
}

TEST_P(AttentionTest, SeesThroughASteadiedSoftmaxAndDropout) {
  EXPECT_EQ(fuse({.mask = "most = ReduceMax(scaled, rest)  masked = Sub(scaled, most)",
                  .softmax = "soft = Softmax(masked)  weights = Dropout(soft, scale)"}),
            unmasked);
  EXPECT_THAT(fuse({.mask = "most = ReduceMax(scaled, l2)  masked = Sub(scaled, most)"}),
              HasSubstr("nothing like the Sub"));
  EXPECT_THAT(fuse({.inputs = ", bool trains",
                    .softmax = "soft = Softmax(masked)  weights = Dropout(soft, scale, trains)"}),
              HasSubstr("nothing like the Dropout"));
}

TEST_P(AttentionTest, LeavesFillsThatNoBiasReproduces) {
  EXPECT_THAT(fuse(padded("masked = Where(wide, scaled, mild)")), HasSubstr("no mask"));
  EXPECT_THAT(
      fuse(padded(from_table(0) + "early = Where(allowed, scaled, low)"
                                  " extra = Where(wide, zero, low) masked = Add(early, extra)")),
      HasSubstr("masked throughout"));
}

TEST_P(AttentionTest, LeavesOtherMathematics) {
  EXPECT_EQ(fuse({.softmax = "weights = Softmax<axis = 2>(masked)"}),
            "it does not normalize over the keys");
  EXPECT_THAT(fuse({.mask = "masked = Tanh(scaled)"}), HasSubstr("nothing like the Tanh before"));
  EXPECT_THAT(fuse({.mask = "masked = Max(scaled, zero)"}), HasSubstr("nothing like the Max"));
  EXPECT_THAT(fuse({.mask = "masked = Sub(one, scaled)"}), HasSubstr("nothing like the Sub"));
  EXPECT_THAT(fuse({.mask = "masked = Add(scaled, scaled)"}), HasSubstr("needed elsewhere"));
  EXPECT_THAT(fuse({.softmax = "soft = Softmax(masked)  weights = Mul(soft, two)"}),
              HasSubstr("nothing like the Mul after"));
  EXPECT_THAT(fuse({.softmax = "soft = Softmax(masked)"
                               " weights = Transpose<perm = [0, 1, 3, 2]>(soft)"}),
              HasSubstr("nothing like the Transpose after"));
  EXPECT_THAT(fuse({.mask = "masked = Relu(scaled)"}), HasSubstr("do not come from a product"));
  EXPECT_THAT(fuse({.result = "y = ReduceSum<keepdims = 0>(weights, l1)"}),
              HasSubstr("it is no attention"));
}

}  // namespace
}  // namespace tare::testing
