#include <cmath>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/base/globs.h"
#include "core/io/write/writer.h"
#include "core/ir/queries.h"
#include "core/pipeline/findings.h"
#include "core/pipeline/registry.h"
#include "core/tensor/loss.h"
#include "core/tensor/numbers.h"
#include "tests/support/programs.h"
#include "tests/support/running.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsNan;

std::string listed(size_t count, std::string_view item, std::string_view last) {
  return fmt::format("{{{}, {}}}", fmt::join(std::vector(count - 1, item), ", "), last);
}

TEST(Narrow, StoresEachWeightInTheNarrowestTypeAndKeepsEveryBit) {
  const Snapshot model = parse(fmt::format(
      R"(g (float[600] x) => (float[600] y, double[600] z, int64[600] k)
      <float[600] a = {}, float[600] b = {}, float[600] c = {}, double[600] d = {}> {{
      i = Constant<value = int64[600] {}>()  y = Sum(x, a, b, c)  z = Neg(d)  k = Neg(i) }})",
      listed(600, "0.5", "1.0009765625"), listed(600, "0.5", "131072"), listed(600, "0.5", "0.1"),
      listed(600, "0.25", "65537"), listed(600, "-1", "-100")));
  EXPECT_EQ(sketch(*run_verified(model, "narrow").model),
            "[c, a_float16, b_bfloat16, d_float32, i_int8] a = Cast(a_float16); b = "
            "Cast(b_bfloat16); d = Cast(d_float32); i = Cast(i_int8); y = Sum(x, a, b, c); z = "
            "Neg(d); k = Neg(i)");

  Progress progress;
  const SizeReport report = explain_size(make_ledger(model, progress), progress);
  const auto finding = std::ranges::find(report.findings, "wide-types", &Finding::kind);
  ASSERT_NE(finding, report.findings.end());
  EXPECT_TRUE(finding->file_size_only);
  EXPECT_THAT(headline(report), HasSubstr("is wider types than needed"));
}

TEST(Narrow, TheHeadlineNamesLossyPresetsOnlyWhereNothingElseHelps) {
  const auto headline_of = [](std::string_view type, const std::string& values) {
    Progress progress;
    const Snapshot model = parse(fmt::format(
        "g ({0}[6000] x) => ({0}[6000] y) <{0}[6000] w = {1}> {{ y = Add(x, w) }}", type, values));
    const SizeReport report = explain_size(make_ledger(model, progress), progress);
    return headline(report);
  };
  const auto names_lossy = HasSubstr("Only a lossy preset");
  EXPECT_THAT(headline_of("float", listed(6000, "0.3", "0.1")), names_lossy);
  EXPECT_THAT(headline_of("float", listed(6000, "0.5", "2")), ::testing::Not(names_lossy));
  EXPECT_THAT(headline_of("int8", listed(6000, "3", "1")), ::testing::Not(names_lossy));
}

TEST(Narrow, LeavesWhatMustStayStored) {
  const std::string half = listed(600, "0.5", "2");
  const Outcome outcome =
      run_passes(parse(opset(12) + fmt::format(R"(g (float[600] a, int8[600] q) => (float[600] y)
      <float[600] a = {0}, float[600] b = {0}, float[600] c = {0}, float[600] d = {1}> {{
      s = com.microsoft.Odd(a, b)  t = DequantizeLinear(q, c)  y = Sum(s, t, d) }})",
                                               half, listed(600, "0.5", "131072"))),
                 "narrow");
  EXPECT_EQ(skips(outcome),
            "a: it is also an input, so callers may override it\n"
            "b: a custom operator reads it, and may need it stored\n"
            "c: it belongs to a quantized operator\n"
            "d: this opset cannot cast it from bfloat16\n");
}

TEST(Clip, LimitsFloat32WhereverItIsStored) {
  const Snapshot model = parse(R"(g (int64[1] n) => (float[6] w, double[1] d, float[?] m, float f)
      <float[6] w = {1e6, -1e6, inf, -inf, nan, 1.5}, double[1] d = {1e6}, float[2] fine = {1, 2}> {
      m = ConstantOfShape<value = float[1] {-3e38}>(n)  f = Constant<value_float = 1e5>() })");
  const Outcome outcome = run_passes(model, "fp16-clip");
  const Model& result = *outcome.model;
  const auto values = [&](const char* name) {
    return read_numbers(*stored_tensor(result, value_named(result, name)));
  };
  EXPECT_THAT(values("w"), ElementsAre(65504, -65504, 65504, -INFINITY, IsNan(), 1.5));
  EXPECT_THAT(values("d"), ElementsAre(1e6));
  EXPECT_THAT(values("f"), ElementsAre(65504));
  const Node& fill = result.node(result.value(value_named(result, "m")).producer);
  EXPECT_THAT(read_numbers(*fill.attributes[0].tensors[0]), ElementsAre(-65504));
  ASSERT_EQ(outcome.passes[0].changes.size(), 3);
  const LossFigures figures = outcome.passes[0].changes[0].loss->known().value();
  EXPECT_EQ(std::tuple(figures.changed, figures.least, figures.most),
            std::tuple(3, -1e6, INFINITY));
}

class StreamedWeights : public ::testing::Test {
 protected:
  static constexpr uint64_t floats = 1'500'000;

  StreamedWeights() {
    write_file(folder / "w.bin", counting_floats(floats) + std::string(8 * floats, '\0'));
    write_external_model(
        folder / "m.onnx",
        {{"w.bin", 0, floats}, {"w.bin", 4 * floats, floats}, {"w.bin", 8 * floats, floats}});
  }

  /// As a share of the weights.
  double share_read(const std::vector<const Pass*>& passes, const WriteOptions& options) const {
    Progress progress;
    const Snapshot model = open_model(folder / "m.onnx");
    save(optimize(model, {passes}, folder / "out.onnx", progress, options).plan, progress);
    return static_cast<double>(model->origin().data_files[0].file->bytes_read()) / (12 * floats);
  }

  TempFolder folder;
};

TEST_F(StreamedWeights, AreReadOnceByAChainOfRecipesAndOnceForTheirRange) {
  const Pass* clip = &find_pass("fp16-clip");
  EXPECT_EQ(share_read({clip}, {.data_file_bytes = 4 * floats}), 1);
  EXPECT_NEAR(share_read({clip, &find_pass("fp16"), &find_pass("narrow")}, {}), 2, 0.001);
}

TEST_F(StreamedWeights, HaveTheirClippedValuesCountedWhileSaving) {
  std::vector<std::string> command{"optimize", folder / "m.onnx", "-o",         folder / "out.onnx",
                                   "--only",   "fp16-clip",       "--no-verify"};
  const std::string saved = run_tare(command).out;
  EXPECT_THAT(saved, HasSubstr("changed 1 weight (lossy)"));
  EXPECT_THAT(saved, ::testing::ContainsRegex("w0 .* 1,434,495 +6.55e\\+04 +1.5e\\+06"));
  command.emplace_back("--dry-run");
  const std::string previewed = run_tare(command).out;
  EXPECT_EQ(previewed.substr(0, previewed.find("Would write")),
            saved.substr(0, saved.find("Wrote")));
}

TEST(Clip, KeepsSharedBytesShared) {
  const TempFolder folder;
  write_file(folder / "w.bin", counting_floats(2048));
  write_external_model(folder / "m.onnx", {{"w.bin", 0}, {"w.bin", 2048}, {"w.bin", 4096}});
  Progress progress;
  EXPECT_EQ(optimize(open_model(folder / "m.onnx"), {{&find_pass("fp16-clip")}},
                     folder / "out.onnx", progress)
                .plan.data_files[0]
                .size,
            8192);
}

TEST(NameLists, CarryAnyName) {
  const std::vector<std::string> names{"a,b", " w ", "*", "c\\", "plain"};
  std::vector<std::string> globs(names.size());
  std::ranges::transform(names, globs.begin(), glob_for);
  EXPECT_EQ(split_names(join_names(globs)), globs);
  EXPECT_THAT(split_names(" a b, ,c* "), ElementsAre("a b", "c*"));
  EXPECT_THAT(globs, Contains("\\*"));
}

}  // namespace
}  // namespace tare::testing
