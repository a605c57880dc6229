// Verdicts with the runtime's optimizations on, without usable inputs, and when the worker fails.

#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/pipeline/verify.h"
#include "core/runtime/messages.h"
#include "tests/support/models.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

/// Answers from a script, which is told which model runs and whether it is optimized.
class ScriptedRuntime final : public Backend {
 public:
  using Script = std::function<TensorPtr(bool is_result, bool optimizing)>;

  explicit ScriptedRuntime(Script script) : script_(std::move(script)) {}

  std::unique_ptr<Session> open(const Snapshot& model, const SessionOptions& options,
                                Progress& /*progress*/) override {
    struct Scripted final : Session {
      std::vector<RunResult> run_all(std::span<const Run> runs, Progress& /*progress*/) override {
        return {runs.size(), result};
      }
      RunResult result;
    };
    auto session = std::make_unique<Scripted>();
    const bool is_result = model->node(model->nodes(main_graph)[0]).is("Abs");
    session->result = {{{"y", script_(is_result, options.optimizing)}},
                       std::vector<TapResult>(options.taps.size())};
    return session;
  }

 private:
  Script script_;
};

class VerifierTest : public ::testing::Test {
 protected:
  using Verdict = Verification::Verdict;

  static TensorPtr number(float value) {
    return make_tensor(ElementType::float32, {2}, std::vector{value, 0.0F});
  }

  Verification scripted(const ScriptedRuntime::Script& script,
                        Fidelity fidelity = Fidelity::exact) {
    ScriptedRuntime runtime(script);
    return verify(
        parse("g (float[1] x) => (float[1] y) { y = Neg(x) }"),
        parse("g (float[1] x) => (float[1] y) { y = Abs(x) }"), fidelity,
        {{.inputs = {.arrays = {{{"x", make_tensor<float>(ElementType::float32, {1}, {1})}}}},
          .backend = &runtime}},
        progress);
  }

  /// Both models give 1 as they stand, and these values once they are optimized.
  Verification optimized_to(float original, float result, Fidelity fidelity = Fidelity::exact) {
    return scripted(
        [=](bool is_result, bool optimizing) {
          return number(!optimizing ? 1 : is_result ? result : original);
        },
        fidelity);
  }

  template <typename Failure>
  Verdict when_the_result_throws(bool when_optimizing) {
    return scripted([=](bool is_result, bool optimizing) {
             if (is_result && optimizing == when_optimizing) throw Failure("it failed");
             return number(1);
           })
        .verdict;
  }

  Progress progress;
};

TEST_F(VerifierTest, AStaleShapeThatOnlyTheOptimizerBelievesIsADifference) {
  const auto model = [](const char* declared, const char* last) {
    return parse(
        fmt::format(R"(g (float[n] x) => (float[1] y) <float limit = {{20}}, float[{}] t> {{
      t = Neg(x)
      shape = Shape(t)
      rows = Cast<to = 1>(shape)
      room = Sub(limit, rows)
      y = {}(room)
    }})",
                    declared, last));
  };
  for (const Fidelity fidelity : {Fidelity::exact, Fidelity::rounding, Fidelity::lossy}) {
    EXPECT_THAT(summarize(verify(model("n", "Neg"), model("32", "Neg"), fidelity, {}, progress)),
                HasSubstr(fidelity == Fidelity::lossy ? "has an error of"
                                                      : "with ONNX Runtime's optimizations on"));
    EXPECT_THAT(verify(model("n", "Sqrt"), model("32", "Sqrt"), fidelity, {}, progress).reason,
                HasSubstr("new NaN"));
  }
  // A result may share the original's fault, or be rid of it.
  for (const char* declared : {"32", "n"}) {
    EXPECT_EQ(
        verify(model("32", "Sqrt"), model(declared, "Sqrt"), Fidelity::exact, {}, progress).verdict,
        Verdict::passed);
  }
}

TEST_F(VerifierTest, AnOptimizedResultMayMoveAsFarAsTheOriginalDoes) {
  EXPECT_EQ(summarize(optimized_to(1, 1)), "Verified: ONNX Runtime gives identical outputs.");
  EXPECT_THAT(
      summarize(optimized_to(1, 1.00001F)),
      HasSubstr("identical outputs. With its optimizations on, they differ by at most 1e-05"));
  EXPECT_EQ(optimized_to(1, 1.01F).verdict, Verdict::different);
  EXPECT_EQ(optimized_to(0.99F, 1.01F).verdict, Verdict::passed);
  EXPECT_EQ(optimized_to(0.99F, 1.2F).verdict, Verdict::different);
}

TEST_F(VerifierTest, NoDriftOfTheOriginalExcusesANewNan) {
  for (const Fidelity fidelity : {Fidelity::exact, Fidelity::lossy}) {
    for (const float original : {1.0F, -50.0F, INFINITY})
      EXPECT_EQ(optimized_to(original, NAN, fidelity).verdict, Verdict::different) << original;
  }
}

TEST_F(VerifierTest, IdsThatTheOptimizerChangesInBothModelsCannotBeJudged) {
  const auto optimized_ids = [&](int64_t original, int64_t result) {
    return scripted([=](bool is_result, bool optimizing) {
             return make_tensor<int64_t>(ElementType::int64, {2},
                                         {0, !optimizing ? 7
                                             : is_result ? result
                                                         : original});
           })
        .verdict;
  };
  EXPECT_EQ(optimized_ids(7, 8), Verdict::different);
  EXPECT_EQ(optimized_ids(8, 8), Verdict::passed);
  EXPECT_EQ(optimized_ids(8, 9), Verdict::not_verified);
}

TEST_F(VerifierTest, OnlyAFailureThatIsTheModelsIsADifference) {
  for (const bool optimizing : {false, true}) {
    EXPECT_EQ(when_the_result_throws<LoadRejected>(optimizing), Verdict::different);
    EXPECT_EQ(when_the_result_throws<ModelRejected>(optimizing), Verdict::different);
    EXPECT_EQ(when_the_result_throws<BackendCrashed>(optimizing), Verdict::different);
    EXPECT_EQ(when_the_result_throws<BackendHung>(optimizing), Verdict::different);
    EXPECT_EQ(when_the_result_throws<BackendExhausted>(optimizing), Verdict::not_verified);
    EXPECT_EQ(when_the_result_throws<Error>(optimizing), Verdict::not_verified);
  }
}

TEST_F(VerifierTest, AResultNeedNotSurviveOptimizationsThatTheOriginalDoesNot) {
  const Verification found = scripted([](bool /*is_result*/, bool optimizing) {
    if (optimizing) throw LoadRejected("no kernel");
    return number(1);
  });
  EXPECT_EQ(found.verdict, Verdict::passed);
  EXPECT_THAT(summarize(found), HasSubstr("neither model runs"));
}

TEST_F(VerifierTest, TheResultMustLoadEvenIfNothingCanBeCompared) {
  for (const auto& [input, nodes] :
       {std::pair{"float[n] x", "seven = Constant<value_ints = [7]>() t = Reshape(x, seven)"},
        {"seq(float[n]) x", "t = ConcatFromSequence<axis = 0>(x)"}}) {
    const auto model = [&](const char* last) {
      return parse(fmt::format("g ({}) => (float[m] y) {{ {} y = {}(t) }}", input, nodes, last));
    };
    EXPECT_EQ(verify(model("Neg"), model("Abs"), Fidelity::exact, {}, progress).verdict,
              Verdict::not_verified)
        << nodes;
    EXPECT_EQ(verify(model("Neg"), model("Not"), Fidelity::exact, {}, progress).verdict,
              Verdict::different)
        << nodes;
  }
}

TEST_F(VerifierTest, AResultThatTheRuntimeFindsNoMemoryForIsNotVerified) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "the sanitizer ends a process that asks for this much";
#endif
  const auto model = [](int64_t count) {
    return parse(fmt::format(R"(g (float[1] x) => (float[1] y) <int64[1] count = {{{}}}> {{
      many = Expand(x, count)
      y = ReduceMax(many)
    }})",
                             count));
  };
  EXPECT_EQ(summarize(verify(model(2), model(int64_t{1} << 55), Fidelity::exact, {}, progress)),
            "Not verified: the worker ran out of memory.");
}

template <typename Failure>
void expect_to_arrive_as_thrown() {
  const TempFolder folder;
  Progress progress;
  write_request(folder.path(), {}, progress);
  answer_request(folder.path(), [](const WorkerRequest&) -> WorkerReply { throw Failure("why"); });
  try {
    read_reply(folder.path());
    ADD_FAILURE() << "the reply is no failure";
  } catch (const Error& error) {
    EXPECT_EQ(typeid(error), typeid(Failure));
    EXPECT_STREQ(error.what(), "why");
  }
}

TEST(WorkerReplies, KeepTheTypeOfAFailure) {
  expect_to_arrive_as_thrown<LoadRejected>();
  expect_to_arrive_as_thrown<ModelRejected>();
  expect_to_arrive_as_thrown<BackendExhausted>();
  expect_to_arrive_as_thrown<BackendMissing>();
}

}  // namespace
}  // namespace tare::testing
