#include "core/io/write/writer.h"

#include <gmock/gmock.h>

#include "core/io/read/reader.h"
#include "core/io/write/report_file.h"
#include "core/ir/queries.h"
#include "tests/support/passes.h"
#include "tests/support/random_model.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Writer : public ::testing::Test {
 protected:
  /// A model whose only weight lies behind stale bytes, so that saving it moves the weight.
  Snapshot stored(const std::string& name, const std::string& data) {
    write_file(folder / data, counting_floats(3000));
    write_external_model(folder / name, {{data, 4000}});
    return open_model(folder / name);
  }

  const std::string weight = counting_floats(1024, 1000);
  TempFolder folder;
  Progress progress;
};

TEST_F(Writer, ThePlannedSizeIsTheWrittenSize) {
  for (uint32_t seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    const TempFolder out;
    const Snapshot model = parse(random_model_text(seed));
    const WritePlan plan =
        plan_write(model, out / "m.onnx", {.max_model_bytes = seed % 2 == 0 ? 20'000U : INT32_MAX});
    save(plan, progress);
    EXPECT_EQ(out.bytes(), plan.total_bytes());
    EXPECT_EQ(checker_complaint(out / "m.onnx"), "");
    const Snapshot reopened = open_model(out / "m.onnx");
    ASSERT_EQ(sketch(*reopened), sketch(*model));
    for (const ValueId value : weights(*model)) {
      EXPECT_EQ(stored_tensor(*reopened, value)->data->read_all(),
                stored_tensor(*model, value)->data->read_all());
    }
  }
}

TEST_F(Writer, MovesLargeWeightsOutWhenTheModelWouldPassTheLimit) {
  const Snapshot model = parse(
      "g () => () <float[256] small = {1}, float[257] large = {1}, float[512,512] huge = {1}> {}");
  const WritePlan plan = plan_write(model, folder / "m.onnx", {.max_model_bytes = 10'000});
  const auto place = [&](const char* name) {
    return plan.placements.find(stored_tensor(*model, value_named(*model, name)).get());
  };
  EXPECT_EQ(place("small"), plan.placements.end());
  EXPECT_EQ(place("large")->second.offset, 0);
  EXPECT_EQ(place("huge")->second.offset, 65536);
  EXPECT_THAT(save(plan, progress), ElementsAre(HasSubstr("m.onnx.data")));
  EXPECT_EQ(weight_data(open_model(folder / "m.onnx"), "huge"), weight_data(model, "huge"));
}

TEST_F(Writer, ReadsAndPlansAModelOfMoreThanTwoGiB) {
  // Both weights are holes in a sparse file, so this takes no space.
  constexpr uint64_t floats = uint64_t{3} << 28;
  write_file(folder / "w.bin", "");
  std::filesystem::resize_file(folder / "w.bin", 8 * floats);
  write_external_model(folder / "m.onnx", {{"w.bin", 0, floats}, {"w.bin", 4 * floats, floats}});
  const Snapshot model = open_model(folder / "m.onnx");
  EXPECT_EQ(plan_write(model, folder / "out.onnx").data_files[0].size, 8 * floats);
  EXPECT_EQ(model->origin().data_files[0].file->bytes_read(), 0);
}

TEST_F(Writer, DoesNotAlignWhenThatAloneWouldGrowTheModel) {
  constexpr uint64_t floats = (1 << 18) + 1;
  write_file(folder / "m.onnx.data", counting_floats(2 * floats));
  write_external_model(folder / "m.onnx",
                       {{"m.onnx.data", 0, floats}, {"m.onnx.data", 4 * floats, floats}});
  EXPECT_EQ(plan_write(open_model(folder / "m.onnx"), folder / "m.onnx").total_bytes(),
            folder.bytes());
}

TEST_F(Writer, WritesOverlappingSpansOnceAndDropsStaleBytes) {
  write_file(folder / "w.bin", counting_floats(5000));
  write_external_model(folder / "m.onnx", {{"w.bin", 400}, {"w.bin", 800}, {"w.bin", 400}});
  save_model(open_model(folder / "m.onnx"), folder / "out.onnx");
  EXPECT_EQ(read_file(folder / "out.onnx.data"), counting_floats(1124, 100));
  EXPECT_EQ(weight_data(open_model(folder / "out.onnx"), "w1"), counting_floats(1024, 200));
}

TEST_F(Writer, SavingInPlaceKeepsTheDataNameAndEarlierSnapshots) {
  const Snapshot before = stored("m.onnx", "m.onnx_data");
  save_model(before, folder / "m.onnx");
  EXPECT_THAT(folder.names(), ElementsAre("m.onnx", "m.onnx_data"));
  EXPECT_EQ(read_file(folder / "m.onnx_data"), weight);
  std::vector<Snapshot> crowding_the_cache(100);
  for (Snapshot& each : crowding_the_cache) each = open_model(folder / "m.onnx");
  EXPECT_EQ(weight_data(before, "w0"), weight);
  save_model(before, folder / "m.onnx");
  EXPECT_EQ(weight_data(open_model(folder / "m.onnx"), "w0"), weight);
}

TEST_F(Writer, LeavesADataFileThatMayServeAnotherModel) {
  EXPECT_THAT(save_model(stored("m.onnx", "weights.bin"), folder / "m.onnx"),
              ElementsAre(HasSubstr("weights.bin was left")));
  EXPECT_THAT(folder.names(), ElementsAre("m.onnx", "m.onnx.data", "weights.bin"));
}

TEST_F(Writer, RefusesToOverwriteDataThatAnotherModelNeeds) {
  const Snapshot renamed = stored("renamed.onnx", "m.onnx.data");
  const Snapshot other = stored("other.onnx", "other.bin");
  for (const Snapshot& model : {renamed, other}) {
    EXPECT_THAT(error_of([&] { save_model(model, folder / "m.onnx"); }),
                HasSubstr("which renamed.onnx still needs"));
  }
  EXPECT_THAT(error_of([&] { save_model(other, folder / "other.bin"); }),
              HasSubstr("which other.onnx still needs"));
  std::filesystem::remove(folder / "renamed.onnx");
  save_model(other, folder / "m.onnx");
  EXPECT_EQ(read_file(folder / "m.onnx.data"), weight);
}

TEST_F(Writer, RefusesToBreakACopyOfTheModelThatItReplaces) {
  const Snapshot model = stored("m.onnx", "m.onnx.data");
  for (const std::string copy : {"backup.onnx", "m.onnx.bak", "COPY.ONNX", ".old", "m"}) {
    std::filesystem::copy_file(folder / "m.onnx", folder / copy);
    EXPECT_THAT(error_of([&] { save_model(model, folder / "m.onnx"); }),
                HasSubstr("which " + copy + " still needs"));
    EXPECT_EQ(weight_data(open_model(folder / copy), "w0"), weight);
    std::filesystem::remove(folder / copy);
  }
}

TEST_F(Writer, LeavesTheDataOfABackupWhenTheModelNoLongerNeedsIt) {
  const Snapshot model = stored("m.onnx", "m.onnx.data");
  std::filesystem::copy_file(folder / "m.onnx", folder / "m.onnx~");
  save(plan_write(model, folder / "m.onnx", {.storage = StorageStyle::embedded}), progress);
  EXPECT_EQ(weight_data(open_model(folder / "m.onnx~"), "w0"), weight);
}

TEST_F(Writer, RefusesAFileOfAnotherKindWhateverItsName) {
  const Snapshot model = stored("m.onnx", "w.bin");
  // The second is a TensorProto with int64_data, which has the field number of a model's graph.
  for (const std::string& content :
       {std::string("notes"), std::string("\x08\x01\x10\x07\x3a\x01\x05"), counting_floats(9)}) {
    for (const char* name : {"out.onnx", "out"}) {
      write_file(folder / name, content);
      EXPECT_THAT(error_of([&] { save_model(model, folder / name); }),
                  HasSubstr("not an ONNX model"));
      EXPECT_EQ(read_file(folder / name), content);
    }
  }
}

TEST_F(Writer, ReplacesAnEmptyFileOrAModelThatIsCutOff) {
  const Snapshot model = stored("m.onnx", "w.bin");
  write_file(folder / "empty", "");
  EXPECT_THAT(save_model(model, folder / "empty"), ElementsAre());
  write_file(folder / "cut.onnx", read_file(folder / "m.onnx").substr(0, 30));
  save_model(model, folder / "cut.onnx");
  EXPECT_EQ(weight_data(open_model(folder / "cut.onnx"), "w0"), weight);
}

TEST_F(Writer, RefusesTheExtensionOfAnotherFormatExceptInPlace) {
  const Snapshot model = stored("m.ort", "w.bin");
  for (const char* name : {"o.ort", "o.ORT", "o.onnx.gz", "o.json", "o.safetensors"})
    EXPECT_THAT(error_of([&] { save_model(model, folder / name); }), HasSubstr("stands for"));
  EXPECT_THAT(folder.names(), ElementsAre("m.ort", "w.bin"));
  for (const char* name : {"o.pb", "o.onnx.tmp", "o.v1", "o.or", "o", "m.ort"})
    EXPECT_EQ(error_of([&] { save_model(model, folder / name); }), "no error");
}

TEST_F(Writer, SaysWhenItReplacesAnotherModel) {
  const Snapshot model = parse("g () => () {}");
  stored("other.onnx", "other.onnx.data");
  EXPECT_THAT(
      save_model(model, folder / "other.onnx"),
      ElementsAre("This replaced the model that was at other.onnx, and removed other.onnx.data."));
  EXPECT_THAT(save_model(open_model(folder / "other.onnx"), folder / "other.onnx"), ElementsAre());
}

TEST_F(Writer, AReportDoesNotReplaceAModelOfAnyName) {
  stored("m.bak", "w.bin");
  for (const char* name : {"m.bak", "w.bin"}) {
    EXPECT_THAT(error_of([&] { write_report(folder / name, "text", {}, progress); }),
                HasSubstr("would overwrite a model or its weights"));
  }
}

TEST_F(Writer, ReplacesALinkAndNotWhatItPointsTo) {
  write_file(folder / "precious", "keep");
  std::filesystem::create_symlink("precious", folder / "out.onnx");
  std::filesystem::create_symlink("precious", folder / "out.onnx.data");
  save_model(stored("m.onnx", "w.bin"), folder / "out.onnx");
  EXPECT_EQ(read_file(folder / "precious"), "keep");
  EXPECT_EQ(weight_data(open_model(folder / "out.onnx"), "w0"), weight);
}

TEST_F(Writer, ACancelledOrAbandonedSaveLeavesNothing) {
  const Snapshot model = stored("m.onnx", "w.bin");
  {
    const StagedSave staged(plan_write(model, folder / "out.onnx"), progress);
    EXPECT_EQ(weight_data(open_model(staged.staged_model()), "w0"), weight);
  }
  progress.cancel();
  EXPECT_EQ(error_of([&] { save(plan_write(model, folder / "out.onnx"), progress); }), "cancelled");
  EXPECT_THAT(error_of([&] { save_model(model, folder / "no/out.onnx"); }),
              HasSubstr("does not exist"));
  EXPECT_THAT(folder.names(), ElementsAre("m.onnx", "w.bin"));
}

}  // namespace
}  // namespace tare::testing
