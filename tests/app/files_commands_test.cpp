// The commands and options that choose files: storage, recipes, merging and sharing.

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/models.h"
#include "tests/support/programs.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

class FilesCommands : public ::testing::Test {
 protected:
  FilesCommands() {
    write_file(first, encode_text("g (float[n,32] x) => (float[n,32] y) <float[32,32] w = {1}, "
                                  "float[32,32] unused = {2}> { y = MatMul(x, w) }"));
    write_file(second, encode_text("g (float[n,32] x, float[m,32] past) => (float[k,32] y) "
                                   "<float[32,32] v = {1}> "
                                   "{ t = MatMul(x, v)  y = Concat<axis = 0>(past, t) }"));
  }

  /// Runs the command dry and then for real, and returns the second report.
  json kept_promise(std::vector<std::string> command) {
    command.insert(command.end(), {"--json", "--dry-run"});
    const json promised = json::parse(run_tare(command).out);
    EXPECT_THAT(out.names(), IsEmpty());
    command.pop_back();
    json report = json::parse(run_tare(command).out);
    EXPECT_EQ(promised["output_bytes"], out.bytes());
    EXPECT_EQ(promised["files"], report["files"]);
    return report;
  }

  TempFolder folder;
  TempFolder out;
  std::string first = folder / "a.onnx";
  std::string second = folder / "b.onnx";
  std::string result = out / "m.onnx";
};

TEST_F(FilesCommands, OptimizeAllWritesVariantsAndOneTable) {
  const std::vector<std::string> command{"optimize-all", first, "--variants", "-o", out.path()};
  const auto with = [&](const char* flag) {
    std::vector<std::string> longer = command;
    longer.emplace_back(flag);
    return run_tare(longer);
  };
  EXPECT_THAT(with("--dry-run").out, HasSubstr("Would write 4 models"));
  EXPECT_THAT(out.names(), IsEmpty());

  const ProgramRun made = with("--json");
  EXPECT_EQ(made.status, 0);
  const json report = json::parse(made.out);
  EXPECT_THAT(out.names(),
              ElementsAre("a_fp16.onnx", "a_q4.onnx", "a_q4f16.onnx", "a_quantized.onnx"));
  ASSERT_EQ(report["results"].size(), 4);
  for (const json& row : report["results"]) {
    EXPECT_EQ(row["verified"], true);
    EXPECT_EQ(row["output_bytes"], std::filesystem::file_size(row["output"].get<std::string>()));
  }

  const ProgramRun again = run_tare(command);
  EXPECT_EQ(again.status, 1);
  EXPECT_THAT(again.error, HasSubstr("--overwrite"));
  EXPECT_THAT(with("--overwrite").out, HasSubstr("all verified"));
  EXPECT_EQ(with("--preset=int8").status, 2);
  EXPECT_EQ(with("--dim=nowhere=2").status, 2);
}

TEST_F(FilesCommands, OptimizeAllTellsThatOnlySomeWereSaved) {
  write_file(folder / "0.onnx", "not a model");
  const ProgramRun run = run_tare({"optimize-all", folder.path(), "-o", out.path(), "--no-verify"});
  EXPECT_EQ(run.status, 5);
  EXPECT_THAT(out.names(), ElementsAre("a.onnx", "b.onnx"));
  EXPECT_THAT(run.out, HasSubstr("0.onnx: Failed: cannot read"));
  EXPECT_THAT(run.out, HasSubstr("not verified; 1 failed"));
}

TEST_F(FilesCommands, OptimizeSplits) {
  kept_promise({"optimize", first, "-o", result, "--preset", "none", "--data-file-size", "5kB"});
  EXPECT_THAT(out.names(), ElementsAre("m.onnx", "m_0.onnx.data", "m_1.onnx.data"));
  EXPECT_EQ(run_tare({"optimize", result, "-o", result, "--storage", "embedded"}).status, 0);
  EXPECT_THAT(out.names(), ElementsAre("m.onnx"));
}

TEST_F(FilesCommands, ClippingAndSplittingReadEachWeightOnce) {
  constexpr uint64_t floats = 1'500'001;
  write_file(folder / "w.bin", counting_floats(3 * floats));
  write_external_model(
      first, {{"w.bin", 0, floats}, {"w.bin", 4 * floats, floats}, {"w.bin", 8 * floats, floats}});
  // The kernel adds what a process has read to its parent's count when it ends.
  const auto run_counted = [](std::vector<std::string> words) {
    words.insert(words.begin(),
                 {"-c", R"("$@" && sed -n 's/^rchar://p' /proc/$$/io >&2)", "sh", program("tare")});
    return run_program("/bin/sh", words);
  };
  const double read_to_start = std::stod(run_counted({"--version"}).error);
  const ProgramRun run = run_counted({"optimize", first, "-o", result, "--only", "fp16-clip",
                                      "--data-file-size", "7MB", "--no-verify", "--json"});
  ASSERT_EQ(run.status, 0) << run.error;
  EXPECT_NEAR(std::stod(run.error) - read_to_start, 12 * floats, floats);
  EXPECT_EQ(out.names().size(), 4);
  EXPECT_EQ(json::parse(run.out)["passes"][0]["changed"].size(), 3);
}

TEST_F(FilesCommands, PassesShowsChoicesAndWhatEachPresetBuildsOn) {
  const std::string text = run_tare({"passes"}).out;
  for (const char* part :
       {"lossless, and constants", "simplify, and fp16\n", "simplify, and int4\n",
        "simplify, and int8\n", "--set int4.form=auto|dequantize|nbits"})
    EXPECT_THAT(text, HasSubstr(part));
}

TEST_F(FilesCommands, ContradictionsAreWrongUsage) {
  for (const std::vector<std::string>& wrong : std::vector<std::vector<std::string>>{
           {"optimize", first, "-o", result, "--storage", "split"},
           {"optimize", first, "-o", result, "--data-file-size", "big"},
           {"optimize", first, "-o", result, "--storage", "embedded", "--data-file-size", "1GB"},
           {"optimize", first, "-o", result, "--recipe", "r.json", "--preset", "none"},
           {"merge-decoders", first, second},
           {"share", first, "-o", out.path()}}) {
    EXPECT_EQ(run_tare(wrong).status, 2) << wrong.back();
  }
  EXPECT_THAT(out.names(), IsEmpty());
}

TEST_F(FilesCommands, ARecipeIsSavedReplayedAndAdjusted) {
  const std::string recipe = folder / "r.json";
  run_tare({"optimize", first, "-o", result, "--with", "opset", "--set", "opset.version=22",
            "--keep", "unused", "--save-recipe", recipe});
  run_tare({"optimize", first, "-o", out / "again.onnx", "--recipe", recipe});
  EXPECT_EQ(read_file(out / "again.onnx"), read_file(result));

  run_tare({"optimize", first, "--dry-run", "--recipe", recipe, "--skip", "opset,tie", "--keep",
            "w", "--save-recipe", recipe});
  const json adjusted = json::parse(read_file(recipe));
  EXPECT_EQ(adjusted["keep"], json::array({"unused", "w"}));
  EXPECT_EQ(adjusted["options"], json::object());
  EXPECT_THAT(adjusted["passes"].dump(), Not(HasSubstr("tie")));

  write_file(recipe, R"({"version": 1, "pases": []})");
  const ProgramRun refused = run_tare({"optimize", first, "--dry-run", "--recipe", recipe});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.error, HasSubstr("r.json: there is no key \"pases\""));
}

TEST_F(FilesCommands, ARecipeCannotTakeThePlaceOfTheResult) {
  for (const std::string& name : {result, result + ".data", first}) {
    EXPECT_EQ(
        run_tare({"optimize", first, "-o", result, "--storage", "external", "--save-recipe", name})
            .status,
        1);
  }
  EXPECT_THAT(out.names(), IsEmpty());
}

TEST_F(FilesCommands, MergeDecodersVerifiesBothBranches) {
  const json report =
      kept_promise({"merge-decoders", first, second, "-o", result, "--verify", "--dim", "m=3"});
  EXPECT_EQ(report["input_bytes"], folder.bytes());
  EXPECT_EQ(report["models"][0]["after"]["weights"], 1);
  for (const int source : {0, 1})
    EXPECT_EQ(report["sources"][source]["verification"]["verdict"], "passed");
}

TEST_F(FilesCommands, ShareRemovesWhatDuplicatesFinds) {
  const json found = json::parse(run_tare({"duplicates", first, second, "--json"}).out);
  EXPECT_EQ(found["wasted_bytes"], 4096);
  EXPECT_EQ(found["groups"][0]["copies"][1]["model"], 1);
  EXPECT_THAT(run_tare({"duplicates", folder.path()}).out, HasSubstr("b.onnx"));

  kept_promise({"share", folder.path(), "-o", out / "shared"});
  EXPECT_EQ(read_file(out / "shared/shared.data").size(), 4096);
  EXPECT_EQ(run_tare({"duplicates", out / "shared"}).out, "No weight is stored twice.\n");
}

}  // namespace
}  // namespace tare::testing
