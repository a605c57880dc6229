#include "core/pipeline/verify.h"

#include <cmath>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/pipeline/options.h"
#include "core/pipeline/registry.h"
#include "core/runtime/worker_backend.h"
#include "core/tensor/numbers.h"
#include "tests/support/random_model.h"
#include "tests/support/running.h"
#include "tests/support/saving.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Verdict = Verification::Verdict;

class Verify : public ::testing::Test {
 protected:
  Verification compared(const std::string& left, const std::string& right,
                        const VerifyOptions& options = {}) {
    const auto model = [](const std::string& nodes) {
      return parse("g (float[n,4] x) => (float[n,4] y) <float k = {1.000001}> {" + nodes + "}");
    };
    return verify(model(left), model(right), Fidelity::rounding, options, progress);
  }

  /// What verification says when the worker is this shell script.
  std::string with_worker(const std::string& script, int seconds = 60) {
    write_file(folder / "worker", "#!/bin/sh\n" + script + "\n");
    std::filesystem::permissions(folder / "worker", std::filesystem::perms::owner_all);
    WorkerBackend backend({.program = folder / "worker", .limit = std::chrono::seconds(seconds)});
    return summarize(compared("y = Neg(x)", "y = Neg(x)", {{.backend = &backend}}));
  }

  TempFolder folder;
  Progress progress;
};

TEST_F(Verify, RandomPassesOnRandomModelsKeepTheOutputs) {
  for (uint32_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    Recipe recipe{find_preset("smallest").passes};
    if (seed % 4 != 0) {
      recipe.passes.resize(2 + random() % 10);
      for (const Pass*& pass : recipe.passes) pass = all_passes()[random() % all_passes().size()];
      std::erase_if(recipe.passes,
                    [](const Pass* pass) { return pass->fidelity == Fidelity::lossy; });
    }
    const Snapshot model = parse(random_model_text(seed));
    const Outcome outcome = run_passes(model, "", recipe);
    // Some of these models have a constant output, or nest two branches that exclude each other.
    EXPECT_THAT(summarize(verify(model, outcome, {}, progress)),
                ::testing::AnyOf(::testing::StartsWith("Verified"), HasSubstr("would settle it")));
    EXPECT_EQ(run_passes(outcome.model, "", recipe).model, outcome.model);
  }
}

TEST_F(Verify, CatchesAWrongPassNamesItAndSavesNothing) {
  const Pass wrong{.name = "wrong", .run = [](const PassContext& context) {
                     for (const NodeId node : context.model.nodes(main_graph)) {
                       if (context.model.node(node).attribute("alpha"))
                         context.editor.remove_attribute(node, "alpha");
                     }
                   }};
  const Snapshot model = parse(
      "g (float[8] x) => (float[8] y) { dead = Abs(x) a = Neg(x) i = Identity(a) b = Elu<alpha = "
      "1.01>(i) c = Exp(b) y = Neg(c) }");
  const Outcome outcome = optimize(model, {{&find_pass("prune"), &wrong, &find_pass("identity")}},
                                   folder / "out.onnx", progress);
  const commands::SaveResult result = save_verified(model, outcome, {}, progress);
  EXPECT_EQ(result.verification()->verdict, Verdict::different);
  EXPECT_EQ(result.verification()->first_pass, "wrong");
  EXPECT_EQ(result.verification()->first_value, "b");
  EXPECT_FALSE(result.saved());
  EXPECT_THAT(folder.names(), ElementsAre());
}

TEST_F(Verify, AllowsRoundingUnlessToldOtherwise) {
  const Verification found = compared("y = Neg(x)", "t = Neg(x) y = Mul(t, k)");
  EXPECT_EQ(found.verdict, Verdict::passed);
  EXPECT_NEAR(found.outputs.at(0).max_relative, 1e-6, 2e-7);
  EXPECT_GT(found.result->peak_bytes, 1'000'000);
  EXPECT_EQ(compared("y = Neg(x)", "t = Neg(x) y = Mul(t, k)", {{}, 0}).verdict,
            Verdict::different);
}

TEST_F(Verify, NeitherAMaskValueNorAnIdleHalfLoosensTheTolerance) {
  const auto model = [](const char* factor) {
    return parse(
        fmt::format("g (float[64] x) => (float[65] y) <float[1] mask = {{-1000000000}}, float16 "
                    "idle = {{0}}, float k = {{{}}}> {{"
                    " t = Mul(x, k) y = Concat<axis = 0>(t, mask) }}",
                    factor));
  };
  EXPECT_EQ(verify(model("1"), model("1.005"), Fidelity::rounding, {}, progress).verdict,
            Verdict::different);
  EXPECT_NEAR(
      verify(model("1"), model("-1"), Fidelity::rounding, {}, progress).outputs.at(0).cosine, -1,
      1e-9);
}

TEST_F(Verify, ANewNanOrAResultThatDoesNotLoadIsADifference) {
  EXPECT_THAT(compared("y = Abs(x)", "y = Sqrt(x)", {{}, 10}).reason, HasSubstr("new NaNs"));
  EXPECT_THAT(summarize(compared("y = Abs(x)", "y = Nonsense(x)")),
              HasSubstr("The outputs differ: the original runs, but the result does not"));
}

TEST_F(Verify, NeverPassesWithoutEvidence) {
  for (const auto& [nodes, reason] : {std::pair{"y = Nonsense(x)", "does not load"},
                                      {"a = Exp(x) b = Neg(a) y = Sqrt(b)", "nothing but NaNs"}}) {
    EXPECT_THAT(summarize(compared(nodes, nodes)),
                ::testing::AllOf(HasSubstr("Not verified"), HasSubstr(reason)));
  }
}

TEST_F(Verify, TriesBothSidesOfAnIf) {
  const auto model = [](const char* otherwise) {
    return parse(
        fmt::format("g (float[8] x, bool[1] c) => (float[8] y) {{ y = If(c) <then_branch = t () => "
                    "(float[8] a) {{ a = {}(x) }},"
                    " else_branch = e () => (float[8] b) {{ b = Neg(x) }}> }}",
                    otherwise));
  };
  const Verification found = verify(model("Abs"), model("Relu"), Fidelity::exact, {}, progress);
  EXPECT_EQ(std::pair(found.verdict, found.runs), std::pair(Verdict::different, size_t{2}));
}

TEST_F(Verify, UsesGivenInputsAndNamesOneThatDoesNotFit) {
  const TensorPtr positive =
      make_tensor(ElementType::float32, {1, 4}, std::vector<float>{1, 2, 3, 4});
  EXPECT_EQ(compared("y = Abs(x)", "y = Relu(x)", {{.inputs = {.arrays = {{{"arr_0", positive}}}}}})
                .verdict,
            Verdict::passed);
  const TensorPtr flat = make_tensor(ElementType::float32, {4}, positive->data);
  EXPECT_THAT(error_of([&] {
                compared("y = Abs(x)", "y = Abs(x)", {{.inputs = {.arrays = {{{"x", flat}}}}}});
              }),
              HasSubstr("is float32 4, but the model takes float32 n×4"));
}

TEST_F(Verify, ACrashAHangOrAMissingWorkerIsExplained) {
  EXPECT_THAT(with_worker("kill -KILL $$"),
              HasSubstr("Not verified: the worker was stopped from outside"));
  EXPECT_THAT(with_worker("echo no memory; exit 3"), HasSubstr("status 3: no memory"));
  EXPECT_THAT(with_worker("exec sleep 100", 1), HasSubstr("no answer in 1 second"));
  WorkerBackend missing({.program = folder / "none"});
  EXPECT_THAT(compared("y = Neg(x)", "y = Neg(x)", {{.backend = &missing}}).reason,
              HasSubstr("is missing"));
}

TEST_F(Verify, SkippingSavesAndCancellingDoesNot) {
  const Snapshot model = parse("g (float[8] x) => (float[8] y) { dead = Abs(x) y = Neg(x) }");
  const Outcome outcome = optimize(model, {{&find_pass("prune")}}, folder / "out.onnx", progress);
  Progress cancelled;
  const auto cancel = [&] {
    cancelled.cancel();
    return false;
  };
  EXPECT_EQ(error_of([&] { save_verified(model, outcome, {{.skipped = cancel}}, cancelled); }),
            "cancelled");
  EXPECT_THAT(folder.names(), ElementsAre());
  EXPECT_EQ(summarize(*save_verified(model, outcome, {{.skipped = [] { return true; }}}, progress)
                           .verification()),
            "Not verified: verification was skipped.");
  EXPECT_THAT(folder.names(), ElementsAre("out.onnx"));
}

TEST(Options, AreCheckedAgainstThePass) {
  const std::vector passes{&find_pass("opset")};
  EXPECT_EQ(options_for(*passes[0], parse_options({"opset.version=18"},
                                                  passes))[Option<int64_t>({.name = "version"})],
            18);
  for (const auto& [text, complaint] : {std::pair{"opset.version=99", "from 9 to 25"},
                                        {"opset.version=", "from 9 to 25"},
                                        {"opset.level=1", "no option opset.level"},
                                        {"opset", "PASS.KEY=VALUE"}}) {
    EXPECT_THAT(error_of([&, given = text] { parse_options({given}, passes); }),
                HasSubstr(complaint));
  }
  EXPECT_THAT(error_of([] { parse_options({"opset.version=18"}, {}); }),
              HasSubstr("not among the passes"));
}

}  // namespace
}  // namespace tare::testing
