#include <gmock/gmock.h>

#include "core/pipeline/recipe_file.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// A rotation of x, which has 2 heads of size 8. Each part can be replaced.
struct RotaryParts {
  std::string x = "float[b,2,s,8] x";
  std::string angles = "float[b,1,s,4] angles";
  /// Gives cos and sin.
  std::string tables = "both = Concat<axis = -1>(angles, angles)  cos = Cos(both)  sin = Sin(both)";
  /// Gives lower and upper.
  std::string halves = "lower = Slice(x, zero, four, last)  upper = Slice(x, four, end, last)";
  std::string result = R"(
      negated = Neg(upper)
      swapped = Concat<axis = -1>(negated, lower)
      kept = Mul(cos, x)
      turned = Mul(swapped, sin)
      y = Add(kept, turned))";

  Snapshot model(int version) const {
    return parse(fmt::format(R"({} g ({}, {}) => (float[?,?,?,?] y)
        <int64[1] zero = {{0}}, int64[1] four = {{4}}, int64[1] last = {{-1}}, int64[1] end = {{99}},
         int64[2] fours = {{4, 4}}, float[2,8] stored = {{1, 2, 3, 4, 1, 2, 3, 4, 5, 6, 7, 8, 5, 6, 7, 8}},
         float[2,8] uneven = {{1, 2, 3, 4, 1, 2, 3, 4, 5, 6, 7, 8, 5, 6, 7, 9}}> {{ {} {} {} }})",
                             opset(version, 11), x, angles, tables, halves, result));
  }
};

class Rotary : public ::testing::TestWithParam<int> {
 protected:
  bool is_fused(const RotaryParts& parts) const {
    const std::string left = operators(*run_verified(parts.model(GetParam()), "attention").model);
    return left.find("RotaryEmbedding") != std::string::npos &&
           left.find("Mul") == std::string::npos;
  }
  std::string refusal(const RotaryParts& parts, Recipe recipe = {}) const {
    const Outcome outcome = run_passes(parts.model(GetParam()), "attention", std::move(recipe));
    EXPECT_THAT(operators(*outcome.model), Not(HasSubstr("RotaryEmbedding")));
    return skips(outcome);
  }
};

INSTANTIATE_TEST_SUITE_P(Opsets, Rotary, ::testing::Values(18, 23));

TEST_P(Rotary, IsFusedInEachSpelling) {
  EXPECT_TRUE(is_fused({}));
  EXPECT_TRUE(is_fused({.halves = "lower, upper = Split<axis = 3>(x, fours)"}));
  EXPECT_TRUE(is_fused({.tables = "cos = Cos(angles)  sin = Sin(angles)", .result = R"(
      lc = Mul(cos, lower)
      us = Mul(upper, sin)
      uc = Mul(upper, cos)
      ls = Mul(lower, sin)
      first = Sub(lc, us)
      second = Add(ls, uc)
      y = Concat<axis = 3>(first, second))"}));
}

TEST_P(Rotary, TakesTablesThatBroadcastAndHeadsAfterTheLength) {
  EXPECT_TRUE(is_fused({.x = "float[3,2,s,8] x", .angles = "float[s,4] angles"}));
  EXPECT_TRUE(is_fused({.x = "float[b,s,2,8] x", .angles = "float[b,s,1,4] angles"}));
  EXPECT_TRUE(
      is_fused({.x = "float[b,3,2,8] x", .tables = "cos = Cos(stored)  sin = Sin(stored)"}));
}

TEST_P(Rotary, StaysUnlessBothHalvesTurnAlike) {
  EXPECT_THAT(refusal({.angles = "float[b,1,s,8] angles",
                       .tables = "cos = Cos(angles)  sin = Sin(angles)"}),
              HasSubstr("same angles"));
  EXPECT_THAT(refusal({.x = "float[b,3,2,8] x", .tables = "cos = Cos(stored)  sin = Sin(uneven)"}),
              HasSubstr("same angles"));
  EXPECT_EQ(
      refusal({.halves = "upper = Slice(x, zero, four, last)  lower = Slice(x, four, end, last)"}),
      "");
}

TEST_P(Rotary, StaysWhereTheAnglesVaryByHeadOrStretchTheBatch) {
  EXPECT_THAT(refusal({.x = "float[b,2,5,8] x", .angles = "float[b,2,5,4] angles"}),
              HasSubstr("head to head"));
  EXPECT_THAT(refusal({.angles = "float[other,1,s,4] angles"}), HasSubstr("stretch"));
}

TEST_P(Rotary, IsNotFusedByARecipeOfVersionOne) {
  const auto options_of = [](int version) {
    return parse_recipe(fmt::format(R"({{"version": {}, "passes": ["attention"]}})", version))
        .options;
  };
  EXPECT_EQ(refusal({}, {.options = options_of(1)}), "");
  EXPECT_TRUE(options_of(2).empty());
}

TEST(RotaryTarget, StandardOnnxHasItOnlyFromOpset23) {
  const auto left = [](int version) {
    return operators(
        *run_passes(RotaryParts().model(version), "attention", {.target = &find_target("standard")})
             .model);
  };
  EXPECT_THAT(left(18), Not(HasSubstr("RotaryEmbedding")));
  EXPECT_THAT(left(23), HasSubstr("RotaryEmbedding"));
}

}  // namespace
}  // namespace tare::testing
