// Findings and their cures, and what a target does to `optimize`.

#include "core/commands/check.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/commands/choices.h"
#include "core/ir/queries.h"
#include "core/pipeline/recipe_file.h"
#include "core/report/check_report.h"
#include "core/runtime/worker_backend.h"
#include "tests/support/programs.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;

commands::CheckResult checked(const Snapshot& model, std::string_view target) {
  Progress progress;
  return run(commands::CheckRequest{model, &find_target(target)}, progress);
}

/// "effect: reason [nodes] cure", one a line.
std::string findings_for(std::string_view target, const std::string& text) {
  const commands::CheckResult result = checked(parse(text), target);
  std::vector<std::string> lines;
  for (const TargetFinding& finding : result.findings) {
    std::vector<std::string> nodes;
    for (const NodeId node : finding.nodes) nodes.push_back(node_label(*result.model, node));
    lines.push_back(fmt::format("{}: {} [{}]{}{}", effect_name(finding.effect), finding.reason,
                                fmt::join(nodes, " "), finding.cure ? " " : "",
                                cure_text(finding)));
  }
  return fmt::format("{}", fmt::join(lines, "\n"));
}

Outcome optimized_for(std::string_view target, std::string_view passes, const std::string& text) {
  return run_verified(parse(text), passes, {.target = &find_target(target)});
}

const std::string determinant = "g (float[2, 2] x) => (float y) { y = Det(x) }";
const std::string counted_loop = R"(g (float[2] x) => (float[2] y) <int64 n = {2}, bool go = {1}> {
  y = Loop(n, go, x) <body = b (int64 i, bool c, float[2] a) => (bool d, float[2] b) {
    d = Identity(c)
    b = Tanh(a)
  }>
})";
const std::string slice_by_default = R"(
  g (float[4] x, int64[1] start) => (float[n] y) <int64[1] start = {1}, int64[1] end = {3}> {
    y = Slice(x, start, end)
  })";

TEST(Check, AnOperatorFailsOrGoesToTheCpu) {
  EXPECT_EQ(findings_for("onnxruntime", determinant), "");
  EXPECT_EQ(findings_for("tensorrt", determinant), "fails: Det is not among its operators [y]");
  for (const char* target : {"web", "coreml", "qnn"})
    EXPECT_EQ(findings_for(target, determinant), "cpu: Det is not among its operators [y]");
  const std::string foreign = R"(<ir_version: 10, opset_import: ["": 21, "com.microsoft": 1]>
    g (float[2] x) => (float[2] y) { y = com.microsoft.FastGelu(x) })";
  EXPECT_EQ(findings_for("web", foreign), "");
  EXPECT_THAT(findings_for("standard", foreign), HasSubstr("fails: com.microsoft.FastGelu is not"));
}

TEST(Check, WhatTheCpuLacksTooFails) {
  EXPECT_EQ(findings_for("coreml", "g (double[2] x) => (double[2] y) { y = Acosh(x) }"),
            "fails: Acosh does not take float64 [y]");
}

TEST(Check, WhatIsComputedOnLoadingDoesNotCount) {
  const std::string text = R"(g (float[2] x) => (float[2] y) <float[1, 1] w = {3}> {
    d = Det(w)
    y = Mul(x, d)
  })";
  EXPECT_EQ(findings_for("coreml", text), "");
  EXPECT_EQ(findings_for("tensorrt", text),
            "fails: Det is not among its operators [d] --with constant-if,fold,no-ops");
}

TEST(Check, TypesRanksAttributesAndZeroPoints) {
  for (const auto& [text, expected] : std::vector<std::pair<std::string, std::string>>{
           {"g (int16[2] x) => (int16[2] y) { y = Abs(x) }", "fails: Abs does not take int16 [y]"},
           {"g (double[2] x) => (double[2] y) { y = Abs(x) }",
            "note: float64 is turned into float32 [y]"},
           {"g (int32[2] x) => (int32[2] y) { y = Clip(x) }",
            "unknown: Clip is not listed for int32 [y]"},
           {"g (float[1, 1, 4] x) => (float[1, 1, 3] y) { y = MaxPool<kernel_shape = [2]>(x) }",
            "fails: MaxPool does not take an input of rank 3 [y]"},
           {"g (float[1, 1, 4, 4] x) => (float[1, 1, 2, 2] y) {"
            "  y = MaxPool<kernel_shape = [2, 2], dilations = [2, 2]>(x) }",
            "fails: MaxPool does not take dilations = [2, 2] [y]"},
           {"g (float[4] x, int64 axis) => (float[4] y) { y = CumSum(x, axis) }",
            "fails: CumSum needs a constant as its input 1 [y]"},
           {"g (int8[2] x) => (float[2] y) <float s = {1}, int8 z = {0}> {"
            "  y = DequantizeLinear(x, s, z) }",
            ""},
           {"g (int8[2] x) => (float[2] y) <float s = {1}, int8 z = {3}> {"
            "  y = DequantizeLinear(x, s, z) }",
            "fails: DequantizeLinear needs zeros as its input 2 [y]"}}) {
    EXPECT_EQ(findings_for("tensorrt", text), expected);
  }
}

TEST(Check, AFunctionIsInlinedForATargetWithoutThem) {
  const std::string text = R"(<ir_version: 10, opset_import: ["": 21, "local": 1]>
    g (float[2] x) => (float[2] y) { y = local.Twice(x) }
    <domain: "local", opset_import: ["": 21]> Twice (a) => (b) { b = Add(a, a) })";
  EXPECT_EQ(findings_for("onnxruntime", text), "");
  EXPECT_EQ(findings_for("openvino", text),
            "fails: it does not run a model's own functions [y] --with inline");
  EXPECT_EQ(operators(*optimized_for("openvino", "prune", text).model), "Add");
}

TEST(Check, AnInvalidNodeFailsEverywhere) {
  for (const char* target : {"onnxruntime", "standard", "tensorrt"}) {
    for (const char* other : {"double[4]", "float[3]"}) {
      EXPECT_THAT(
          findings_for(
              target,
              fmt::format("g (float[4] x, {} z) => (float[4] y) {{ y = Add(x, z) }}", other)),
          HasSubstr("fails: Add is not valid: "));
    }
  }
}

TEST(Check, OpenDimensionsAskForAShape) {
  const std::string text = "g (float[batch, 3] x) => (float[batch, 3] y) { y = Relu(x) }";
  EXPECT_EQ(
      findings_for("qnn", text),
      "fails: there are open dimensions in \"x\"; every size must be fixed [y] --shape x=<size>,3");
  EXPECT_THAT(findings_for("tensorrt", text), ::testing::StartsWith("note: "));
  EXPECT_EQ(findings_for("openvino", text), "");
  EXPECT_THAT(findings_for("qnn", "g (float[3] x) => (int64[1, n] y) { y = NonZero(x) }"),
              ::testing::StartsWith("unknown: the size of an output may depend on the data"));
}

TEST(Check, EachCureIsNamedAndApplied) {
  struct Case {
    const char* target;
    std::string text;
    const char* cure;
  };
  for (const auto& [target, text, cure] : std::vector<Case>{
           {"qnn", counted_loop, "[y] --with unroll"},
           {"coreml", slice_by_default, "[y] --with freeze"},
           {"tensorrt", opset(25, 12) + "g (float[2] x) => (float[2] y) { y = Relu(x) }",
            "--with opset --set opset.version=24"},
           {"tensorrt", opset(8, 4) + "g (float[2] x) => (float[2] y) { y = Relu(x) }",
            "--with opset --set opset.version=9"}}) {
    EXPECT_THAT(findings_for(target, text), HasSubstr(cure));
    const Outcome outcome = optimized_for(target, "prune", text);
    EXPECT_LE(checked(outcome.model, target).worst(), Effect::note) << text;
    EXPECT_THAT(outcome.plan.notes, Contains(HasSubstr("These passes were added")));
  }
}

TEST(Check, NoCureIsAppliedUnasked) {
  for (const char* target : {"onnxruntime", "standard", "openvino"})
    EXPECT_EQ(operators(*optimized_for(target, "prune", counted_loop).model),
              "Loop{Identity Tanh}");
  Progress progress;
  const Recipe recipe = parse_recipe(recipe_json(
      commands::make_recipe({.passes = {.skip = {"unroll"}}, .target = "qnn"}), Model()));
  const Outcome outcome = optimize(parse(counted_loop), recipe, "model.onnx", progress);
  EXPECT_EQ(operators(*outcome.model), "Loop{Identity Tanh}");
  EXPECT_THAT(outcome.plan.notes, Contains(HasSubstr("1 node back to the CPU: Loop is not")));
}

TEST(Check, NoPassAddsWhatTheTargetLacks) {
  const TempFolder folder;
  const std::string path = folder / "chip.json";
  const auto fused_with = [&](const std::string& gemm) {
    write_file(path, R"({"title": "Chip", "version": "1", "fallback": "onnxruntime",
                         "operators": {"MatMul": {}, "Add": {})" +
                         gemm + "}}");
    return optimized_for(path, "fuse-gemm", R"(
      g (float[2, 8] x) => (float[2, 8] y) <float[8, 8] w = {1}, float[8] b = {2}> {
        p = MatMul(x, w)
        y = Add(p, b)
      })");
  };
  EXPECT_EQ(operators(*fused_with(R"(, "Gemm": {})").model), "Gemm");
  EXPECT_THAT(skips(fused_with("")), HasSubstr("the target has no Gemm"));
  EXPECT_EQ(operators(*fused_with(R"(, "Gemm": {"inputs": ["float16"]})").model), "MatMul Add");
}

TEST(Check, QuantizedWeightsTakeAFormThatTheTargetHas) {
  const std::string text =
      "g (float[1, 64] x) => (float[1, 64] y) <float[64, 64] w = {1}> { y = MatMul(x, w) }";
  for (const std::string_view target : target_names()) {
    for (const char* pass : {"int8", "int4"}) {
      const Outcome outcome = optimized_for(target, pass, text);
      EXPECT_LT(outcome.after.file_bytes, outcome.before.file_bytes / 3) << target << " " << pass;
      EXPECT_EQ(checked(outcome.model, target).worst(), Effect::none) << target << " " << pass;
    }
  }
}

TEST(Check, AFileThatIsTooLargeIsSplit) {
  const TempFolder folder;
  const std::string path = folder / "chip.json";
  write_file(path, R"({"title": "Chip", "version": "1", "model_bytes": 3000, "total_bytes": 4000,
                       "operators": {"MatMul": {}}})");
  const std::string text =
      "g (float[1, 32] x) => (float[1, 32] y) <float[32, 32] w = {1}> { y = MatMul(x, w) }";
  EXPECT_THAT(findings_for(path, text), ::testing::AllOf(HasSubstr("[] --storage external"),
                                                         HasSubstr("[] --max-size 4000 (lossy)")));
  EXPECT_LT(optimized_for(path, "prune", text).plan.model_bytes, 3000);
}

TEST(Check, AgreesWithLoadingInOnnxRuntime) {
  WorkerBackend worker;
  Progress progress;
  size_t refused = 0;
  const auto compare = [&](const std::string& text) {
    const Snapshot model = parse(text);
    const bool fails = fault_in([&] { worker.open(model, {}, progress); }).has_value();
    EXPECT_EQ(checked(model, "onnxruntime").worst() == Effect::fails, fails) << text;
    refused += fails;
  };
  for (const char* op : {"Abs", "Acosh", "Erf", "Neg", "Sqrt", "Round", "Sign"}) {
    for (const char* type : {"float", "float16", "double", "bfloat16", "int8", "uint64"})
      compare(fmt::format("{0} g ({1}[2] x) => ({1}[2] y) {{ y = {2}(x) }}", opset(22), type, op));
  }
  for (const int version : {6, 7, 28, 29})
    compare(opset(version) + "g (float[2] x) => (float[2] y) { y = Add(x, x) }");
  for (const int ir_version : {14, 15}) compare(opset(21, ir_version) + determinant);
  EXPECT_GT(refused, 10);
  EXPECT_LT(refused, 30);
}

TEST(Check, TheExitStatusIs3OnlyIfSomethingWillNotRun) {
  const TempFolder folder;
  const std::string path = folder / "model.onnx";
  write_file(path, encode_text(determinant));
  const ProgramRun fails = run_tare({"check", path, "--target", "tensorrt", "--json"});
  EXPECT_EQ(fails.status, 3);
  const auto json = nlohmann::json::parse(fails.out);
  EXPECT_EQ(json["verdict"], "fails");
  EXPECT_EQ(json["findings"][0]["op"], "Det");
  EXPECT_EQ(json["findings"][0]["nodes"], nlohmann::json::array({"y"}));
  const ProgramRun slow = run_tare({"check", path, "--target", "web"});
  EXPECT_EQ(slow.status, 0);
  EXPECT_THAT(slow.out, HasSubstr("will hand 1 of 1 node back to the CPU"));
  EXPECT_EQ(run_tare({"check", path, "--target", "tpu"}).status, 2);
  EXPECT_EQ(run_tare({"check", path, "--target", path}).status, 1);
}

}  // namespace
}  // namespace tare::testing
