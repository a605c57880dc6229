// What keeps a command from losing a file, and its exit status true, whatever fails around it.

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
using ::testing::IsEmpty;
using ::testing::Not;

/// Polls for up to a minute.
bool comes_true(const std::function<bool()>& condition) {
  for (int wait = 0; wait < 6000 && !condition(); ++wait)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return condition();
}

class LostFiles : public ::testing::Test {
 protected:
  LostFiles() {
    write_file(folder / "a.onnx", original);
    write_file(folder / "b.onnx", encode_text(R"(
        g (float[n,64] x, float[m,64] past) => (float[k,64] y) <float[64,64] v = {1}> {
          t = MatMul(x, v)
          y = Concat<axis = 0>(past, t)
        })"));
  }

  /// Runs a shell's line in the folder, with `tare` on the path and a temporary folder of its own.
  ProgramRun shell(const std::string& line) {
    return run_program("/bin/sh", {"-c", R"(cd "$1"; export PATH="$2:$PATH" TMPDIR="$3"; )" + line,
                                   "sh", folder.path(), program(""), temporary.path()});
  }

  /// A setting that makes a script take the worker's place.
  std::string worker_script(const std::string& lines) {
    write_file(scripts / "worker", "#!/bin/sh\n" + lines + "\n");
    std::filesystem::permissions(scripts / "worker", std::filesystem::perms::owner_all);
    return fmt::format("TARE_WORKER='{}' ", (scripts / "worker").string());
  }

  bool is_untouched() const { return read_file(folder / "a.onnx") == original; }

  const std::string original = encode_text(R"(
      g (float[n,64] x) => (float[n,64] y) <float[64,64] w = {1}, float[32] k = {2}> {
        t = MatMul(x, w)
        size = ReduceL2(k)
        y = Div(t, size)
      })");
  const std::vector<std::string> lossy_in_place{
      "tare optimize a.onnx -o ./a.onnx --preset int8",
      "tare merge-decoders a.onnx b.onnx -o a.onnx --preset int8",
      "tare share . -o . --preset int8"};
  TempFolder folder;
  TempFolder temporary;
  TempFolder scripts;
};

TEST_F(LostFiles, ALossyResultReplacesItsSourceOnlyWithOverwrite) {
  for (const std::string& command : lossy_in_place) {
    SCOPED_TRACE(command);
    write_file(folder / "a.onnx", original);
    EXPECT_EQ(shell(command + " --dry-run").status, 0);
    const ProgramRun refused = shell(command + " --json");
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.error, HasSubstr("add --overwrite"));
    const json report = json::parse(refused.out);
    EXPECT_EQ(report["saved"], false);
    EXPECT_THAT(report["failure"].get<std::string>(), HasSubstr("would replace its source"));
    EXPECT_EQ(report["dry_run"], false);
    EXPECT_TRUE(is_untouched());

    EXPECT_EQ(json::parse(shell(command + " --overwrite --json").out)["saved"], true);
    EXPECT_FALSE(is_untouched());
  }
}

TEST_F(LostFiles, OverwriteDoesNotMakeUpForAVerificationThatCouldNotRun) {
  for (const std::string& command : lossy_in_place) {
    for (const char* setting : {"TARE_WORKER=/bin/false ", "TMPDIR=absent "}) {
      const ProgramRun run = shell(setting + command + " --overwrite --verify --json");
      EXPECT_EQ(run.status, 1) << setting << command;
      EXPECT_THAT(run.out, HasSubstr(R"("verdict": "not verified")")) << setting << command;
      EXPECT_THAT(folder.names(), ElementsAre("a.onnx", "b.onnx"));
      EXPECT_TRUE(is_untouched());
    }
  }
}

TEST_F(LostFiles, AResultThatIsNotLossyNeedsNoOverwrite) {
  EXPECT_EQ(shell("tare optimize a.onnx -o a.onnx --preset simplify").status, 0);
  EXPECT_FALSE(is_untouched());
}

TEST_F(LostFiles, JsonIsPrintedWhenTheOutputsDiffer) {
  const ProgramRun run =
      shell("tare optimize a.onnx -o o.onnx --preset int4 --verify --tolerance 0 --json");
  EXPECT_EQ(run.status, 1);
  EXPECT_EQ(json::parse(run.out)["verification"]["verdict"], "different");
  EXPECT_THAT(folder.names(), ElementsAre("a.onnx", "b.onnx"));
}

TEST_F(LostFiles, NothingThatTheCommandReadsIsReplaced) {
  const std::string recipe = R"({"version": 1, "passes": []})";
  write_file(folder / "o.onnx.data", recipe);
  std::filesystem::create_symlink("o.onnx.data", folder / "link");
  for (const char* rest : {"-o link", "-o o.onnx.data", "-o o.onnx --storage external"}) {
    const ProgramRun run = shell(std::string("tare optimize a.onnx --recipe link ") + rest);
    EXPECT_EQ(run.status, 1);
    EXPECT_THAT(run.error, HasSubstr("this command reads that file"));
    EXPECT_EQ(read_file(folder / "link"), recipe);
  }
}

TEST_F(LostFiles, AFolderStandsForItsModelsInAnyLetterCase) {
  write_file(folder / "C.Onnx", original);
  write_file(folder / "a.onnx.bak", original);
  EXPECT_EQ(json::parse(shell("tare duplicates . --json").out)["models"].size(), 3);
}

TEST_F(LostFiles, AFailureToPrintDoesNotFailAFinishedSave) {
  // The last is a pipe whose reader has gone.
  const std::string readerless = fmt::format("mkfifo '{0}'; exec 7<>'{0}' 8>'{0}' 7<&-; rm '{0}'; ",
                                             (scripts / "pipe").string());
  for (const char* streams : {">/dev/full", ">/dev/full 2>&1", ">&- 2>&-", ">&8 2>&8"}) {
    for (const char* command :
         {"optimize a.onnx --keep nothing -o", "extract a.onnx --outputs t -o",
          "merge-decoders a.onnx b.onnx -o", "share a.onnx b.onnx -o", "inspect a.onnx --html"}) {
      EXPECT_EQ(shell(fmt::format("{}exec tare {} out {}", readerless, command, streams)).status, 0)
          << command << streams;
      EXPECT_GT(std::filesystem::remove_all(folder / "out"), 0);
    }
    EXPECT_EQ(shell(fmt::format("{}exec tare passes {}", readerless, streams)).status, 1);
    EXPECT_EQ(shell(fmt::format("{}exec tare nonsense {}", readerless, streams)).status, 2);
  }
}

TEST_F(LostFiles, ARecipeThatCannotBeWrittenStopsTheSave) {
  // Files of 2 kB hold this model, but not a recipe with so long a name to keep.
  write_file(folder / "small.onnx", encode_text("g (float[2] x) => (float[2] y) { y = Neg(x) }"));
  const ProgramRun run = shell(fmt::format(
      "ulimit -f 4; tare optimize small.onnx -o o.onnx --save-recipe r --keep {} 2>&1 | "
      "tail -n 1",
      std::string(5000, 'k')));
  EXPECT_THAT(run.out, HasSubstr("cannot write r: File too large"));
  EXPECT_THAT(folder.names(), ElementsAre("a.onnx", "b.onnx", "small.onnx"));
}

TEST_F(LostFiles, AWorkerThatLacksRoomFindsNoDifference) {
  for (const char* shortage : {"kill -KILL $$", "ulimit -f 0", "ulimit -v 20000"}) {
    const ProgramRun run =
        shell(worker_script(fmt::format("{}; exec tare-worker \"$1\"", shortage)) +
              "tare optimize a.onnx -o o.onnx --verify --json");
    EXPECT_EQ(json::parse(run.out)["verification"]["verdict"], "not verified") << shortage;
  }
}

TEST_F(LostFiles, TheWorkerEndsWithTareAndTheNextRunClearsUp) {
  write_file(folder / "slow.onnx", encode_text(R"(
      g (float[8] x) => (float[8] y) <int64 trips = {300000000}, bool yes = {1}> {
        y = Loop(trips, yes, x) <body = b (int64 i, bool go, float[8] a) => (bool on, float[8] s) {
          on = Identity(go)
          s = Sin(a)
        }>
      })"));
  // The worker proper starts only once Tare is gone.
  const std::string setting = worker_script(
      "echo $$ >worker; kill -KILL $PPID; while kill -0 $PPID; do sleep 0.01; done\n"
      "exec tare-worker \"$1\"");
  EXPECT_EQ(shell("export " + setting + "; exec tare verify slow.onnx slow.onnx").status, -SIGKILL);
  const int worker = std::stoi(read_file(folder / "worker"));
  const bool has_ended = comes_true([&] {
    std::error_code gone;
    return std::filesystem::read_symlink(fmt::format("/proc/{}/exe", worker), gone).empty();
  });
  if (!has_ended) ::kill(worker, SIGKILL);
  EXPECT_TRUE(has_ended);

  EXPECT_THAT(temporary.names(), Not(IsEmpty()));
  std::filesystem::create_directory(temporary / "tare-backup");
  EXPECT_EQ(shell("tare diff a.onnx a.onnx").status, 0);
  EXPECT_THAT(temporary.names(), ElementsAre("tare-backup"));
}

TEST_F(LostFiles, ARunLeavesTheTemporaryFilesOfAnotherAlone) {
  EXPECT_EQ(
      shell(worker_script("tare passes; exec tare-worker \"$1\"") + "tare verify a.onnx a.onnx")
          .status,
      0);
  EXPECT_THAT(temporary.names(), IsEmpty());
}

TEST_F(LostFiles, InspectNeedsNoWorkerAndNoTemporaryFolder) {
  EXPECT_THAT(shell("tare inspect a.onnx --json").out, HasSubstr("constant-expressions"));
  const auto expect_report = [&](const std::string& setting) {
    const ProgramRun run = shell(setting + " tare inspect a.onnx --json");
    ASSERT_EQ(run.status, 0) << setting << run.error;
    EXPECT_EQ(json::parse(run.out)["file_bytes"], original.size());
  };
  for (const char* setting :
       {"TMPDIR=absent", "TMPDIR=a.onnx", "TARE_WORKER=absent", "TARE_WORKER=a.onnx",
        "TARE_WORKER=/bin/false", "TARE_WORKER=/bin/true"})
    expect_report(setting);
  expect_report(worker_script("kill -SEGV $$"));
  expect_report(worker_script("exec sleep 100") + "TARE_WORKER_TIMEOUT=1");
}

}  // namespace
}  // namespace tare::testing
