#include "core/pipeline/combine.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/analysis/size/duplicates_across.h"
#include "core/base/error.h"
#include "core/edits/merge_decoders.h"
#include "core/io/model_folder.h"
#include "core/io/write/writer.h"
#include "core/ir/editor.h"
#include "core/ir/queries.h"
#include "core/pipeline/registry.h"
#include "tests/support/models.h"
#include "tests/support/passes.h"
#include "tests/support/saving.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

/// `past` is an inner value here, and an input of the other. `head` is `table` transposed.
constexpr std::string_view decoder_without_past = R"(
  g (int64[batch,length] ids, float[batch,length] mask, float[batch,frames,32] states)
      => (float[batch,length,64] logits, float[batch,length,32] present, float[batch,frames,32] cross)
  <float[64,32] table = {1}, float[32,64] head = {-1}, float[32,32] w = {2}, float[32,32] only = {3}> {
    past = Gather(table, ids)  present = MatMul(past, w)  cross = MatMul(states, only)
    logits = MatMul(present, head) })";
constexpr std::string_view decoder_with_past = R"(
  g (int64[batch,1] ids, float[batch,total] mask, float[batch,past_length,32] past)
      => (float[batch,total,32] present, float[batch,steps,64] logits)
  <float[64,32] table = {1}, float[32,64] head = {-1}, float[32,32] only = {2}> {
    rows = Gather(table, ids)  new = MatMul(rows, only)  present = Concat<axis = 1>(past, new)
    logits = MatMul(new, head) })";

std::string ports_text(const Model& model, const std::vector<ValueInfo>& ports) {
  std::string text;
  for (const ValueInfo& port : ports)
    text += fmt::format("{}: {}; ", model.value(port.value).name, describe(*port.type));
  return text;
}

class Combine : public ::testing::Test {
 protected:
  Snapshot stored(std::string_view name, std::string_view text) {
    save(plan_write(parse(text), folder / name, {.storage = StorageStyle::external}), progress);
    return open_model(folder / name);
  }
  std::vector<Snapshot> decoders() {
    return {stored("d.onnx", decoder_without_past), stored("d_with_past.onnx", decoder_with_past)};
  }
  /// Saves, and expects the promised files and the same outputs.
  void save_checked(const Combination& combination) {
    const commands::SaveResult result = save_combination(combination, progress, verifying());
    ASSERT_EQ(result.verifications.size(), combination.sources.size());
    for (const Verification& found : result.verifications)
      EXPECT_EQ(summarize(found), "Verified: ONNX Runtime gives identical outputs.");
    for (const ListedFile& file : combination.files)
      EXPECT_EQ(std::filesystem::file_size(combination.folder() / file.name), file.bytes);
    for (const Outcome& outcome : combination.outcomes)
      EXPECT_EQ(checker_complaint(outcome.plan.target), "");
  }
  Snapshot merged(const std::string& first, const std::string& second) {
    const Combination combination =
        plan_merge(parse(first), parse(second), {}, out / "m.onnx", progress);
    save_checked(combination);
    return open_model(out / "m.onnx");
  }
  static std::string merge_refusal(const std::string& first, const std::string& second) {
    Progress running;
    return error_of([&] { merge_decoders(*parse(first), *parse(second), running); });
  }

  const Recipe lossless{find_preset("lossless").passes};
  TempFolder folder;
  TempFolder out;
  Progress progress;
};

TEST_F(Combine, ACancelledMergeIsNotReportedAsAFailure) {
  const Snapshot model = parse("g (float[2] x) => (float[2] y) { y = Relu(x) }");
  Progress cancelled;
  cancelled.cancel();
  EXPECT_THROW(merge_decoders(*model, *model, cancelled), Cancelled);
}

TEST_F(Combine, MergingGivesOptimumsInterfaceAndEachWeightOnce) {
  const std::vector<Snapshot> models = decoders();
  const Combination combination =
      plan_merge(models[0], models[1], lossless, out / "m.onnx", progress);
  EXPECT_EQ(combination.before.file_bytes, folder.bytes());
  EXPECT_THAT(combination.notes, ElementsAre(HasSubstr("\"cross\"")));
  save_checked(combination);
  EXPECT_EQ(combination.after.file_bytes, out.bytes());
  EXPECT_EQ(read_file(out / "m.onnx.data").size(), 4 * (64 * 32 + 2 * 32 * 32));

  const Snapshot model = open_model(out / "m.onnx");
  EXPECT_EQ(ports_text(*model, *model->graph(main_graph).inputs),
            "ids: int64 batch×length; mask: float32 batch×mask_length; "
            "states: float32 batch×frames×32; past: float32 batch×past_length×32; "
            "use_cache_branch: bool 1; ");
  EXPECT_EQ(ports_text(*model, *model->graph(main_graph).outputs),
            "logits: float32 batch×length×64; present: float32 batch×mask_length×32; "
            "cross: float32 batch×frames×32; ");
  const Node& choice = model->node(node_named(*model, "use_cache"));
  const ValueId filled =
      (*model->graph(choice.attribute("then_branch")->graphs[0]).outputs)[2].value;
  EXPECT_EQ(stored_tensor(*model, filled)->dims, (Dims{0, 1, 32}));
}

TEST_F(Combine, MergingMayReplaceASourceButNotHarmOne) {
  const std::vector<Snapshot> models = decoders();
  const auto merge_to = [&](const char* name) {
    save_combination(plan_merge(models[0], models[1], {}, folder / name, progress), progress);
  };
  EXPECT_THAT(error_of([&] { merge_to("d_with_past.onnx.data"); }), HasSubstr("still needs"));
  merge_to("d.onnx");
  EXPECT_EQ(read_file(folder / "d.onnx.data").size(), 4 * (2 * 64 * 32 + 2 * 32 * 32));
  EXPECT_EQ(weight_data(open_model(folder / "d_with_past.onnx"), "only"),
            weight_data(models[0], "w"));
}

TEST_F(Combine, MergingKeepsFunctionsDefaultsAndOddOutputs) {
  const auto text = [](const char* metadata, const char* graph, const char* op) {
    return fmt::format(R"(<ir_version: 10, opset_import: ["" : 21, "f" : 1], metadata_props: [{}]>
      g {}
      <domain: "f", opset_import: ["" : 21, "f" : 1]> Outer(a) => (b) {{ b = f.Inner(a) }}
      <domain: "f", opset_import: ["" : 21]> Inner(a) => (b) {{ b = {}(a) }})",
                       metadata, graph, op);
  };
  const std::string first = text(R"("a" : "1")",
                                 "(float[2] x, float[2] k) => (float[2] y, float[2] x, float[2] c) "
                                 "<float[2] k = {1, 2}, float[2] c = {3, 4}> "
                                 "{ t = f.Outer(x)  y = Add(t, k) }",
                                 "Neg");
  const char* second =
      "(float[2] x) => (float s, float[2] y) { y = f.Outer(x) "
      "s = ReduceSum<keepdims = 0>(x) }";
  EXPECT_EQ(merged(first, text("", second, "Neg"))->functions().size(), 2);
  const Snapshot model = merged(first, text(R"("b" : "2")", second, "Abs"));
  EXPECT_EQ(model->functions().size(), 4);
  EXPECT_EQ(model->header().extras.metadata.size(), 2);
  EXPECT_TRUE(is_overridable(*model, value_named(*model, "k")));
  EXPECT_EQ(ports_text(*model, *model->graph(main_graph).outputs),
            "y: float32 2; x: float32 2; c: float32 c_axis_0; s: float32 scalar; ");
}

TEST_F(Combine, MergingStatesTheDomainOfAFunctionAsLaterIrVersionsRequire) {
  const std::string graph = "g (float[2] x) => (float[2] y) { y = Neg(x) }";
  const Snapshot model =
      merged(opset(13, 7) + graph + R"(<opset_import: ["": 13]> F (p) => (q) { q = Abs(p) })",
             opset(13, 8) + graph);
  EXPECT_EQ(model->functions().at(0).domain, "");
}

TEST_F(Combine, MergingTakesOldModelsAndNestedGraphs) {
  const Snapshot model =
      merged(opset(13, 3) +
                 "g (float[2] x, float[2] w) => (float[2] y) <float[2] w = {1, 2}> "
                 "{ y = Add(x, w) }",
             opset(13, 7) + R"(g (float[2] x, bool c) => (float[2] y) <float[2] w = {3, 4}> {
        y = If(c) <then_branch = a () => (float[2] p) { p = Mul(x, w) },
                   else_branch = b () => (float[2] q) { q = Sub(x, w) }> })");
  EXPECT_EQ(model->ir_version(), 7);
  EXPECT_EQ(model->graph(main_graph).inputs->size(), 3);
}

TEST_F(Combine, ModelsThatDoNotFitAreRefusedWithTheReason) {
  const std::string plain = "g (float[2] x) => (float[2] y) { y = Neg(x) }";
  EXPECT_THAT(merge_refusal(opset(17) + plain, plain),
              HasSubstr("the first model has opset 17 and the second model has 21"));
  EXPECT_THAT(merge_refusal(plain, "g (int64[2] x) => (int64[2] y) { y = Neg(x) }"),
              HasSubstr("\"x\" is float32 2 in the first model, but int64 2 in the second"));
  EXPECT_THAT(merge_refusal(plain, "g (float[1,2] z) => (float[1,2] y) { y = Neg(z) }"),
              HasSubstr("the output \"y\""));
  EXPECT_THAT(merge_refusal(plain, "g (float[2] x) => (float[2] z) { z = Neg(x) }"),
              HasSubstr("no output in common"));
  EXPECT_THAT(merge_refusal(plain, "g (bool[1] use_cache_branch) => () {}"),
              HasSubstr("merged already"));
  EXPECT_THAT(merge_refusal(std::string(decoder_with_past), std::string(decoder_without_past)),
              HasSubstr("without past first"));
  const auto with_default = [](int value) {
    return fmt::format("g (float k) => (float y) <float k = {{{}}}> {{ y = Neg(k) }}", value);
  };
  EXPECT_THAT(merge_refusal(with_default(1), with_default(2)), HasSubstr("one default value"));
}

TEST_F(Combine, AWrongBranchIsNotSaved) {
  const std::vector<Snapshot> models = decoders();
  Combination combination = plan_merge(models[0], models[1], {}, out / "m.onnx", progress);
  Outcome& outcome = combination.outcomes[0];
  Editor editor(outcome.model);
  editor.set_attribute(outcome.model->value(value_named(*outcome.model, "new")).uses[0].node,
                       integer_attribute("axis", 0));
  outcome.plan = plan_write(outcome.model = std::move(editor).finish().model, out / "m.onnx");
  const commands::SaveResult result = save_combination(combination, progress, verifying());
  EXPECT_THAT(result.verifications,
              ElementsAre(Field(&Verification::verdict, Verification::Verdict::passed),
                          Field(&Verification::verdict, Verification::Verdict::different)));
  EXPECT_THAT(out.names(), IsEmpty());
}

TEST_F(Combine, ALossyPresetIsHeldToItsOwnTolerance) {
  const std::vector<Snapshot> models = decoders();
  const Recipe half{find_preset("fp16").passes};
  for (const Combination& combination :
       {plan_merge(models[0], models[1], half, out / "m.onnx", progress),
        plan_share(models, half, out.path(), progress)}) {
    EXPECT_EQ(combination.files.back().bytes, 2 * (64 * 32 + 2 * 32 * 32));
    for (const Verification& found :
         save_combination(combination, progress,
                          {.dry_run = true, .verify = commands::Verify::always})
             .verifications) {
      EXPECT_THAT(summarize(found), HasSubstr("Verified as lossy"));
      EXPECT_EQ(found.max_error, 0.01);
    }
  }
}

TEST_F(Combine, AFolderIsListedAndItsDecodersAreFound) {
  decoders();
  stored("a_encoder.onnx", "g (float[2] x) => (float[2] states) { states = Neg(x) }");
  stored("b.onnx", decoder_without_past);
  write_file(folder / ".hidden.onnx", "");
  std::vector<Snapshot> models;
  for (const auto& path : expand_folders({folder.path(), folder / "b.onnx"}))
    models.push_back(open_model(path));
  ASSERT_EQ(models.size(), 4);
  const DecoderPair pair = find_decoder_pair(models).value_or(DecoderPair{});
  EXPECT_EQ(std::pair(pair.no_past, pair.with_past), std::pair(2UL, 3UL));
  EXPECT_FALSE(find_decoder_pair(std::span(models).first(3)));
  EXPECT_THAT(error_of([&] { expand_folders({out.path()}); }), HasSubstr("no .onnx file"));
}

TEST_F(Combine, SharingInPlaceLeavesOneDataFileAndNoDuplicates) {
  const std::vector<Snapshot> models = decoders();
  const std::vector<DuplicatesAcross> groups = find_duplicates_across(models, progress);
  EXPECT_EQ(groups.size(), 3);
  EXPECT_THAT(groups, Each(::testing::Property(&DuplicatesAcross::spans_models, true)));

  const Combination combination = plan_share(models, lossless, folder.path(), progress);
  save_checked(combination);
  EXPECT_THAT(folder.names(), ElementsAre("d.onnx", "d_with_past.onnx", "shared.data"));
  EXPECT_EQ(read_file(folder / "shared.data").size(), 4 * (64 * 32 + 2 * 32 * 32));

  const std::vector shared{open_model(folder / "d.onnx"), open_model(folder / "d_with_past.onnx")};
  EXPECT_THAT(find_duplicates_across(shared, progress), IsEmpty());
  EXPECT_EQ(bytes_on_disk(shared), folder.bytes());
  EXPECT_EQ(plan_share(shared, lossless, out.path(), progress).after.file_bytes, folder.bytes());
}

TEST_F(Combine, SavingOverSomeSharedModelsLeavesTheOthersWhole) {
  std::vector<Snapshot> models = decoders();
  models.push_back(stored("third.onnx", decoder_without_past));
  save_checked(plan_share(models, {}, out.path(), progress));
  const std::string data = read_file(out / "shared.data");

  save_checked(plan_share(std::span(models).first(2), lossless, out.path(), progress,
                          {.data_file_bytes = 8192}));
  save_checked(plan_share(std::span(models).first(2), lossless, out.path(), progress));
  EXPECT_THAT(save_model(open_model(out / "d.onnx"), out / "d.onnx"),
              Contains(HasSubstr("shared-2.data was left")));
  EXPECT_THAT(out.names(), ElementsAre("d.onnx", "d.onnx.data", "d_with_past.onnx", "shared-2.data",
                                       "shared.data", "third.onnx"));
  EXPECT_EQ(read_file(out / "shared.data"), data);
  EXPECT_EQ(weight_data(open_model(out / "d_with_past.onnx"), "only"), weight_data(models[0], "w"));
}

TEST_F(Combine, AFailedShareLeavesNoFolder) {
  const std::vector<Snapshot> models = decoders();
  const Combination combination = plan_share(models, {}, out / "new/folder", progress);
  std::filesystem::resize_file(folder / "d.onnx.data", 1);
  EXPECT_THAT(error_of([&] { save_combination(combination, progress); }), HasSubstr("has changed"));
  EXPECT_THAT(out.names(), IsEmpty());
  EXPECT_THAT(error_of([&] { plan_share(std::array{models[1], models[1]}, {}, "x", progress); }),
              HasSubstr("two of the models are named"));
}

}  // namespace
}  // namespace tare::testing
