#include <csignal>
#include <thread>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "tests/support/programs.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using nlohmann::json;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

class CommandLine : public ::testing::Test {
 protected:
  CommandLine() { run_program(program("tare-sample"), {sample}); }

  TempFolder folder;
  std::string sample = folder / "a sample.onnx";
  std::string out = folder / "out.onnx";
};

TEST_F(CommandLine, ADryRunPromisesWhatOptimizeWrites) {
  const json promised =
      json::parse(run_tare({"optimize", sample, "-o", out, "--dry-run", "--json"}).out);
  EXPECT_THAT(folder.names(), ElementsAre("a sample.onnx"));
  const ProgramRun run = run_tare({"optimize", sample, "-o", out});
  EXPECT_EQ(run.status, 0);
  EXPECT_EQ(run.error, "");
  EXPECT_THAT(run.out, HasSubstr("File size"));
  EXPECT_EQ(promised["input_bytes"], std::filesystem::file_size(sample));
  EXPECT_EQ(promised["output_bytes"], std::filesystem::file_size(out));
  EXPECT_EQ(checker_complaint(std::filesystem::path(out)), "");
  for (const json& pass : promised["passes"]) {
    const bool has_work =
        pass["name"] == "prune" || pass["name"] == "dedup" || pass["name"] == "tie";
    EXPECT_TRUE(pass["skipped"].is_array() && (!has_work || pass["saved_bytes"] > 100'000))
        << pass["name"];
  }
}

TEST_F(CommandLine, KeepsWhatItIsToldToAndWarnsOfAGlobThatMatchesNothing) {
  const ProgramRun run = run_tare({"optimize", "--keep", "*.weight,typo", sample, "--only",
                                   "dedup,tie", "--dry-run", "--json"});
  const json report = json::parse(run.out);
  EXPECT_GT(report["output_bytes"].get<double>(), 0.99 * report["input_bytes"].get<double>());
  EXPECT_THAT(run.error, HasSubstr("\"typo\" matches no"));
}

TEST_F(CommandLine, ExitStatusesTellUsageFromFailure) {
  EXPECT_EQ(run_tare({"--help"}).status, 0);
  EXPECT_THAT(run_tare({"--version"}).out, ::testing::StartsWith("tare "));
  EXPECT_THAT(run_tare({"passes"}).out, HasSubstr("strip-debug"));
  for (const std::vector<std::string>& wrong :
       std::vector<std::vector<std::string>>{{},
                                             {"frobnicate"},
                                             {"optimize", sample},
                                             {"optimize", sample, "-o", out, "--preset", "best"},
                                             {"inspect", sample, "--dim", "typo=1"}}) {
    EXPECT_EQ(run_tare(wrong).status, 2);
  }
  const ProgramRun failed = run_tare({"optimize", folder / "none.onnx", "-o", out, "--json"});
  EXPECT_EQ(std::tuple(failed.status, failed.out), std::tuple(1, ""));
  EXPECT_THAT(failed.error, HasSubstr("none.onnx"));
  EXPECT_THAT(folder.names(), ElementsAre("a sample.onnx"));
}

TEST_F(CommandLine, ReportsAddUp) {
  const json duplicates = json::parse(run_tare({"duplicates", sample, "--json"}).out);
  EXPECT_EQ(duplicates["groups"][0]["wasted_bytes"], 2000 * 128 * 4);
  EXPECT_EQ(duplicates["groups"][0]["copies"][1]["graph"], "use_cache/else_branch");

  const json report = json::parse(run_tare({"inspect", sample, "--json", "--dim", "batch=3"}).out);
  uint64_t sum = 0;
  for (const json& bytes : report["bytes_by_kind"]) sum += bytes.get<uint64_t>();
  EXPECT_EQ(sum, std::filesystem::file_size(sample));
  EXPECT_EQ(report["findings"][0]["kind"], "duplicate-weights");
  EXPECT_EQ(report["estimate"]["sizes"]["batch"], 3);
}

TEST_F(CommandLine, DiffExitsWithThreeWhenModelsDiffer) {
  run_tare({"optimize", sample, "-o", out, "--preset", "none"});
  EXPECT_EQ(run_tare({"diff", sample, out}).status, 0);
  run_tare({"optimize", sample, "-o", out, "--only", "prune"});
  const ProgramRun run = run_tare({"diff", sample, out, "--json"});
  EXPECT_EQ(run.status, 3);
  EXPECT_EQ(json::parse(run.out)["differences"][0]["kind"], "removed");
}

TEST_F(CommandLine, ExtractWritesThePart) {
  write_file(sample,
             encode_text("g (float[2] x) => (float[2] y) { a = Abs(x) b = Neg(a) y = Exp(b) }"));
  EXPECT_EQ(run_tare({"extract", sample, "--inputs", "a", "--outputs", "b", "-o", out}).status, 0);
  EXPECT_EQ(sketch(*open_model(out)), "b = Neg(a)");
  EXPECT_EQ(run_tare({"extract", sample, "--outputs", "c", "-o", out}).status, 1);
}

TEST_F(CommandLine, NamesCannotControlTheTerminal) {
  const std::string name = R"(\033[2J\377)";
  write_file(sample, encode_proto_text(fmt::format(
                         "ir_version: 10 opset_import {{ version: 21 }} producer_name: '{0}' graph "
                         "{{ initializer {{ name: '{0}' data_type: 1 float_data: 1 }}"
                         " initializer {{ name: 'w' data_type: 1 float_data: 1 }} node {{ op_type: "
                         "'{0}' name: '{0}' input: 'w' output: 'y' }} output {{ name: '{0}' }} }}",
                         name)));
  write_file(
      out, encode_proto_text(fmt::format(
               "ir_version: 10 opset_import {{ version: 21 }} graph {{ output {{ name: '{}' }} }}",
               name)));
  write_file(folder / "empty.onnx", encode_text("g () => () {}"));
  for (const std::vector<std::string>& command :
       std::vector<std::vector<std::string>>{{"inspect", sample},
                                             {"duplicates", sample},
                                             {"duplicates", sample, "--json"},
                                             {"diff", sample, folder / "empty.onnx"},
                                             {"inspect", out}}) {
    const ProgramRun run = run_tare(command);
    EXPECT_THAT(run.out + run.error,
                ::testing::AllOf(HasSubstr("[2J"), Not(HasSubstr("\033")), Not(HasSubstr("\377"))))
        << command[0];
  }
}

TEST_F(CommandLine, CtrlCStopsCleanly) {
  // Two terabytes of holes take no space, and far longer to compare than this test waits.
  constexpr uint64_t floats = uint64_t{1} << 38;
  write_file(folder / "w.bin", "");
  std::filesystem::resize_file(folder / "w.bin", 8 * floats);
  write_external_model(sample, {{"w.bin", 0, floats}, {"w.bin", 4 * floats, floats}});
  const ProgramRun run =
      run_program(program("tare"), {"optimize", sample, "-o", out}, [&](int process) {
        const auto has_data_open = [&] {
          std::error_code ignored;
          for (const auto& entry :
               std::filesystem::directory_iterator(fmt::format("/proc/{}/fd", process), ignored)) {
            if (std::filesystem::read_symlink(entry, ignored).filename() == "w.bin") return true;
          }
          return false;
        };
        for (int wait = 0; wait < 6000 && !has_data_open(); ++wait)
          std::this_thread::sleep_for(std::chrono::milliseconds(10));
        ::kill(process, SIGINT);
      });
  EXPECT_EQ(run.status, 1);
  EXPECT_THAT(run.error, HasSubstr("cancelled"));
  EXPECT_THAT(folder.names(), ElementsAre("a sample.onnx", "w.bin"));
}

}  // namespace
}  // namespace tare::testing
