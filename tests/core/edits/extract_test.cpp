#include "core/edits/extract.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/ir/validate.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

Edit part_of(std::string_view text, const std::vector<std::string>& inputs,
             const std::vector<std::string>& outputs) {
  const Snapshot model = parse(text);
  Progress progress;
  Edit part = extract(model, find_values(*model, inputs), find_values(*model, outputs), progress);
  validate(*part.model);
  return part;
}

std::string declared_ends(const Edit& part) {
  std::string text;
  const Graph& graph = part.model->graph(main_graph);
  for (const auto& infos : {*graph.inputs, *graph.outputs}) {
    for (const ValueInfo& info : infos)
      text += fmt::format("{}: {}; ", part.model->value(info.value).name, describe(*info.type));
  }
  return text;
}

TEST(Extract, RunsTheModelForATypeThatInferenceDoesNotKnow) {
  const std::string text = opset(17) + R"(g (float[n,4] x) => (int64[2] y) {
    first = com.microsoft.FastGelu(x)
    second = com.microsoft.FastGelu(first)
    y = Shape(second)
  })";
  const Edit part = part_of(text, {"first"}, {"second"});
  EXPECT_EQ(declared_ends(part), "first: float32 ?×?; second: float32 ?×?; ");
  EXPECT_EQ(checker_complaint(part.model), "");
}

TEST(Extract, DoesWithoutWhatNoRunCanTell) {
  const std::string text = opset(17) + R"(g (float[4] x) => (float[4] y) {
    first = local.Unknown(x)
    second = local.Unknown(first)
    y = Relu(second)
  })";
  EXPECT_EQ(declared_ends(part_of(text, {"second"}, {})), "second: float32 4; y: float32 4; ");
  EXPECT_THAT(part_of(text, {}, {"first"}).notes,
              ::testing::ElementsAre(::testing::HasSubstr("The type of \"first\" is not known")));
  EXPECT_THAT(error_of([&] { part_of(text, {"first"}, {}); }),
              ::testing::HasSubstr("an input must declare it"));
}

constexpr const char* two_branches = R"(g (float[4] x, bool c) => (float[4] y) <float[4] w = {1}> {
  outer = Abs(x)
  y = If(c) <then_branch = t () => (float[4] p) {
    a = Mul(outer, w)
    b = Sin(a)
    p = Cos(b)
  }, else_branch = e () => (float[4] q) {
    a = Neg(x)
    q = Exp(a)
  }>
})";

TEST(Extract, CutsInsideABranch) {
  EXPECT_EQ(sketch(*part_of(two_branches, {}, {"b"}).model),
            "[w] outer = Abs(x); a = Mul(outer, w); b = Sin(a)");
  EXPECT_EQ(declared_ends(part_of(two_branches, {"outer"}, {"b"})),
            "outer: float32 4; b: float32 4; ");
  EXPECT_EQ(sketch(*part_of(two_branches, {"else_branch:a"}, {}).model), "q = Exp(a)");
  EXPECT_THAT(error_of([&] { part_of(two_branches, {"a"}, {}); }),
              ::testing::HasSubstr(R"("If/else_branch:a", "If/then_branch:a")"));
  EXPECT_THAT(error_of([&] { part_of(two_branches, {"b"}, {"q"}); }),
              ::testing::HasSubstr("only one of them"));
}

TEST(Extract, TakesOneTurnOfALoopInALoop) {
  const Edit part = part_of(R"(g (float[4] x, int64 n, bool c) => (float[4] y) {
    y = Loop(n, c, x) <body = b (int64 i, bool go, float[4] s) => (bool on, float[4] t) {
      on = Identity(go)
      t = Loop(n, c, s) <body = inner (int64 j, bool more, float[4] u) => (bool again, float[4] v) {
        again = Identity(more)
        v = Add(u, s)
      }>
    }>
  })",
                            {}, {"v"});
  EXPECT_EQ(sketch(*part.model), "v = Add(u, s)");
  EXPECT_EQ(declared_ends(part), "s: float32 4; u: float32 4; v: float32 4; ");
}

TEST(Extract, TakesOneTurnOfALoop) {
  const Edit part = part_of(R"(g (float[4] x, int64 n, bool c) => (float[4] y) {
    y = Loop(n, c, x) <body = b (int64 i, bool go, float[4] s) => (bool on, float[4] t) {
      on = Identity(go)
      t = Add(s, x)
    }>
  })",
                            {}, {"t"});
  EXPECT_EQ(sketch(*part.model), "t = Add(s, x)");
  EXPECT_EQ(declared_ends(part), "x: float32 4; s: float32 4; t: float32 4; ");
}

}  // namespace
}  // namespace tare::testing
