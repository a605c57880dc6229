#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/commands/choices.h"
#include "core/pipeline/recipe_file.h"
#include "core/pipeline/registry.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

Outcome with_shapes(const Snapshot& model, const std::string& shapes,
                    const std::string& passes = "shapes") {
  return run_passes(model, passes, {.options = {{"shapes.inputs", shapes}}});
}

Outcome verified_shapes(std::string_view text, const std::string& shapes,
                        const std::string& passes = "shapes") {
  return run_verified(parse(text), passes, {.options = {{"shapes.inputs", shapes}}});
}

std::string shapes_refusal(std::string_view text, const std::string& shapes) {
  return error_of([&] { with_shapes(parse(text), shapes); });
}

std::string interface_of(const Outcome& outcome) {
  std::string text;
  const Graph& graph = outcome.model->graph(main_graph);
  for (const auto& infos : {*graph.inputs, *graph.outputs}) {
    for (const ValueInfo& info : infos)
      text += fmt::format("{} {}; ", outcome.model->value(info.value).name,
                          format_shape(*info.type->shape));
  }
  return text;
}

constexpr const char* two_inputs = R"(g (float[n,t] x, float[n,t] mask) => (float[n,t] y) {
  y = Mul(x, mask)
})";

TEST(Shapes, FixedSizesFoldWhatFollows) {
  const Outcome outcome = verified_shapes(R"(g (float[n,3,h] x) => (float[?,?] y)
      <int64[1] zero = {0}, int64[1] one = {1}, int64[1] rest = {-1}> {
    shape = Shape(x)
    batch = Slice(shape, zero, one)
    target = Concat<axis = 0>(batch, rest)
    y = Reshape(x, target)
  })",
                                          "x=5,3,7", "shapes,fold-shapes,prune");
  EXPECT_EQ(operators(*outcome.model), "Reshape");
  EXPECT_EQ(interface_of(outcome), "x 5×3×7; y 5×21; ");
}

TEST(Shapes, ANamedDimensionChangesInEveryInput) {
  EXPECT_EQ(interface_of(verified_shapes(two_inputs, "x=2,?")), "x 2×t; mask 2×t; y 2×t; ");
  EXPECT_EQ(interface_of(verified_shapes(two_inputs, "t=9;n=rows")),
            "x rows×9; mask rows×9; y rows×9; ");
  EXPECT_EQ(interface_of(verified_shapes(two_inputs, "x=4,3;mask=1,3")),
            "x 4×3; mask 1×3; y 4×3; ");
}

TEST(Shapes, AWrongRequestIsNamed) {
  EXPECT_THAT(shapes_refusal(two_inputs, "z=1"), HasSubstr("its inputs are x (n×t), mask (n×t)"));
  EXPECT_THAT(shapes_refusal(two_inputs, "x=1"), HasSubstr("takes 2 dimensions"));
  EXPECT_THAT(shapes_refusal(two_inputs, "x=1x3"), HasSubstr("not \"1x3\""));
  EXPECT_THAT(shapes_refusal(two_inputs, "x=1,"), HasSubstr("not \"\""));
  EXPECT_THAT(shapes_refusal(two_inputs, "x=1,2;x=1,3"), HasSubstr("twice"));
  EXPECT_THAT(shapes_refusal(two_inputs, "x=1,2;mask=1,3"), HasSubstr("the Mul node \"y\""));
}

constexpr const char* flattening = R"(g (float[1,4,2] x) => (float[1,8] y)
    <int64[2] target = {1, -1}, float[1,4,2] active> {
  active = Relu(x)
  y = Reshape(active, target)
})";

TEST(Shapes, OpeningTheBatchMendsReshapesAndDeclarations) {
  const Snapshot model = parse(flattening);
  const Outcome outcome = with_shapes(model, "x=N,4,2");
  EXPECT_EQ(interface_of(outcome), "x N×4×2; y N×8; ");
  EXPECT_EQ(describe(*outcome.model->value(value_named(*outcome.model, "active")).type),
            "float32 N×4×2");
  Progress progress;
  const Verification verification = verify(model, outcome, {}, progress);
  EXPECT_EQ(verification.verdict, Verification::Verdict::passed);
  EXPECT_GT(verification.sizes.at("N"), 1);
  EXPECT_EQ(interface_of(verified_shapes(flattening, "x=5,4,2")), "x 5×4×2; y 5×8; ");
}

TEST(Shapes, TheBatchIsFollowedThroughMergedAxes) {
  verified_shapes(R"(g (float[1,5,6] x) => (float[1,5,6] y)
      <int64[3] heads = {5, 2, 3}, int64[2] rows = {5, 6}, int64[3] steps = {5, 1, 6}> {
    time_first = Transpose<perm = [1, 0, 2]>(x)
    by_head = Reshape(time_first, heads)
    weights = Softmax(by_head)
    flat = Reshape(weights, rows)
    again = Reshape(flat, steps)
    y = Transpose<perm = [1, 0, 2]>(again)
  })",
                  "x=N,5,6");
  verified_shapes(R"(g (float[1,t,6] x) => (float[2,t,3] y)
      <int64[4] heads = {1, -1, 2, 3}, int64[3] merged = {2, -1, 3}> {
    by_head = Reshape(x, heads)
    head_first = Transpose<perm = [0, 2, 1, 3]>(by_head)
    y = Reshape(head_first, merged)
  })",
                  "x=N,t,6");
}

TEST(Shapes, ResizesTokensAndStatesFollowTheBatch) {
  verified_shapes(R"(g (float[1,1,2,4] x) => (float[1,1,3] y)
      <int64[4] sizes = {1, 1, 4, 4}, int64[3] rows = {1, 4, 4}, float[1,1,4] token = {1},
       float[1,3,4] w = {2}, float[1,3,3] r = {3}, float[1,1,3] state = {4}> {
    larger = Resize(x, , , sizes)
    patches = Reshape(larger, rows)
    tokens = Concat<axis = 1>(token, patches)
    steps = Transpose<perm = [1, 0, 2]>(tokens)
    all, y = RNN<hidden_size = 3>(steps, w, r, , , state)
  })",
                  "x=N,1,2,4");
}

TEST(Shapes, AModelThatMixesOrDropsRowsIsRefused) {
  EXPECT_THAT(shapes_refusal(R"(g (float[1,4] x) => (float[1,4] y) {
    mean = ReduceMean(x)
    y = Sub(x, mean)
  })",
                             "x=N,4"),
              HasSubstr("at a batch of 3, the output \"y\" is off"));
  EXPECT_THAT(shapes_refusal(R"(g (float[1,4] x) => (float[4] y) <int64 first = {0}> {
    y = Gather(x, first)
  })",
                             "x=N,4"),
              HasSubstr("does not hold 3 times"));
}

TEST(Shapes, RowsThatMixThroughALengthOrAreCutOffAreRefused) {
  EXPECT_THAT(shapes_refusal(R"(g (float[1,4] x, int64[1] lengths) => (float[1,4] y) {
    longest = ReduceMax(lengths)
    factor = Cast<to = 1>(longest)
    y = Mul(x, factor)
  })",
                             "x=N,4;lengths=N"),
              HasSubstr("is off"));
  EXPECT_THAT(shapes_refusal(R"(g (float[1,4] x) => (float[1,2] y)
      <int64[2] starts = {0, 0}, int64[2] ends = {100, 2}> { y = Slice(x, starts, ends) })",
                             "x=N,4"),
              HasSubstr("only 100 rows"));
}

TEST(Shapes, AReshapeThatMovesTheBatchBecomesATranspose) {
  verified_shapes(R"(g (float[1,7,4] x) => (float[1,7,2] y)
      <int64[3] time_first = {7, 1, 4}, int64[3] batch_first = {1, 7, 2}, float[1,2,4] w = {1}, float[1,2,2] r = {2}> {
    steps = Reshape(x, time_first)
    states = RNN<hidden_size = 2>(steps, w, r)
    y = Reshape(states, batch_first)
  })",
                  "x=N,7,4");
}

TEST(Shapes, AReshapeThatMovesTheBatchMayAlsoMergeAxes) {
  verified_shapes(R"(g (float[7,1,4] x) => (float[7,1,4] y)
      <int64[3] joined = {7, 1, 4}, float[2,2,4] w = {1}, float[2,2,2] r = {2}> {
    states = RNN<hidden_size = 2, direction = "bidirectional">(x, w, r)
    y = Reshape(states, joined)
  })",
                  "x=7,N,4");
}

TEST(Shapes, EachBranchIsMendedAndTried) {
  constexpr const char* branches =
      R"(g (float[1,4] x, bool c) => (float[1,2,2] y) <int64[3] k = {{1, 2, 2}}> {{
    y = If(c) <then_branch = t () => (float[1,2,2] a) {{ m = {} a = Reshape(m, k) }},
               else_branch = e () => (float[1,2,2] b) {{ m = {} b = Reshape(m, k) }}>
  }})";
  const char* mixing = "Softmax<axis = 0>(x)";
  verified_shapes(fmt::format(branches, "Neg(x)", "Abs(x)"), "x=N,4");
  EXPECT_THAT(shapes_refusal(fmt::format(branches, mixing, "Abs(x)"), "x=N,4"),
              HasSubstr("is off"));
  EXPECT_THAT(shapes_refusal(fmt::format(branches, "Abs(x)", mixing), "x=N,4"),
              HasSubstr("is off"));
}

TEST(Shapes, ABranchThatNeverRanLeavesTheBatchUnverified) {
  const Snapshot model = parse(R"(g (float[1,4] x) => (float[1,4] y) <float limit = {1000000.0}> {
    peak = ReduceMax<keepdims = 0>(x)
    is_loud = Greater(peak, limit)
    y = If(is_loud) <then_branch = t () => (float[1,4] a) { a = Softmax<axis = 0>(x) },
                     else_branch = e () => (float[1,4] b) { b = Neg(x) }>
  })");
  Progress progress;
  const Verification verification = verify(model, with_shapes(model, "x=N,4"), {}, progress);
  EXPECT_EQ(verification.verdict, Verification::Verdict::not_verified);
  EXPECT_THAT(verification.reason, HasSubstr("never ran"));
}

TEST(Shapes, AnotherSizeIsRefusedIfBuiltInAndIsNeverVerified) {
  EXPECT_THAT(shapes_refusal(R"(g (float[1,4] x) => (float[1,2] y) <float[4,2] w = {1}> {
    y = MatMul(x, w)
  })",
                             "x=1,width"),
              HasSubstr("the MatMul node \"y\" needs the old size"));
  const Snapshot model = parse("g (float[1,4] x) => (float[1,4] y) { y = Relu(x) }");
  for (const char* shapes : {"x=1,6", "x=N,width"}) {
    Progress progress;
    const Verification verification = verify(model, with_shapes(model, shapes), {}, progress);
    EXPECT_EQ(verification.verdict, Verification::Verdict::not_verified);
    EXPECT_THAT(verification.reason, HasSubstr("takes only 4 at axis 1"));
  }
}

TEST(Shapes, VerificationFindsAWrongStepOnEitherSide) {
  const Snapshot model = parse(flattening);
  const Outcome opened = with_shapes(model, "x=N,4,2");
  const auto verdict_on = [&](const std::vector<Step>& steps) {
    Progress progress;
    return verify(model, {.model = steps.back().model, .steps = steps}, {}, progress).verdict;
  };
  // Right for one row, and wrong for more.
  const Snapshot unmended =
      parse(R"(g (float[N,4,2] x) => (float[?,?] y) <int64[2] target = {1, -1}> {
    active = Relu(x)
    y = Reshape(active, target)
  })");
  EXPECT_EQ(verdict_on({{&find_pass("shapes"), unmended}}), Verification::Verdict::different);
  EXPECT_EQ(verdict_on({opened.steps[0], {&find_pass("chains"), unmended}}),
            Verification::Verdict::different);
}

TEST(Shapes, TheFlagIsShortForThePassAndItsOption) {
  const Recipe recipe = commands::make_recipe({.shapes = {"x=2,3", "mask=1,3"}});
  const Snapshot model = parse(two_inputs);
  const Recipe replayed = parse_recipe(recipe_json(recipe, *model));
  EXPECT_EQ(interface_of(run_passes(model, "", replayed)), "x 2×3; mask 1×3; y 2×3; ");
}

}  // namespace
}  // namespace tare::testing
