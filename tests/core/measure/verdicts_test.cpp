// What counts as evidence, what a lossy result is allowed, and where its error is booked.

#include <gmock/gmock.h>

#include "core/commands/measure.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

class Verdicts : public ::testing::Test {
 protected:
  using Verdict = Verification::Verdict;

  /// The model with each text in place of its "$".
  Verification between(const std::string& model, const std::string& left,
                       const std::string& right) {
    const auto with = [&](const std::string& part) {
      return parse(std::string(model).replace(model.find('$'), 1, part));
    };
    return commands::run(commands::VerifyRequest{History(with(left)), with(right), options},
                         progress);
  }
  Verification after_pass(const char* pass, const std::string& text) {
    const Snapshot model = parse(text);
    return verify(model, run_passes(model, pass), options, progress);
  }

  VerifyOptions options;
  Progress progress;
};

TEST_F(Verdicts, ConstantOrEmptyOutputsAreNoEvidence) {
  const std::string detector =
      R"(g (float[n] x) => (float[k] found, int64[1] count) <float limit = {50}> {
      score = $(x)
      keep = Greater(score, limit)
      found = Compress(score, keep)
      count = Shape(found)
    })";
  const Verification found = between(detector, "Abs", "Neg");
  EXPECT_EQ(found.verdict, Verdict::not_verified);
  EXPECT_THAT(found.reason, HasSubstr("constant or empty"));
  EXPECT_EQ(between(detector, "Abs", "Abs").verdict, Verdict::passed) << "nothing changed";
}

TEST_F(Verdicts, AChangeThatNeverRanIsNoPassAndTheReasonNamesTheInput) {
  const std::string model =
      R"(g (float[8] x, float[8] gate) => (float[8] y) <float limit = {1000}> {
      level = ReduceMax<keepdims = 0>(gate)
      loud = Greater(level, limit)
      y = If(loud) <
        then_branch = rare () => (float[8] a) { a = $(x) },
        else_branch = usual () => (float[8] b) { b = Neg(x) }>
    })";
  EXPECT_THAT(summarize(between(model, "Abs", "Exp")),
              HasSubstr("then_branch never ran. Other values of \"gate\" would settle it"));
  options.inputs.arrays = {
      {{"gate", make_tensor(ElementType::float32, {8}, std::vector(8, 2000.0F))}}};
  EXPECT_EQ(between(model, "Abs", "Exp").verdict, Verdict::different);
}

TEST_F(Verdicts, AChangeMustReachAnOutputThatTellsSomething) {
  const std::string start =
      R"(g (float[8] x) => (float[8] y, float[8] other) <float limit = {1000}, float[8] bias = {1}> {
      other = Tanh(x)
      changed = $(x)
      level = ReduceMax<keepdims = 0>(x)
      loud = Greater(level, limit)
    )";
  const std::string branch = R"(y = If(loud) <
        then_branch = rare () => (float[8] a) { a = Relu(changed) },
        else_branch = usual () => (float[8] b) { b = Neg(x) }>
    })";
  EXPECT_THAT(between(start + branch, "Abs", "Exp").reason,
              HasSubstr("\"changed\" is read only in"));
  const std::string dead_relu = R"(low = Sub(changed, limit)
      off = Relu(low)
      y = Add(off, bias)
    })";
  EXPECT_THAT(between(start + dead_relu, "Abs", "Exp").reason, HasSubstr("can show only in \"y\""));
  std::string plain = start;
  plain.replace(plain.find('$'), 1, "Abs");
  EXPECT_THAT(between(plain + "$", "y = Neg(x) }", branch).reason, HasSubstr("never ran"))
      << "a new branch";
}

TEST_F(Verdicts, TwoRandomOperatorsDrawOtherNumbersAndKeepThemThroughPasses) {
  const std::string model = R"(g (float[64] x) => (float[64] y) <float k = {$}> {
      unused = RandomUniformLike(x)
      a = RandomNormalLike(x)
      b = RandomNormalLike(x)
      gap = Sub(a, b)
      scaled = Mul(gap, k)
      y = Add(x, scaled)
    })";
  EXPECT_EQ(between(model, "1", "1000").verdict, Verdict::different);
  EXPECT_EQ(after_pass("prune,shorten-names", std::string(model).replace(model.find('$'), 1, "1"))
                .verdict,
            Verdict::passed);
}

TEST_F(Verdicts, AnOverflowOfFloat16ThatTheNextOperatorHidesIsADifference) {
  const Verification found = after_pass(
      "fp16", R"(g (float[2,64] x) => (float[2,64] y) <float[64,64] w = {1}, float up = {400}> {
      large = Mul(x, up)
      larger = Mul(large, up)
      product = MatMul(larger, w)
      y = Tanh(product)
    })");
  EXPECT_THAT(summarize(found), HasSubstr("which is infinity in float16"));
}

TEST_F(Verdicts, AChoiceInsideAFunctionIsFound) {
  const Verification found =
      after_pass("int4", R"(<ir_version: 10, opset_import: ["": 21, "local": 1]>
    g (float[64] x) => (float[k] y) <float[64,4096] w = {1}> {
      scores = MatMul(x, w)
      y = local.Positive(scores)
    }
    <domain: "local", opset_import: ["": 21]>
    Positive (all) => (some) {
      zero = Constant<value_float = 0.0>()
      keep = Greater(all, zero)
      some = Compress(all, keep)
    })");
  EXPECT_EQ(found.verdict, Verdict::passed) << found.reason;
  EXPECT_FALSE(found.before_choices.empty());
}

TEST_F(Verdicts, ValuesAreTakenFromFunctionsSequencesAndWhicheverBranchRan) {
  const Snapshot model = parse(R"(<ir_version: 10, opset_import: ["": 21, "local": 1]>
    g (float[2] x) => (float[2] y) <float zero = {0}> {
      called = local.Twice(x)
      both = SequenceConstruct(x, called)
      level = ReduceMax<keepdims = 0>(x)
      low = Less(level, zero)
      y = If(low) <
        then_branch = t () => (float[2] a) { twin = Abs(x)
                                             a = Exp(twin) },
        else_branch = e () => (float[2] b) { twin = Neg(x)
                                             b = Exp(twin) }>
    }
    <domain: "local", opset_import: ["": 21]>
    Twice (v) => (r) {
      inner = Add(v, v)
      r = Neg(inner)
    })");
  const NamedArrays sample{{"x", make_tensor<float>(ElementType::float32, {2}, {1, 2})}};
  const auto result = commands::run(
      commands::ValuesRequest{
          model, {"inner", "twin", "both", "a"}, {}, {.inputs = {.arrays = {sample}}}},
      progress);
  std::map<std::string, double> largest;
  for (const auto& array : result.arrays) largest[array.name] = array.statistics.value().max;
  EXPECT_EQ(largest, (std::map<std::string, double>{
                         {"inner", 4}, {"twin", -1}, {"both[0]", 2}, {"both[1]", -2}}));
  EXPECT_THAT(result.never_computed, ::testing::ElementsAre("a"));
}

TEST_F(Verdicts, RandomOperatorsDrawTheSameOnBothSides) {
  const std::string model = R"(g (float[64] x) => (float[64] y) {
      mean = $(x)
      noise = RandomNormalLike(x)
      y = Add(mean, noise)
    })";
  EXPECT_EQ(between(model, "Neg", "Neg").verdict, Verdict::passed);
  EXPECT_EQ(between(model, "Neg", "Abs").verdict, Verdict::different);
}

TEST_F(Verdicts, RoundingIsAllowedWhatTheRuntimesOwnOptimizationsDo) {
  const Verification found = after_pass("fuse-conv", R"(g (float[1,8,64] x) => (float[1,8,64] y)
      <float[8,8,1] w = {1}, float[8] scale = {2}, float[8] bias = {3}, float[8] mean = {4},
       float[8] variance = {1, 2, 3, 4, 5, 6, 7, 8}, float rate = {240000}> {
        filtered = Conv(x, w)
        pitch = BatchNormalization(filtered, scale, bias, mean, variance)
        phase = Mul(pitch, rate)
        y = Sin(phase)
      })");
  EXPECT_EQ(found.verdict, Verdict::passed) << found.reason;
  EXPECT_GT(found.outputs.at(0).max_absolute, 1e-3);
}

TEST_F(Verdicts, ALengthThatShiftsIsReportedAndJudgedBeforeTheChoice) {
  const std::string detector =
      R"(g (float[1,64] x) => (float[k] y) <float[64,4096] w = {1}, int64[1] all = {-1}, float limit = {$}> {
      scores = MatMul(x, w)
      flat = Reshape(scores, all)
      keep = Greater(flat, limit)
      y = Compress(flat, keep)
    })";
  const std::string plain = std::string(detector).replace(detector.find('$'), 1, "0.5");
  const Verification found = after_pass("int4", plain);
  EXPECT_EQ(found.verdict, Verdict::passed) << found.reason;
  EXPECT_TRUE(found.outputs.at(0).length_change);
  EXPECT_EQ(found.before_choices.at(0).name, "flat");
  EXPECT_THAT(found.error.value(), ::testing::AllOf(::testing::Gt(1e-4), ::testing::Lt(0.05)));
  options.max_error = 1e-5;
  EXPECT_EQ(after_pass("int4", plain).verdict, Verdict::different);
  options.max_error = 0.5;
  EXPECT_EQ(between(detector, "0.5", "1.5").verdict, Verdict::different) << "another threshold";
}

TEST_F(Verdicts, AnOverflowOfFloat16InsideALoopIsADifference) {
  const Verification found = after_pass("fp16", R"(g (float[2,64] x) => (float[2,64] y)
      <float[64,64] w = {1}, float up = {400}, float down = {0.0025}, int64 turns = {1}, bool go = {1}> {
        y = Loop(turns, go, x) <body = body (int64 turn, bool on, float[2,64] carried) => (bool more, float[2,64] next) {
          more = Identity(on)
          large = Mul(carried, up)
          larger = Mul(large, up)
          product = MatMul(larger, w)
          smaller = Mul(product, down)
          next = Mul(smaller, down)
        }>
      })");
  EXPECT_THAT(summarize(found), HasSubstr("which is infinity in float16"));
}

TEST_F(Verdicts, ErrorIsBookedWhereItArisesAndNotWhereItGrows) {
  options.by_node = true;
  const Verification found = between(R"(g (float[4,32] x, bool c) => (float[4,32] y)
      <float[32,32] first = {1}, float[32,32] second = {$}, float[32,32] third = {3}> {
        a = MatMul(x, first)
        y = If(c) <
          then_branch = t () => (float[4,32] grown) {
            b = MatMul(a, second)
            d = MatMul(b, third)
            grown = Exp(d)
          },
          else_branch = e () => (float[4,32] same) { same = Neg(a) }>
      })",
                                     "2", "5");
  ASSERT_EQ(found.causes.size(), 1);
  EXPECT_EQ(found.causes[0].name, "b");
  EXPECT_NEAR(found.causes[0].error, 2, 1);
}

TEST_F(Verdicts, ADecoderIsMeasuredOnItsOwnTextAndItsCacheByTheNextStep) {
  const std::string decoder =
      R"(g (int64[b,s] input_ids, float[b,p,16] past_key) => (float[b,s,256] logits, float[b,t,16] present_key)
      <float[256,16] table = {1}, float[16,256] head = {2}, float sharp = {4}, float kept = {$}, int64[1] along = {1}> {
        words = Gather(table, input_ids)
        stored = Mul(words, kept)
        present_key = Concat<axis = 1>(past_key, stored)
        memory = ReduceSum(past_key, along)
        state = Add(words, memory)
        scores = MatMul(state, head)
        logits = Mul(scores, sharp)
      })";
  options.max_error = 0.1;
  const Verification found = between(decoder, "0.1", "-0.1");
  EXPECT_EQ(found.inputs, Verification::Inputs::own_text);
  EXPECT_EQ(found.verdict, Verdict::different);
  EXPECT_LT(found.outputs.at(0).error, 1e-6);
  EXPECT_EQ(found.outputs.at(1).measure, Measure::cache);
  EXPECT_GT(found.outputs[1].error, 0.1);
}

TEST_F(Verdicts, AProfileBooksAFusedKernelOnTheFilesOwnNode) {
  const Snapshot model = parse(
      R"(g (float[1,32,64,64] x) => (float[1,32,64,64] y) <float[32,32,3,3] w = {1}, float[32] b = {2}> {
      filtered = Conv<pads = [1, 1, 1, 1]>(x, w, b)
      active = Relu(filtered)
      y = Neg(active)
    })");
  const Profile profile =
      commands::run(commands::ProfileRequest{{model}, {}, 1}, progress).profiles.at(0);
  const auto seconds = [&](const char* value) {
    return profile.node_seconds[model->value(value_named(*model, value)).producer.index];
  };
  EXPECT_GT(seconds("filtered"), 0);
  EXPECT_EQ(seconds("active"), 0);
  EXPECT_GT(seconds("y"), 0);
}

}  // namespace
}  // namespace tare::testing
