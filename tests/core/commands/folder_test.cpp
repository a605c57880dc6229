#include "core/commands/folder.h"

#include <gmock/gmock.h>

#include "core/commands/goals.h"
#include "core/io/write/writer.h"
#include "core/ir/queries.h"
#include "core/report/folder_report.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using RowStatus = commands::FolderRow::Status;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class FolderCommand : public ::testing::Test {
 protected:
  FolderCommand() {
    write_file(folder / "lean.onnx", encode_text(R"(
      g (float[n,64] x) => (float[n,64] y) <float[64,64] w = {1}> {
        y = MatMul(x, w)
      })"));
  }

  void add_wasteful_model() {
    write_file(folder / "waste.onnx", encode_text(R"(
      g (float[n,32] audio) => (float[n,32] y) <float[32,32] w = {1}, float[32,32] unused = {2}> {
        y = MatMul(audio, w)
      })"));
  }

  std::vector<RowStatus> statuses() {
    result = run(request, progress);
    std::vector<RowStatus> found(result.rows.size());
    std::ranges::transform(result.rows, found.begin(), &commands::FolderRow::status);
    return found;
  }

  TempFolder folder;
  TempFolder out;
  Progress progress;
  commands::FolderRequest request{.paths = {folder.path()},
                                  .recipe = commands::with_goal({}, commands::Goal::identical)};
  commands::FolderResult result;
};

TEST_F(FolderCommand, GoesOnAfterAFailureAndWritesNoUselessCopy) {
  write_file(folder / "broken.onnx", "not a model");
  add_wasteful_model();
  EXPECT_THAT(statuses(), ElementsAre(RowStatus::failed, RowStatus::skipped, RowStatus::saved));
  EXPECT_THAT(folder.names(),
              ElementsAre("broken.onnx", "lean.onnx", "waste.onnx", "waste.optimized.onnx"));
  EXPECT_TRUE(result.rows[2].is_verified());
  EXPECT_EQ(result.rows[2].after_bytes, file_size(folder / "waste.optimized.onnx"));
  EXPECT_THAT(summarize(result), HasSubstr("verified; 1 skipped; 1 failed."));
}

TEST_F(FolderCommand, AnotherFolderGetsEveryModel) {
  add_wasteful_model();
  request.destination = out / "new";
  EXPECT_THAT(statuses(), ElementsAre(RowStatus::saved, RowStatus::saved));
  EXPECT_TRUE(exists(out / "new/lean.onnx"));
}

TEST_F(FolderCommand, VariantsKeepTheInterfaceAndAreNoSourcesThemselves) {
  write_file(folder / "lean_int8.onnx", read_file(folder / "lean.onnx"));
  request.writes_variants = true;
  statuses();
  EXPECT_THAT(folder.names(),
              ElementsAre("lean.onnx", "lean_fp16.onnx", "lean_int8.onnx", "lean_q4.onnx",
                          "lean_q4f16.onnx", "lean_quantized.onnx"));
  for (const commands::FolderRow& row : std::span(result.rows).first(4)) {
    EXPECT_TRUE(row.is_verified()) << row.variant;
    EXPECT_LT(row.after_bytes, row.before_bytes * 6 / 10);
    const Snapshot model = open_model(row.destination);
    EXPECT_THAT(describe(*model->graph(main_graph).inputs->at(0).type), HasSubstr("float32"));
    EXPECT_THAT(describe(*model->graph(main_graph).outputs->at(0).type), HasSubstr("float32"));
  }
  const auto product_reads_a_cast = [&](const char* name) {
    const std::string graph = sketch(*open_model(folder / name));
    return graph.find("Cast(x)") != std::string::npos && graph.find("NBits") != std::string::npos;
  };
  EXPECT_TRUE(product_reads_a_cast("lean_q4f16.onnx"));
  EXPECT_FALSE(product_reads_a_cast("lean_q4.onnx"));
}

TEST_F(FolderCommand, AVariantHoldsWeightsThatWouldNotBeFoundBesideIt) {
  save(plan_write(open_model(folder / "lean.onnx"), out / "model.onnx",
                  {.storage = StorageStyle::external}),
       progress);
  request.paths = {out.path()};
  request.writes_variants = true;
  EXPECT_THAT(statuses(), Each(RowStatus::saved));
  for (const commands::FolderRow& row : result.rows) EXPECT_EQ(row.files.size(), 1);
}

TEST_F(FolderCommand, ReplacesNothingWithoutConsent) {
  const std::string other = encode_text("g (float x) => (float y) { y = Neg(x) }");
  write_file(out / "lean_fp16.onnx", other);
  write_file(out / "lean_q4.onnx_data", "weights");
  request.destination = out.path();
  request.writes_variants = true;
  // This one appears after the names were checked.
  request.watch = [&](const commands::FolderResult& so_far) {
    if (so_far.rows[1].status == RowStatus::running) write_file(out / "lean_quantized.onnx", other);
  };
  EXPECT_THAT(statuses(), ElementsAre(RowStatus::failed, RowStatus::failed, RowStatus::failed,
                                      RowStatus::saved));
  EXPECT_EQ(read_file(out / "lean_fp16.onnx"), other);
  EXPECT_EQ(read_file(out / "lean_quantized.onnx"), other);

  request.watch = {};
  request.save.overwrite = commands::Overwrite::yes;
  EXPECT_THAT(statuses(), Each(RowStatus::saved));
  EXPECT_NE(read_file(out / "lean_fp16.onnx"), other);
}

TEST_F(FolderCommand, NoResultTakesThePlaceOfAnotherModelOrResult) {
  const std::string other = encode_text("g (float x) => (float y) { y = Neg(x) }");
  write_file(out / "lean.onnx", other);
  request.paths = {folder.path(), out.path()};
  request.save.overwrite = commands::Overwrite::yes;
  request.destination = out.path();
  EXPECT_EQ(statuses()[0], RowStatus::failed);
  EXPECT_EQ(dump(read_file(out / "lean.onnx")), dump(other));

  request.destination = out / "both";
  EXPECT_THAT(statuses(), ElementsAre(RowStatus::saved, RowStatus::failed));
}

TEST_F(FolderCommand, WhatDidNotRunIsNotCalledVerified) {
  write_file(folder / "lean.onnx", encode_text(R"(
    <ir_version: 10, opset_import: ["" : 21, "custom" : 1]>
    g (float[4] x) => (float[4] y) {
      y = custom.Unknown(x)
    })"));
  request.destination = out.path();
  EXPECT_THAT(statuses(), ElementsAre(RowStatus::saved));
  EXPECT_EQ(status_label(result.rows[0]), "saved, not verified");
  EXPECT_THAT(to_json(result), HasSubstr("\"verified\": false"));
  EXPECT_THAT(summarize(result), HasSubstr("not verified"));
}

TEST_F(FolderCommand, AResultThatMissesItsBoundIsNotWritten) {
  request.recipe = commands::with_goal({}, commands::Goal::half);
  request.save.verification.tolerance = 0;
  request.destination = out / "new";
  EXPECT_THAT(statuses(), ElementsAre(RowStatus::failed));
  EXPECT_THAT(out.names(), IsEmpty());
}

TEST_F(FolderCommand, ACancelKeepsWhatIsSavedAndSaysSo) {
  add_wasteful_model();
  request.destination = out.path();
  request.watch = [&](const commands::FolderResult& so_far) {
    if (so_far.count(RowStatus::saved) > 0) progress.cancel();
  };
  EXPECT_THAT(statuses(), ElementsAre(RowStatus::saved, RowStatus::cancelled));
  EXPECT_THAT(out.names(), ElementsAre("lean.onnx"));
}

TEST_F(FolderCommand, InputsGoToTheModelsThatTheyFit) {
  add_wasteful_model();
  request.destination = out.path();
  request.save.verification.inputs.arrays = {
      {{"other", make_tensor(ElementType::float32, {1, 7}, std::vector<float>(7, 1))}}};
  EXPECT_THAT([&] { statuses(); }, ::testing::ThrowsMessage<Error>(HasSubstr("fit none")));

  request.save.verification.inputs.arrays = {
      {{"x", make_tensor(ElementType::float32, {1, 64}, std::vector<float>(64, 1))}}};
  ASSERT_THAT(statuses(), Each(RowStatus::saved));
  EXPECT_EQ(result.rows[0].verification->inputs, Verification::Inputs::given);
  EXPECT_EQ(result.rows[1].verification->inputs, Verification::Inputs::generated);
  EXPECT_THAT(to_text(result), HasSubstr("waste.onnx: It got generated inputs"));
}

}  // namespace
}  // namespace tare::testing
