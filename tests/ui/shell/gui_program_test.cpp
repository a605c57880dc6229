#include <gmock/gmock.h>

#include "tests/support/models.h"
#include "tests/support/programs.h"
#include "tests/ui/wasteful_model.h"

namespace tare::ui {
namespace {

using ::testing::HasSubstr;

/// Runs tare-gui with no display.
class GuiProgramTest : public ::testing::Test {
 protected:
  int run(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(),
                     {"-C", folder_.path(), "-u", "DISPLAY", "-u", "WAYLAND_DISPLAY", "-u",
                      "QT_QPA_PLATFORM", testing::program("tare-gui")});
    const testing::ProgramRun result = testing::run_program("/usr/bin/env", arguments);
    printed_ = result.out + result.error;
    return result.status;
  }

  testing::TempFolder folder_;
  std::string printed_;
};

TEST_F(GuiProgramTest, RendersAGraph) {
  testing::write_file(folder_ / "modèle.onnx", testing::encode_text(wasteful_model));
  EXPECT_EQ(run({"modèle.onnx", "--render", "graph.svg", "--expand-all"}), 0) << printed_;
  EXPECT_THAT(testing::read_file(folder_ / "graph.svg"), HasSubstr("MatMul"));
}

TEST_F(GuiProgramTest, PrintsItsHelpAndVersion) {
  EXPECT_EQ(run({"--help"}), 0);
  EXPECT_THAT(printed_, HasSubstr("--render FILE"));
  EXPECT_EQ(run({"--version"}), 0);
  EXPECT_THAT(printed_, ::testing::StartsWith("tare-gui "));
}

TEST_F(GuiProgramTest, TellsWrongUsageFromFailure) {
  EXPECT_EQ(run({"--draw"}), 2);
  EXPECT_EQ(run({"--render", "graph.svg"}), 2);
  EXPECT_EQ(run({"a.onnx", "--expand-all"}), 2);
  EXPECT_EQ(run({"a.onnx", "b.onnx", "--render", "graph.svg"}), 2);
  EXPECT_EQ(run({"absent.onnx", "--render", "graph.svg"}), 1);
  EXPECT_THAT(printed_, HasSubstr("absent.onnx"));
  EXPECT_EQ(run({}), 1);
  EXPECT_EQ(run({"a.onnx", "b.onnx"}), 1);
  EXPECT_THAT(printed_, HasSubstr("no display"));
}

}  // namespace
}  // namespace tare::ui
