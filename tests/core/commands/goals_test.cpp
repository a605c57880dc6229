#include "core/commands/goals.h"

#include <gmock/gmock.h>

#include "core/base/text.h"
#include "core/commands/inspect.h"
#include "core/commands/optimize.h"
#include "core/pipeline/command_text.h"
#include "core/pipeline/registry.h"
#include "core/report/result_summary.h"
#include "tests/support/models.h"

namespace tare::testing {
namespace {

using commands::Goal;
using ::testing::HasSubstr;

/// Its two matrices have one shape, so that stand-ins for them would be equal.
constexpr const char* lean_layers = R"(
  g (float[n,128] x) => (float[n,128] y) <float[128,128] first = {1}, float[128,128] second = {2}> {
    hidden = MatMul(x, first)
    y = MatMul(hidden, second)
  })";

commands::PriceRequest price_of(const Snapshot& model, Goal goal) {
  return {model, commands::with_goal({}, goal), "model.onnx"};
}

TEST(Goals, AreKnownAgainFromTheirRecipes) {
  for (const Goal goal : commands::fixed_goals)
    EXPECT_EQ(commands::goal_of(commands::with_goal({.keep = {.globs = {"w"}}}, goal)), goal);
  EXPECT_EQ(commands::goal_of(commands::with_goal({}, Goal::fit, {1000})), Goal::fit);
  EXPECT_FALSE(commands::goal_of({{&find_pass("prune")}}));
}

TEST(Goals, HaveThePricesThatInspectGivesAndAreCloseToTheResults) {
  Progress progress;
  const Snapshot model = parse(lean_layers);
  const SizeReport report = run(commands::InspectRequest{model}, progress).size;
  ASSERT_EQ(report.lossy.size(), 3);
  for (size_t index = 0; const Goal goal : {Goal::half, Goal::quarter, Goal::smallest}) {
    const commands::PriceRequest request = price_of(model, goal);
    const uint64_t price = run(request, progress).after_bytes;
    EXPECT_EQ(price, report.lossy[index++].file_bytes);
    const uint64_t real = optimize(model, request.recipe, "model.onnx", progress).after.file_bytes;
    EXPECT_NEAR(static_cast<double>(price) / static_cast<double>(real), 1, 0.02);
  }
}

TEST(Goals, TheHeadlineHasTheSizeOfTheIdenticalResult) {
  std::string halves = "0.5";
  for (int index = 1; index < 4096; ++index) halves += fmt::format(", {}.5", index % 500);
  const Snapshot model = parse(fmt::format(R"(
    g (float[4096] x) => (float[4096] y) <float[4096] w = {{{0}}}, float[4096] copy = {{{0}}}> {{
      sum = Add(x, w)
      y = Mul(sum, copy)
    }})",
                                           halves));
  Progress progress;
  const SizeReport report = run(commands::InspectRequest{model}, progress).size;
  const uint64_t bytes = run(price_of(model, Goal::identical), progress).after_bytes;
  EXPECT_LT(bytes, 9000);
  EXPECT_THAT(headline(report), HasSubstr(format_bytes(bytes) + " with identical outputs"));
  const auto wide = std::ranges::find(report.findings, "wide-types", &Finding::kind);
  ASSERT_NE(wide, report.findings.end());
  EXPECT_THAT(headline(report), HasSubstr(format_bytes(wide->saving_bytes) + " is wider types"));
}

TEST(Goals, TheNextOneIsTheMostFaithfulThatHelps) {
  Progress progress;
  EXPECT_EQ(next_goal(price_of(parse(lean_layers), Goal::identical), progress)->goal, Goal::half);
  const Snapshot no_weights = parse("g (float[2] x) => (float[2] y) { y = Neg(x) }");
  EXPECT_FALSE(next_goal(price_of(no_weights, Goal::identical), progress));
}

TEST(Goals, OnlyARecipeThatIsAboutBytesMakesAUselessCopy) {
  Progress progress;
  const auto is_useless = [&](const Recipe& recipe) {
    return commands::is_useless_copy(recipe,
                                     optimize(parse(lean_layers), recipe, "model.onnx", progress));
  };
  EXPECT_TRUE(is_useless(commands::with_goal({}, Goal::identical)));
  EXPECT_FALSE(is_useless(commands::with_goal({}, Goal::simplified)));
  EXPECT_FALSE(is_useless(commands::with_goal({.target = &find_target("qnn")}, Goal::identical)));
}

TEST(ResultSummary, NamesWhatALossyPassSpared) {
  Progress progress;
  const Snapshot model = parse(lean_layers);
  const auto spared = [&](const Recipe& recipe) {
    const Outcome outcome = optimize(model, recipe, "model.onnx", progress);
    return spared_text(History(model).after(outcome), &outcome);
  };
  EXPECT_EQ(spared(commands::with_goal({}, Goal::identical)), "");
  EXPECT_THAT(spared(commands::with_goal({}, Goal::half)), HasSubstr("no weight"));
  EXPECT_THAT(spared(commands::with_goal({.keep = {.globs = {"second"}}}, Goal::half)),
              HasSubstr("1 weight of 65.5 kB, \"second\": "));
}

TEST(ResultSummary, CallsOnlyAClearDifferenceFasterOrSlower) {
  const auto speed = [](double before, double after) {
    return speed_label({.original = {{.run_seconds = before}}, .result = {{.run_seconds = after}}});
  };
  EXPECT_EQ(speed(0.2, 0.1), "2.0x faster");
  EXPECT_EQ(speed(0.1, 0.15), "1.5x slower");
  EXPECT_EQ(speed(0.1, 0.105), "same speed");
  EXPECT_EQ(speed(2e-5, 1e-5), "same speed");
  EXPECT_EQ(error_label({.reason = "it was not run", .error = 0.1}), "");
}

TEST(CommandText, HasTheInputs) {
  EXPECT_THAT(command_text({}, Model(), "o.onnx", {}, {"my images", "imagenet", {{"batch", 2}}}),
              ::testing::EndsWith("--inputs 'my images' --image imagenet --dim batch=2"));
}

}  // namespace
}  // namespace tare::testing
