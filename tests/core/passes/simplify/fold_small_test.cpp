#include <gmock/gmock.h>

#include "core/pipeline/registry.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

/// A weight of 1 MiB, and a mask of `size`² floats that three nodes build.
Snapshot masked_model(int size, bool has_unused_weight) {
  return parse(fmt::format(R"(g (float[n,512] x) => (float[n,512] y, float[?,?] z)
      <float[512,512] w = {{1}}, float zero = {{0}}, float one = {{1}}, float size = {{{}}},
       int64[1] axis = {{1}} {}> {{
        y = MatMul(x, w)
        steps = Range(zero, size, one)
        column = Unsqueeze(steps, axis)
        mask = Sub(column, steps)
        total = ReduceSum(x)
        z = Add(mask, total)
      }})",
                           size, has_unused_weight ? ", float[256,256] unused = {2}" : ""));
}

bool has_mask_nodes(const Outcome& outcome) {
  return operators(*outcome.model).find("Sub") != std::string::npos;
}

TEST(FoldSmall, SpendsOtherSavingsOnFewerNodes) {
  const Outcome outcome = run_verified(masked_model(32, true), "prune,fold-small");
  EXPECT_EQ(operators(*outcome.model), "MatMul ReduceSum Add");
  EXPECT_LT(outcome.after.file_bytes, outcome.before.file_bytes);
}

TEST(FoldSmall, NeedsSavingsAndSpendsAtMostOnePercent) {
  EXPECT_TRUE(has_mask_nodes(run_passes(masked_model(32, false), "prune,fold-small")));
  EXPECT_TRUE(has_mask_nodes(run_passes(masked_model(64, true), "prune,fold-small")));
}

TEST(FoldSmall, ThePercentHoldsForAllItsRunsTogether) {
  const Outcome outcome =
      run_passes(parse(R"(g (float[n,512] x, float[1] s) => (float[n,512] y, float[?] z)
      <float[512,512] w = {1}, float[256,256] unused = {2}, int64[1] size = {2000}> {
        y = MatMul(x, w)
        ones = ConstantOfShape<value = float[1] {1}>(size)
        twos = ConstantOfShape<value = float[1] {2}>(size)
        z = Sum(s, ones, twos)
      })"),
                 "prune,fold-small");
  EXPECT_EQ(operators(*outcome.model), "MatMul ConstantOfShape Sum");
}

TEST(FoldSmall, IsPartOfSimplifyAndNotOfSmallest) {
  const Snapshot model = masked_model(32, true);
  EXPECT_FALSE(has_mask_nodes(run_passes(model, "", {find_preset("simplify").passes})));
  EXPECT_TRUE(has_mask_nodes(run_passes(model, "", {find_preset("smallest").passes})));
}

TEST(FoldSmall, LeavesATiedWeightStoredOnce) {
  const Outcome outcome = run_passes(parse(R"(g (float[n,32] x) => (float[n,32] y)
      <float[32,32] w = {1}, float[32,32] turned = {-1}, float[512,512] unused = {2}> {
        h = MatMul(x, w)
        y = MatMul(h, turned)
      })"),
                                     "prune,tie,fold-small");
  EXPECT_EQ(operators(*outcome.model), "Transpose MatMul MatMul");
  EXPECT_TRUE(outcome.passes.back().changes.empty());
}

}  // namespace
}  // namespace tare::testing
