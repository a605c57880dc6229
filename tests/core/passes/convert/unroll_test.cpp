#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/support/running.h"

namespace tare::testing {
namespace {

/// `step` computes the next state `t`, and whether to go `on`.
std::string loop_model(std::string_view count, std::string_view step) {
  return fmt::format(R"(g (float[4] x, int64 n) => (float[4] y, float[?,4] trace)
      <int64 zero = {{0}}, int64 two = {{2}}, int64 many = {{1000}}, bool yes = {{1}}> {{
    y, trace = Loop({}, x) <body = b (int64 i, bool go, float[4] s) => (bool on, float[4] t, float[4] seen)
        <float[4] w = {{1}}> {{
      {}
      seen = Neg(s)
    }}>
  }})",
                     count, step);
}

TEST(Unroll, CopiesTheBodyAndStoresItsWeightsOnce) {
  const Outcome outcome = run_verified(parse(loop_model("two, yes", R"(on = Identity(go)
      turn = Cast<to = 1>(i)
      t = Sum(s, w, turn))")),
                                       "unroll,identity,prune");
  EXPECT_EQ(operators(*outcome.model), "Cast Sum Neg Unsqueeze Cast Sum Neg Unsqueeze Concat");
  EXPECT_EQ(outcome.after.weight_bytes, 16 + 3 * 8);
}

TEST(Unroll, FollowsAConditionOnTheCounter) {
  EXPECT_EQ(operators_after("unroll,identity,prune", loop_model("many, yes", R"(on = Less(i, two)
      t = Sin(s))")),
            "Sin Neg Unsqueeze Sin Neg Unsqueeze Sin Neg Unsqueeze Concat");
}

TEST(Unroll, ReachesNestedLoopsAndCarriesSequences) {
  const std::string text =
      opset(13, 7) + R"(g (float[4] x) => (float[?] y) <int64 two = {2}, bool yes = {1}> {
    none = SequenceEmpty()
    parts = Loop(two, yes, none) <body = outer (int64 i, bool go, seq(float[4]) s) => (bool on, seq(float[4]) t) {
      on = Identity(go)
      part = Loop(two, yes, x) <body = inner (int64 j, bool more, float[4] a) => (bool next, float[4] b) {
        next = Identity(more)
        b = Sin(a)
      }>
      t = SequenceInsert(s, part)
    }>
    y = ConcatFromSequence<axis = 0>(parts)
  })";
  EXPECT_EQ(operators_after("unroll,identity,prune", text),
            "SequenceEmpty Sin Sin SequenceInsert Sin Sin SequenceInsert ConcatFromSequence");
}

TEST(Unroll, SaysWhyALoopStays) {
  const std::string plain = "on = Identity(go)\n t = Sin(s)";
  const std::vector<std::array<std::string, 3>> cases{
      {"n, yes", plain, "only at run time"},
      {"two, yes", "on = Less(i, n)\n t = Sin(s)", "only at run time"},
      {"many, ", "on = Less(i, two)\n t = Sin(s)", "only at run time"},
      {"many, yes", plain, "more than 256 times"},
      {"zero, yes", plain, "never runs"},
      {"two, yes", "on = Identity(go)\n t = RandomNormalLike<seed = 1.0>(s)", "random"},
  };
  for (const auto& [count, step, reason] : cases) {
    const Outcome outcome = run_passes(parse(loop_model(count, step)), "unroll");
    EXPECT_TRUE(outcome.steps.empty()) << reason;
    EXPECT_THAT(skips(outcome), ::testing::HasSubstr(reason));
  }
}

}  // namespace
}  // namespace tare::testing
