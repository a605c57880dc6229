#include <fmt/format.h>
#include <gmock/gmock.h>
#include <older_runtime.h>

#include "core/io/write/writer.h"
#include "core/ir/queries.h"
#include "core/pipeline/recipe_file.h"
#include "core/pipeline/registry.h"
#include "core/pipeline/verify.h"
#include "core/tensor/numbers.h"
#include "tests/support/programs.h"
#include "tests/support/random_model.h"
#include "tests/support/running.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

struct Form {
  const char* pass;
  const char* form;
  double least_cosine;
};

class Quantize : public ::testing::TestWithParam<Form> {
 protected:
  static Outcome run(const std::string& text, const std::string& before = "") {
    const Snapshot model = parse(text);
    const std::string pass = GetParam().pass;
    Outcome outcome =
        run_passes(model, before + pass, {.options = {{pass + ".form", GetParam().form}}});
    Progress progress;
    const Verification verification = verify(model, outcome, {}, progress);
    EXPECT_EQ(verification.verdict, Verification::Verdict::passed) << summarize(verification);
    for (const OutputComparison& output : verification.outputs)
      EXPECT_GT(output.cosine, GetParam().least_cosine) << output.name;
    return outcome;
  }

  static bool is_direct() { return GetParam().form != std::string_view("dequantize"); }

  static size_t float_matrices(const Model& model) {
    return std::ranges::count_if(weights(model), [&](ValueId weight) {
      const TensorPtr tensor = stored_tensor(model, weight);
      return is_floating(tensor->type) && tensor->count() >= 2000;
    });
  }
};

INSTANTIATE_TEST_SUITE_P(, Quantize,
                         ::testing::Values(Form{"int8", "dequantize", 0.9999},
                                           Form{"int8", "dynamic", 0.9995},
                                           Form{"int4", "dequantize", 0.98},
                                           Form{"int4", "nbits", 0.98}, Form{"int4", "auto", 0.98}),
                         [](const auto& each) {
                           return fmt::format("{}_{}", each.param.pass, each.param.form);
                         });

/// With a tied table, and a cache that makes it run token by token.
constexpr const char* small_decoder =
    R"(g (int64[b,s] input_ids, float[b,p,96] past_key) => (float[b,s,256] logits, float[b,t,96] present_key)
    <float[256,96] table = {1}, float[96,96] mixing = {2}, float tenth = {0.1}> {
      words = Gather(table, input_ids)
      present_key = Concat<axis = 1>(past_key, words)
      mixed = MatMul(words, mixing)
      small = Mul(mixed, tenth)
      head = Transpose(table)
      logits = MatMul(small, head)
    })";

std::string forms_after(const char* pass, const std::string& text,
                        const char* target = "onnxruntime") {
  return operators(*run_verified(parse(text), pass, {.target = &find_target(target)}).model);
}

TEST(DefaultForms, ADecoderMultipliesInBlocksAndStoresATiedTableOnce) {
  for (const char* pass : {"int8", "int4"}) {
    EXPECT_EQ(forms_after(pass, small_decoder),
              "Cast Reshape GatherBlockQuantized Concat Cast MatMulNBits Mul Cast MatMulNBits");
    EXPECT_LT(total_weight_bytes(*run_passes(parse(small_decoder), pass).model),
              (256 + 96) * 96 * 11 / 10);
  }
}

TEST(DefaultForms, AreRightInAnOlderRuntimeAlsoWhereABranchReadsAnOuterWeight) {
  const Snapshot model = parse(
      R"(g (float[4,128] x, bool c) => (float[4,128] y) <float[128,128] w = {1}, float[128,128] v = {2}> {
      h = MatMul(x, v)
      y = If(c) <
        then_branch = t () => (float[4,128] a) { a = MatMul(h, w) },
        else_branch = e () => (float[4,128] b) { b = MatMul(x, w) }>
    })");
  Progress progress;
  const Verification found = verify(model, run_passes(model, "int4"),
                                    {{.runtime = TARE_OLDER_RUNTIME}, {}, 0.02}, progress);
  EXPECT_EQ(found.verdict, Verification::Verdict::passed) << found.reason;
}

TEST(DefaultForms, TheStandardTargetGetsNoOtherOperator) {
  EXPECT_EQ(forms_after("int8", small_decoder, "standard"),
            "Cast Mul Cast Mul Gather Concat MatMul Mul Transpose MatMul");
  EXPECT_EQ(forms_after("int4", small_decoder, "standard"),
            "Cast Gather Cast Cast Mul Reshape Cast DequantizeLinear "
            "Gather Concat MatMul Mul Transpose MatMul");
}

TEST(DefaultForms, ElsewhereEightBitsAreWidenedOnLoadingOrRowByRow) {
  EXPECT_EQ(
      forms_after(
          "int8",
          R"(g (int64[n] ids) => (float[n,64] y) <float[100,64] table = {1}, float[64,64] w = {2}> {
      words = Gather(table, ids)
      y = MatMul(words, w)
    })"),
      "Cast Mul Gather Cast Sub Gather Unsqueeze Mul MatMul");
}

TEST(DefaultForms, ARecipeOfVersionOneKeepsTheFormThatItGave) {
  const Recipe old = parse_recipe(R"({"version": 1, "passes": ["int8"]})");
  EXPECT_EQ(old.options, (OptionValues{{"int8.form", "dequantize"}}));
  EXPECT_EQ(parse_recipe(recipe_json(old, Model())).options, old.options);
  const Recipe recent = parse_recipe(
      recipe_json({.passes = old.passes, .target = &find_target("standard")}, Model()));
  EXPECT_THAT(recent.options, ::testing::IsEmpty());
  EXPECT_EQ(recent.target->name, "standard");
}

TEST(DynamicInt8, MultipliesByUnsignedWeightsWhichSaturateOnNoProcessor) {
  const Snapshot model =
      parse(opset(13) +
            "g (float[3,75] x) => (float[3,33] y) <float[75,33] w = {1}> { y = MatMul(x, w) }");
  const Snapshot result = run_passes(model, "int8", {.options = {{"int8.form", "dynamic"}}}).model;
  std::vector<ElementType> types;
  for (const NodeId node : result->nodes(main_graph)) {
    if (result->node(node).is("MatMulInteger"))
      types.push_back(stored_tensor(*result, result->node(node).input(1))->type);
  }
  EXPECT_EQ(types, std::vector{ElementType::uint8});
}

TEST_P(Quantize, EveryKindOfReaderAtOddSizes) {
  const Outcome outcome =
      run(opset(11, 6) + R"(g (float[3,75] x, float[1,35,5,5] image, int64[2,3] ids)
      => (float[3,33] a, float[3,33] b, float[3,33] c, float[41,3] d, float[2,3,33] e, float[1,7,3,3] f, float[1,7,7,7] h, float[2,3,64] r, float[3,33] s)
      <float[75,33] m = {1}, float[33,75] t = {2}, float[75,33] n = {3}, float[33] bias = {4}, float[41,75] left = {5}, float[2,75,33] stack = {6},
       float[7,35,3,3] k = {7}, float[35,7,3,3] u = {8}, float[50,64] table = {9}, float[75,33] scaled = {10}> {
      a = MatMul(x, m)  b = Gemm<transB = 1>(x, t, bias)  c = Gemm(x, n)  d = Gemm<transB = 1>(left, x)  e = MatMul(x, stack)
      f = Conv(image, k)  h = ConvTranspose(image, u)  r = Gather(table, ids)  s = Gemm<alpha = 2.0, beta = 3.0>(x, scaled, bias) })");
  EXPECT_EQ(float_matrices(*outcome.model), 0);
  const std::string ops = operators(*outcome.model);
  EXPECT_EQ(ops.find("MatMulInteger") != std::string::npos ||
                ops.find("MatMulNBits") != std::string::npos,
            is_direct() && GetParam().form != std::string_view("auto"));
}

TEST_P(Quantize, ReachesRecurrentAndFusedOperatorsAndEinsum) {
  const Outcome outcome = run(
      opset(21) +
      R"(g (float[3,2,64] x) => (float[3,1,2,16] states, float[3,2,4,32] heads, float[3,2,48] fused)
      <float[1,48,64] w = {1}, float[1,48,16] r = {2}, float[64,4,32] dense = {3}, float[48,64] turned = {4}, float tenth = {0.1}> {
        small = Mul(x, tenth)
        states = GRU<hidden_size = 16>(small, w, r)
        heads = Einsum<equation = "btd,dhk->bthk">(x, dense)
        fused = com.microsoft.FusedMatMul<transB = 1>(x, turned)
      })");
  EXPECT_EQ(float_matrices(*outcome.model), 0) << skips(outcome);
}

TEST_P(Quantize, ReachesAWeightThatALoopCarriesUnlessTheLoopChangesIt) {
  const auto with_next = [](const std::string& op) {
    return R"(g (float[2,64] x) => (float[2,64] y) <float[64,64] w = {1}, int64 turns = {1}, bool go = {1}> {
      y, unused = Loop(turns, go, x, w) <body = body (int64 turn, bool on, float[2,64] h, float[64,64] m)
          => (bool more, float[2,64] next, float[64,64] same) {
        more = Identity(on)
        next = MatMul(h, m)
        same = )" +
           op + "(m) }> }";
  };
  EXPECT_EQ(float_matrices(*run(with_next("Identity")).model), 0);
  EXPECT_EQ(float_matrices(*run_passes(parse(with_next("Abs")), GetParam().pass).model), 1);
}

TEST_P(Quantize, ReachesConvolutionsOfOneChannel) {
  const Outcome outcome = run(
      R"(g (float[1,1,256] wave, float[1,256,8,8] image) => (float[1,32,1] bands, float[1,256,6,6] edges)
      <float[32,1,256] bank = {1}, float[256,1,3,3] depthwise = {2}> {
        bands = Conv(wave, bank)
        edges = Conv<group = 256>(image, depthwise)
      })");
  EXPECT_EQ(float_matrices(*outcome.model), 0) << skips(outcome);
}

TEST_P(Quantize, ATiedWeightIsStoredOnceAlsoAcrossBranches) {
  const Outcome outcome =
      run(R"(g (int64[2,3] ids, bool c) => (float[2,3,96] y) <float[96,64] table = {1}> {
      h = Gather(table, ids)
      y = If(c) <then_branch = t () => (float[2,3,96] a) <float[64,96] head = {-1}> { a = MatMul(h, head) },
                 else_branch = e () => (float[2,3,96] b) <float[64,96] own = {2}> { b = MatMul(h, own) }> })",
          "tie,");
  EXPECT_EQ(float_matrices(*outcome.model), 0);
  EXPECT_EQ(std::ranges::count_if(
                weights(*outcome.model),
                [&](ValueId each) { return weight_bytes(*outcome.model, each) > 3000; }),
            2);
  EXPECT_EQ(operators(*outcome.model).find("DequantizeLinear") == std::string::npos, is_direct());
}

TEST_P(Quantize, ATransposedWeightSurvivesTheRuntimesOptimizer) {
  const Outcome outcome =
      run(R"(g (int64[2,3] ids) => (float[2,3,96] y) <float[96,64] table = {1}> {
      h = Gather(table, ids)  head = Transpose(table)  y = MatMul(h, head) })");
  EXPECT_EQ(float_matrices(*outcome.model), 0);
  EXPECT_THAT(run_passes(outcome.model, GetParam().pass).passes[0].notes,
              Contains(HasSubstr("8 bits or fewer already")));
}

TEST_P(Quantize, RaisesTheOpsetOnlyAsFarAsNeeded) {
  const Outcome outcome =
      run(opset(9, 3) +
          R"(g (float[1,2,64] x, float[64,64] w) => (float[2,64] y) <float[64,64] w = {1}> {
      s = Squeeze<axes = [0]>(x)  y = MatMul(s, w) })");
  const bool is_int8 = GetParam().pass == std::string_view("int8");
  const int64_t needed = is_direct() ? (is_int8 ? 11 : 9) : (is_int8 ? 13 : 21);
  EXPECT_EQ(opset_version(*outcome.model, main_graph), needed);
  EXPECT_EQ(::testing::Value(outcome.passes[0].notes, Contains(HasSubstr("raised from 9"))),
            needed > 9);
  EXPECT_EQ(outcome.model->graph(main_graph).inputs->size() == 1, needed > 9);
}

TEST_P(Quantize, TakesAHalfPrecisionModel) {
  const Snapshot half =
      run_passes(
          parse(opset(17, 8) +
                "g (float[2,64] x) => (float[2,64] y) <float[64,64] w = {1}> { y = MatMul(x, w) }"),
          "fp16")
          .model;
  const std::string pass = GetParam().pass;
  const Outcome outcome =
      run_verified(half, pass, {.options = {{pass + ".form", GetParam().form}}});
  EXPECT_EQ(float_matrices(*outcome.model), 0);
}

TEST(Quantizing, AddsNoDuplicatesOfItsOwn) {
  const Outcome outcome = run_verified(parse(R"(g (float[2,32] x) => (float[2,32] y)
      <float[32,32] a = {1}, float[32,32] b = {2}> { h = MatMul(x, a)  y = MatMul(h, b) })"),
                                       "int8");
  EXPECT_THAT(run_passes(outcome.model, "dedup").steps, ::testing::IsEmpty());
}

TEST(Quantizing, SaysWhyItLeavesAWeight) {
  const std::string ones = fmt::format("{}", fmt::join(std::vector(1023, 1), ","));
  const Outcome outcome = run_passes(
      parse(fmt::format(R"(g (float[32,32] x, double[32,32] z) => (float[32,32] y, double[32,32] d)
      <float[32,32] added = {{1}}, float[32,32] mask = {{{0}, -inf}}, float[32,32] kept = {{2}}, double[32,32] wide = {{{0}, 2}}> {{
      a = Add(x, added)  b = MatMul(a, mask)  y = MatMul(b, kept)  d = MatMul(z, wide) }})",
                        ones)),
      "int8", {.options = {{"int8.keep", "kept"}}});
  EXPECT_EQ(skips(outcome),
            "added: Add reads it, and not as a matrix or a table\nkept: kept on request\n"
            "wide: it is float64\nmask: it holds a NaN or an infinity\n");
  EXPECT_THAT(outcome.steps, ::testing::IsEmpty());
}

TEST(Quantizing, AnOpsetThatCannotRiseGetsTheFoldedForm) {
  const Outcome outcome =
      run_passes(parse(opset(18, 8) + R"(g (float[1,4,64] x) => (float[1,4,64] y)
      <float[64,64] w = {1}, float[2] s = {2}> { n = GroupNormalization<num_groups = 2>(x, s, s)  y = MatMul(n, w) })"),
                 "int4", {.target = &find_target("standard")});
  EXPECT_EQ(opset_version(*outcome.model, main_graph), 18);
  EXPECT_EQ(operators(*outcome.model),
            "Cast Gather Cast Cast Mul Reshape Transpose GroupNormalization MatMul");
}

TEST(Quantizing, ReadsEachWeightOnceForScalesAndOnceToSave) {
  const TempFolder folder;
  save_model(
      parse("g (float[700] x) => (float[900] y) <float[700,900] w = {1}> { y = MatMul(x, w) }"),
      folder / "m.onnx");
  for (const auto& [pass, form] :
       {std::pair{"int8", "dequantize"}, {"int4", "dequantize"}, {"int4", "nbits"}}) {
    const Snapshot model = open_model(folder / "m.onnx");
    const uint64_t opened = model->origin().file->bytes_read();
    Progress progress;
    const Recipe recipe{
        {&find_pass("fp16-clip"), &find_pass(pass)}, {}, {{pass + std::string(".form"), form}}};
    save(optimize(model, recipe, folder / "out.onnx", progress).plan, progress);
    EXPECT_EQ(model->origin().file->bytes_read() - opened, 2 * 4 * 700 * 900) << pass << form;
  }
}

TEST(LossyPresets, LeaveRandomModelsValid) {
  for (uint32_t seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    const Snapshot model = parse(random_model_text(seed));
    for (const char* passes : {"dedup,tie,fp16", "int8", "sparsify,int4,fp16,narrow"})
      EXPECT_EQ(checker_complaint(run_passes(model, passes).model), "") << passes;
  }
}

constexpr const char* one_layer = R"(g (float[8,64] x, int64[8] ids) => (float[8,64] y)
    <float[64,64] w = {1}, float[64,64] table = {2}> { r = Gather(table, ids)  p = MatMul(x, w)  y = Add(p, r) })";

size_t zeros_after(const OptionValues& options) {
  const Snapshot model = run_passes(parse(one_layer), "sparsify", {.options = options}).model;
  return std::ranges::count(read_numbers(*stored_tensor(*model, value_named(*model, "w"))), 0);
}

TEST(Sparsify, ByShareThresholdOrTwoOfFour) {
  EXPECT_EQ(zeros_after({{"sparsify.share", "0.25"}}), 1024);
  EXPECT_EQ(zeros_after({{"sparsify.mode", "2:4"}}), 2048);
  EXPECT_THAT(zeros_after({{"sparsify.mode", "threshold"}, {"sparsify.threshold", "0.05"}}),
              ::testing::AllOf(::testing::Gt(350), ::testing::Lt(470)));
}

TEST(Sparsify, RefusesAThresholdThatItsModeIgnores) {
  const ProgramRun run = run_tare({"optimize", "m.onnx", "--dry-run", "--only", "sparsify", "--set",
                                   "sparsify.threshold=0.01"});
  EXPECT_EQ(run.status, 2);
  EXPECT_THAT(run.error, HasSubstr("counts only with sparsify.mode=threshold"));
}

TEST(Sparsify, SavesBytesOnlyWhenStoredSparse) {
  const Snapshot model = parse(one_layer);
  const auto run = [&](const char* share, const char* storage) {
    return run_passes(model, "sparsify",
                      {.options = {{"sparsify.share", share}, {"sparsify.storage", storage}}});
  };
  const Outcome dense = run("0.9", "dense");
  EXPECT_EQ(dense.passes[0].saved_bytes, 0);
  EXPECT_THAT(dense.passes[0].notes, Contains(HasSubstr("only when they are stored sparse")));
  EXPECT_EQ(skips(dense), "table: it is an embedding table\n");
  EXPECT_EQ(run("0.6", "sparse").passes[0].saved_bytes, 0);
  const Outcome sparse = run("0.9", "sparse");
  EXPECT_GT(sparse.passes[0].saved_bytes, 11'000);
  Progress progress;
  EXPECT_EQ(verify(dense.model, sparse.model, Fidelity::exact, {}, progress).verdict,
            Verification::Verdict::passed);
}

TEST(LossyVerification, DoesNotJudgeIntegersByTheirSize) {
  const auto picking = [](const char* op) {
    return parse(fmt::format("g (float[8,64] x) => (int64[8,1] y) {{ y = {}<axis = 1>(x) }}", op));
  };
  Progress progress;
  const auto check = [&](const char* op) {
    return summarize(verify(picking("ArgMax"), picking(op), Fidelity::lossy, {}, progress));
  };
  EXPECT_THAT(check("ArgMin"), HasSubstr("Not verified: in \"y\", 100% of the labels differ"));
  EXPECT_THAT(check("ArgMax"), HasSubstr("the error is 0 "));
}

TEST(LossyVerification, SeesAWrongScale) {
  const auto times = [](const char* factor) {
    return parse(fmt::format(
        "g (float[64] x) => (float[64] y) <float k = {{{}}}> {{ y = Mul(x, k) }}", factor));
  };
  Progress progress;
  EXPECT_THAT(verify(times("1"), times("2"), Fidelity::lossy, {}, progress).reason,
              HasSubstr("has an error of 1,"));
}

}  // namespace
}  // namespace tare::testing
