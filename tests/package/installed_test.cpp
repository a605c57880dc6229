// The tree that `cmake --install` makes, after it has been moved.

#include <filesystem>
#include <fstream>

#include <gmock/gmock.h>

#include "tests/support/models.h"
#include "tests/support/programs.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

namespace fs = std::filesystem;
using ::testing::HasSubstr;
using ::testing::Not;

class Installed : public ::testing::Test {
 protected:
  static void SetUpTestSuite() {
    folder = new TempFolder;
    run({"cmake", "--install", program("..").lexically_normal(), "--prefix", *folder / "first"});
    fs::rename(*folder / "first", root());
    write_file(*folder / "in.onnx", encode_text(R"(g (float[32] x) => (float[32] y)
        <float[32,32] a = {1}, float[32,32] b = {1}> {
        p = MatMul(x, a)  s = Sigmoid(p)  r = Relu(s)  y = MatMul(r, b) })"));
  }

  static void TearDownTestSuite() { delete folder; }

  static fs::path root() { return *folder / "moved here"; }

  /// Everything that it printed.
  static std::string run(std::vector<std::string> command) {
    const std::string name = command[0];
    const ProgramRun done = run_program("/usr/bin/env", std::move(command));
    EXPECT_EQ(done.status, 0) << name << "\n" << done.out << done.error;
    return done.out + done.error;
  }

  static inline TempFolder* folder = nullptr;
};

TEST_F(Installed, ProgramsNeedNothingOfTheBuild) {
  for (const char* name : {"bin/tare", "bin/tare-worker", "bin/tare-gui", "lib/tare/libtare.so"}) {
    std::istringstream lines(run({"ldd", root() / name}));
    for (std::string line; std::getline(lines, line);) {
      if (line.find("=>") == std::string::npos) continue;
      EXPECT_THAT(line, ::testing::AnyOf(HasSubstr("=> /lib/"), HasSubstr("=> /usr/lib/"),
                                         HasSubstr("=> " + root().string())));
    }
  }
  EXPECT_THAT(run({root() / "bin/tare", "optimize", *folder / "in.onnx", "-o", *folder / "out.onnx",
                   "--verify"}),
              HasSubstr("identical outputs"));
  run({root() / "bin/tare-gui", *folder / "in.onnx", "--render", *folder / "graph.svg"});
  EXPECT_THAT(read_file(*folder / "graph.svg"), HasSubstr("Sigmoid"));
}

TEST_F(Installed, ALimitOnFileSizeIsAnErrorInTheWindowsProgramToo) {
  const ProgramRun done =
      run_program("/bin/sh", {"-c", R"(ulimit -f 1; exec "$@")", "sh", root() / "bin/tare-gui",
                              *folder / "in.onnx", "--render", *folder / "cut.svg"});
  EXPECT_EQ(done.status, 1);
  EXPECT_THAT(done.error, HasSubstr("cannot write"));
}

TEST_F(Installed, BundledLibrariesHaveTheirLicences) {
  if (!fs::exists(root() / "lib/tare/libonnx.so")) GTEST_SKIP() << "libonnx is the system's";
  for (const char* package : {"libonnx", "onnxruntime", "libprotobuf", "libabseil", "libstdcxx"})
    EXPECT_FALSE(fs::is_empty(root() / "share/doc/tare/bundled" / package)) << package;
}

TEST_F(Installed, TheExampleBuildsAndRuns) {
  const fs::path build = *folder / "example";
  run({"cmake", "-G", "Ninja", "-S", root() / "share/doc/tare/example", "-B", build,
       "-DCMAKE_PREFIX_PATH=" + root().string()});
  run({"cmake", "--build", build});
  EXPECT_THAT(run({build / "idle-relus", *folder / "in.onnx", *folder / "own.onnx"}),
              ::testing::AllOf(HasSubstr("idle-relus"), HasSubstr("identical outputs")));
  EXPECT_EQ(sketch(*open_model(*folder / "own.onnx")),
            "[a] p = MatMul(x, a); s = Sigmoid(p); y = MatMul(s, a)");
}

TEST_F(Installed, DesktopFilesPassTheirValidators) {
  const fs::path share = root() / "share";
  EXPECT_EQ(run({"desktop-file-validate", share / "applications/tare.desktop"}), "");
  // Qt gives its windows the application's name as their class.
  EXPECT_THAT(read_file(share / "applications/tare.desktop"), HasSubstr("StartupWMClass=tare\n"));
  run({"appstreamcli", "validate", "--no-net", share / "metainfo/org.tare.Tare.metainfo.xml"});
  run({"xmllint", "--noout", share / "icons/hicolor/scalable/apps/tare.svg"});
  EXPECT_EQ(run({"XDG_DATA_DIRS=" + share.string(), "update-mime-database", share / "mime"}), "");
  EXPECT_THAT(read_file(share / "mime/globs2"), HasSubstr("application/x-onnx:*.onnx"));
}

TEST_F(Installed, TheManPageListsCommandsFlagsAndPasses) {
  const fs::path page = root() / "share/man/man1/tare.1";
  EXPECT_EQ(run({"groff", "-man", "-ww", "-z", page}), "");
  const std::string text = run({"groff", "-man", "-Tascii", "-P-cbou", page});
  for (const char* part : {"tare share MODEL...", "--data-file-size SIZE", "--set int4.block=32"})
    EXPECT_THAT(text, HasSubstr(part));
  EXPECT_THAT(text, Not(HasSubstr("--man-page")));
}

TEST_F(Installed, BashCompletesCommandsFlagsAndValues) {
  const auto offered = [](const std::string& line) {
    return run({"bash", "-c",
                R"(. "$0"; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _tare
                   echo -n "${COMPREPLY[*]}")",
                root() / "share/bash-completion/completions/tare", line});
  };
  EXPECT_EQ(offered("tare me"), "merge-decoders");
  EXPECT_EQ(offered("tare optimize m.onnx --dr"), "--dry-run");
  EXPECT_EQ(offered("tare optimize --preset int"), "int8 int4");
  EXPECT_EQ(offered("tare optimize --only prune,ded"), "prune,dedup");
  EXPECT_EQ(offered("tare optimize --storage em"), "embedded");
  EXPECT_EQ(offered("tare optimize --set int4.b"), "int4.block=");
  EXPECT_EQ(offered("tare optimize mod"), "");
}

}  // namespace
}  // namespace tare::testing
