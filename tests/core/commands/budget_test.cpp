// Budgets, calibration, and presets that miss their bound, as a user asks for them.
#include <random>

#include <gmock/gmock.h>

#include "core/base/text.h"
#include "core/commands/choices.h"
#include "core/commands/inspect.h"
#include "core/commands/optimize.h"
#include "core/ir/queries.h"
#include "core/pipeline/command_text.h"
#include "core/pipeline/recipe_file.h"
#include "core/report/inspect_page.h"
#include "core/report/optimize_report.h"
#include "core/runtime/worker_backend.h"
#include "core/tensor/numbers.h"
#include "tests/support/outlier_model.h"
#include "tests/support/running.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

/// The weights are alike, but `loud` makes most of the output, and `faint` next to none.
constexpr const char* three_branches = R"(
  g (float[n,128] x) => (float[n,128] features)
  <float[128,128] faint = {1}, float[128,128] loud = {2}, float[128,128] middle = {3},
   float small = {0.01}, float large = {0.2}> {
    a = MatMul(x, faint)
    b = MatMul(x, loud)
    c = MatMul(x, middle)
    a_scaled = Mul(a, small)
    c_scaled = Mul(c, large)
    features = Sum(a_scaled, b, c_scaled)
  })";

constexpr const char* residual_network = R"(
  g (float[n,8,16,16] x) => (float[n,32] features)
  <float[16,8,3,3] first = {1}, float[16] bias = {2}, float[16,16,3,3] second = {3},
   float[16,16,3,3] third = {4}, float[32,16] last = {5}> {
    a = Conv<pads = [1, 1, 1, 1]>(x, first, bias)
    b = Relu(a)
    pooled = MaxPool<kernel_shape = [2, 2], strides = [2, 2]>(b)
    c = Conv<pads = [1, 1, 1, 1]>(pooled, second)
    sum = Add(c, pooled)
    d = Relu(sum)
    e = Conv(d, third)
    mean = GlobalAveragePool(e)
    flat = Flatten(mean)
    features = Gemm<transB = 1>(flat, last)
  })";

class Budgets : public ::testing::Test {
 protected:
  void open(const std::string& text) {
    write_file(folder_ / "model.onnx", saved_bytes(parse(text)));
    request_ = {.history = History(open_model(folder_ / "model.onnx")),
                .destination = folder_ / "out.onnx",
                .save = {.verify = commands::Verify::if_lossy}};
  }

  /// Neighbouring values are alike, which calibration can make use of.
  void give_samples(size_t count, const Dims& dims) {
    std::mt19937 random(1);
    std::normal_distribution<float> bell;
    for (size_t index = 0; index < count; ++index) {
      std::vector<float> values(element_count(dims).value());
      float last = 0;
      for (float& value : values) value = last = 0.95F * last + 0.3F * bell(random);
      samples().push_back({{"x", make_tensor(ElementType::float32, dims, values)}});
    }
  }

  std::vector<NamedArrays>& samples() { return request_.save.verification.inputs.arrays; }

  commands::OptimizeResult with(const commands::RecipeChoices& choices) {
    request_.recipe = make_recipe(choices);
    request_.save.verification.max_error = choices.max_error;
    std::filesystem::remove(request_.destination);
    return run(request_, progress_);
  }

  static std::map<std::string, int> bits_of(const commands::OptimizeResult& result) {
    std::map<std::string, int> bits;
    for (const WeightPrecision& weight : result.outcome.precision.value().weights)
      bits[weight.name] = weight.bits;
    return bits;
  }

  static double measured_error(const commands::OptimizeResult& result) {
    EXPECT_TRUE(result.save.saved()) << result.save.failure;
    return result.save.verifications.at(0).error.value();
  }

  TempFolder folder_;
  commands::OptimizeRequest request_;
  Progress progress_;
};

TEST_F(Budgets, ASizeGivesItsBytesToTheWeightThatMattersMost) {
  open(three_branches);
  const commands::OptimizeResult result = with({.max_size = "38kB"});
  EXPECT_EQ(bits_of(result),
            (std::map<std::string, int>{{"faint", 4}, {"loud", 8}, {"middle", 4}}));
  EXPECT_LT(measured_error(result), 1e-3);
  EXPECT_THAT(to_text(result), ::testing::AllOf(HasSubstr("chosen on generated inputs"),
                                                HasSubstr("needs ONNX Runtime, for MatMulNBits")));
  EXPECT_THAT(to_json(result), HasSubstr("\"curve\": [\n"));
  EXPECT_THAT(to_html(run(commands::InspectRequest{request_.history.model()}, progress_), &result),
              HasSubstr(R"("curve":[{"bytes":)"));
}

TEST_F(Budgets, NoSizeIsPassedAndEachLargerOneLosesLess) {
  open(three_branches);
  for (const StorageStyle storage : {StorageStyle::keep, StorageStyle::external}) {
    request_.storage.storage = storage;
    double last_error = 1;
    for (const uint64_t size : {35'000, 47'001, 70'000, 130'000}) {
      const commands::OptimizeResult result = with({.max_size = std::to_string(size)});
      EXPECT_LE(folder_.bytes() - file_size(folder_ / "model.onnx"), size);
      EXPECT_LT(measured_error(result), last_error) << size;
      last_error = measured_error(result);
      request_.study = result.outcome.study;
    }
  }
  request_.storage = {};
  EXPECT_NE(fidelity_of(with({.max_size = "100%"}).outcome), Fidelity::lossy);
}

TEST_F(Budgets, ASizeThatCannotBeMetIsRefusedWithOneThatCan) {
  open(three_branches);
  const commands::OptimizeResult refused = with({.max_size = "5%"});
  const uint64_t smallest = refused.outcome.after.file_bytes;
  EXPECT_THAT(refused.save.failure, HasSubstr(fmt::format("({} bytes)", format_count(smallest))));
  EXPECT_THAT(folder_.names(), ::testing::ElementsAre("model.onnx"));
  EXPECT_TRUE(with({.max_size = std::to_string(smallest)}).save.saved());
  EXPECT_FALSE(with({.max_size = std::to_string(smallest - 1)}).save.saved());
  EXPECT_THAT(with({.passes = {"int8"}, .max_size = "40kB"}).save.failure,
              HasSubstr("these passes give"));
}

TEST_F(Budgets, AnErrorGivesTheSmallestModelUnderIt) {
  open(three_branches);
  const commands::OptimizeResult loose = with({.max_error = 0.002});
  EXPECT_LT(measured_error(loose), 0.002);
  EXPECT_EQ(bits_of(loose), (std::map<std::string, int>{{"faint", 4}, {"loud", 8}, {"middle", 4}}));
  const commands::OptimizeResult tight = with({.max_error = 5e-6});
  EXPECT_LT(measured_error(tight), 5e-6);
  EXPECT_EQ(bits_of(tight)["loud"], 16);
  EXPECT_THAT(with({.max_size = "40kB", .max_error = 5e-6}).save.failure,
              HasSubstr("The smallest with an error under 5e-06 has"));
}

TEST_F(Budgets, TheStandardTargetAndConvolutionsGetFourBitsToo) {
  for (const char* text : {three_branches, residual_network}) {
    open(text);
    const commands::OptimizeResult result = with({.target = "standard", .max_error = 0.3});
    EXPECT_LT(measured_error(result), 0.05);
    EXPECT_LT(result.outcome.after.file_bytes, result.outcome.before.file_bytes / 3);
    EXPECT_THAT(to_text(result), HasSubstr("only ONNX's own operators"));
  }
}

TEST_F(Budgets, WithoutARuntimeASizeIsStillMetAndAnErrorIsRefused) {
  open(three_branches);
  WorkerBackend missing({.program = folder_ / "no-worker"});
  request_.save.verification.backend = &missing;
  const commands::OptimizeResult result = with({.max_size = "38kB"});
  EXPECT_LE(file_size(request_.destination), 38'000);
  EXPECT_THAT(to_text(result),
              ::testing::AllOf(HasSubstr("from the weights alone"), HasSubstr("Not verified")));
  EXPECT_THAT(error_of([&] { with({.max_error = 0.1}); }), HasSubstr("cannot be measured"));
}

TEST_F(Budgets, GivenInputsRoundBetterAndTheSameWayEachTime) {
  open(three_branches);
  give_samples(8, {64, 128});
  const commands::OptimizeResult calibrated = with({.passes = {"int4"}});
  const std::string first = read_file(request_.destination);
  EXPECT_EQ(calibrated.save.verification()->held_out_runs, 2);
  const commands::OptimizeResult nearest =
      with({.passes = {"int4"}, .options = {"int4.form=nbits"}});
  EXPECT_EQ(nearest.save.verification()->held_out_runs, 0);
  EXPECT_LT(measured_error(calibrated), measured_error(nearest) / 3);

  // What is held out has no part in the result.
  samples()[3] = samples()[7] = samples()[0];
  with({.passes = {"int4"}});
  EXPECT_EQ(read_file(request_.destination), first);
}

TEST_F(Budgets, ALoneSampleOnlyVerifies) {
  open(residual_network);
  give_samples(1, {1, 8, 16, 16});
  const commands::OptimizeResult result = with({.passes = {"int8"}});
  EXPECT_THAT(operators(*result.outcome.model), Not(HasSubstr(" QuantizeLinear")));
  EXPECT_THAT(to_text(result), HasSubstr("kept for verification"));
}

TEST_F(Budgets, StaticInt8RunsWholeBlocksInIntegersThatSaturateNowhere) {
  open(residual_network);
  EXPECT_THAT(operators(*with({.passes = {"int8"}}).outcome.model),
              Not(HasSubstr("DequantizeLinear")));
  give_samples(8, {2, 8, 16, 16});
  const commands::OptimizeResult result = with({.passes = {"int8"}});
  EXPECT_LT(measured_error(result), 0.002);
  const Model& model = *result.outcome.model;
  EXPECT_EQ(checker_complaint(request_.destination), "");
  for (const ValueId weight : weights(model)) {
    if (const TensorPtr tensor = stored_tensor(model, weight); tensor->type == ElementType::int8) {
      EXPECT_THAT(read_numbers(*tensor),
                  ::testing::Each(::testing::AllOf(::testing::Ge(-64), ::testing::Le(64))));
    }
  }
  WorkerBackend backend;
  const RunResult profiled = backend.open(result.outcome.model, {.profiling = true}, progress_)
                                 ->run({.inputs = samples()[0], .ends_profile = true}, progress_);
  EXPECT_THAT(operators(*profiled.profiles[0].optimized),
              HasSubstr("QLinearConv NhwcMaxPool QLinearConv QLinearAdd QLinearConv"));
}

TEST_F(Budgets, TheSignedLayoutIsSymmetricAndNeedsInputs) {
  open(residual_network);
  const commands::RecipeChoices choices{.passes = {"int8"}, .options = {"int8.activations=signed"}};
  EXPECT_THAT(error_of([&] { with(choices); }), HasSubstr("--inputs"));
  give_samples(8, {2, 8, 16, 16});
  const commands::OptimizeResult result = with(choices);
  EXPECT_LT(measured_error(result), 0.005);
  const Model& model = *result.outcome.model;
  size_t rounded = 0;
  for (const NodeId id : model.nodes(main_graph)) {
    const Node& node = model.node(id);
    if (!node.is("QuantizeLinear") && !node.is("DequantizeLinear")) continue;
    rounded += node.is("QuantizeLinear") ? 1 : 0;
    EXPECT_EQ(stored_tensor(model, node.input(2))->type, ElementType::int8);
    EXPECT_THAT(read_numbers(*stored_tensor(model, node.input(2))), ::testing::Each(0));
  }
  EXPECT_EQ(rounded, 4);
}

TEST_F(Budgets, AProductWhoseInputHasAnOutlierKeepsThatInputInFloats) {
  open(R"(g (float[8,64] x) => (float[8,64] features)
    <float[64,64] calm = {1}, float[64,64] wild = {2}, int64[4] pads = {0, 1, 0, -1}, float huge = {1000}, int64[1] rows = {0}> {
      a = MatMul(x, calm)
      spiked = Pad(a, pads, huge)
      b = MatMul(spiked, wild)
      constant_part = ReduceMean<keepdims = 1>(b, rows)
      features = Sub(b, constant_part)
    })");
  const commands::OptimizeResult result = with({.passes = {"int8"}});
  EXPECT_THAT(operators(*result.outcome.model),
              ::testing::MatchesRegex(".*MatMulInteger.* Pad MatMul .*"));
}

TEST_F(Budgets, APresetThatMissesItsBoundRaisesTheWorstWeight) {
  open(outlier_model());
  const commands::OptimizeResult result = with({.passes = {"int8"}});
  EXPECT_LT(measured_error(result), 0.1);
  for (const auto& [name, bits] : bits_of(result))
    EXPECT_EQ(bits, name == outlier_weight ? 16 : 8) << name;
  EXPECT_THAT(to_text(result),
              HasSubstr(fmt::format("1 weight has more bits: \"{}\"", outlier_weight)));

  const commands::OptimizeResult hopeless = with({.passes = {"int8"}, .max_error = 0});
  EXPECT_EQ(hopeless.save.status, commands::SaveResult::Status::different);
  EXPECT_FALSE(exists(request_.destination));
}

TEST_F(Budgets, RandomNumbersAreNoErrorOfAWeight) {
  open(R"(g (float[n,64] x) => (float[n,64] features) <float[64,64] a = {1}, float[64,64] b = {2}> {
    h = MatMul(x, a)
    noise = RandomNormalLike<scale = 100.0>(h)
    noisy = Add(h, noise)
    features = MatMul(noisy, b)
  })");
  const commands::OptimizeResult result = with({.max_error = 0.05});
  for (const auto& [name, bits] : bits_of(result)) EXPECT_EQ(bits, 4) << name;
  EXPECT_LT(result.outcome.precision->curve[0].error, 0.05);
}

TEST_F(Budgets, HalfPrecisionSparesANodeThatOverflows) {
  open(R"(g (float[n,64] x) => (float[n,64] features)
    <float[64,64] calm = {1}, float[64,64] wild = {2}, float large = {60000}> {
      a = MatMul(x, calm)
      b = Softsign(a)
      c = Mul(b, large)
      features = MatMul(c, wild)
    })");
  const commands::OptimizeResult result = with({.passes = {"fp16"}});
  EXPECT_LT(measured_error(result), 0.01);
  EXPECT_THAT(to_text(result), HasSubstr("in float32: "));
  EXPECT_LT(result.outcome.after.file_bytes, result.outcome.before.file_bytes * 4 / 5);
}

TEST_F(Budgets, APlainDryRunRunsNothingAndHasTheSizeOfTheUnverifiedResult) {
  open(outlier_model());
  request_.save.dry_run = true;
  const commands::OptimizeResult preview = with({.passes = {"int8"}});
  EXPECT_FALSE(preview.outcome.precision);
  EXPECT_THAT(to_text(preview), HasSubstr("A verified result may be larger"));
  request_.save = {};
  with({.passes = {"int8"}});
  EXPECT_EQ(file_size(request_.destination), preview.outcome.after.file_bytes);
}

TEST(BudgetChoices, AreStoredInRecipesAndCommands) {
  const Recipe recipe = commands::make_recipe({.max_size = "12.5 %", .max_error = 0.05});
  const Recipe again = parse_recipe(recipe_json(recipe, Model()));
  EXPECT_EQ(again.budget, (Budget{SizeLimit{.percent = 12.5}, 0.05}));
  EXPECT_EQ(again.passes, recipe.passes);
  EXPECT_THAT(command_text(recipe, Model(), "o.onnx", {}),
              ::testing::EndsWith("o.onnx --max-size 12.5% --max-error 0.05"));
  EXPECT_EQ(commands::make_recipe({.passes = {"int8"}, .max_error = 0.05}).passes,
            find_preset("int8").passes);
  for (const char* size : {"%", "0%", "101%", "-1%", "1e2%", "nan%", "12,5%", "many"})
    EXPECT_THAT(error_of([&] { SizeLimit::parse(size); }), HasSubstr("is not a")) << size;
  EXPECT_THAT(error_of([] { parse_recipe(R"({"version": 2, "passes": [], "max_error": -1})"); }),
              HasSubstr("max_error"));
}

TEST(LossyChoices, ArePricedApartAndAdvisedOnlyWhereTheyDeliver) {
  Progress progress;
  const Snapshot model = parse(three_branches);
  const SizeReport report = run(commands::InspectRequest{model}, progress).size;
  ASSERT_EQ(report.lossy.size(), 3);
  for (const LossyChoice& choice : report.lossy) {
    EXPECT_TRUE(choice.is_advised) << choice.preset;
    const Recipe preset{find_preset(choice.preset).passes};
    EXPECT_EQ(choice.file_bytes, optimize(model, preset, "model.onnx", progress).after.file_bytes);
  }
  const SizeReport added =
      run(commands::InspectRequest{parse(R"(g (float[64,64] x) => (float[64,8] y)
    <float[64,64] table = {1}, float[64,64] other = {2}, float[64,8] w = {3}> {
      sum = Sum(x, table, other)
      y = MatMul(sum, w)
    })")},
          progress)
          .size;
  EXPECT_THAT(headline(added), HasSubstr("such as fp16"));
}

}  // namespace
}  // namespace tare::testing
