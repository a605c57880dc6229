// The disk refuses what the window asks of it.

#include <QThreadPool>
#include <cerrno>
#include <latch>

#include <gmock/gmock.h>

#include "core/ir/queries.h"
#include "tests/support/faults.h"
#include "tests/support/stored_models.h"
#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/jobs/pool_task.h"

namespace tare::ui {
namespace {

using ::testing::AllOf;
using testing::Calls;
using ::testing::HasSubstr;

class DiskFaultTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    open_model(wasteful_model);
    trigger("apply");
    edited_ = document().model();
    original_ = testing::read_file(folder_ / "model.onnx");
  }

  QThreadPool& pool() { return *document().jobs().findChild<QThreadPool*>(); }

  /// A thread inherits the faults of the one that starts it, so this starts all of the window's.
  testing::Action renew_threads() {
    pool().waitForDone();
    return [this] {
      const int count = pool().maxThreadCount();
      const auto all_started = std::make_shared<std::latch>(count);
      for (int i = 0; i < count; ++i)
        start_task(pool(), [all_started] { all_started->arrive_and_wait(); });
      all_started->wait();
    };
  }

  void fail_calls(Calls calls, int error) {
    ASSERT_EQ(testing::error_with_failing({calls}, error, renew_threads()), "no error");
  }

  void expect_nothing_lost() {
    EXPECT_EQ(testing::read_file(folder_ / "model.onnx"), original_);
    EXPECT_THAT(folder_.names(), ::testing::ElementsAre("model.onnx"));
    EXPECT_EQ(document().model(), edited_);
    EXPECT_TRUE(window_->isWindowModified());

    // The fault ends with its threads.
    pool().waitForDone();
    trigger("save");
    EXPECT_EQ(weights(*testing::open_model(folder_ / "model.onnx")).size(), 2);
  }

  Snapshot edited_;
  std::string original_;
};

TEST_F(DiskFaultTest, AFullDiskStopsSaveAndOptimizeAndSave) {
  fail_calls(Calls::reserve, ENOSPC);
  trigger("save");
  EXPECT_THAT(notice(), AllOf(HasSubstr("model.onnx was not saved"), HasSubstr("No space left")));
  trigger("optimize_and_save");
  EXPECT_THAT(notice(),
              AllOf(HasSubstr("model.optimized.onnx was not saved"), HasSubstr("No space left")));
  expect_nothing_lost();
}

TEST_F(DiskFaultTest, AFullDiskStopsASaveThatIsNotVerified) {
  trigger("verify_on_save");
  ASSERT_FALSE(find<QAction>("verify_on_save").isChecked());
  fail_calls(Calls::reserve, ENOSPC);
  trigger("optimize_and_save");
  EXPECT_THAT(notice(),
              AllOf(HasSubstr("model.optimized.onnx was not saved"), HasSubstr("No space left")));
  expect_nothing_lost();
}

TEST_F(DiskFaultTest, ADiskThatFillsWhileClosingKeepsTheWindowOpen) {
  fail_calls(Calls::write, ENOSPC);
  window_->close();
  answer("Save");
  EXPECT_THAT(notice(), AllOf(HasSubstr("model.onnx was not saved"), HasSubstr("No space left")));
  expect_nothing_lost();
  EXPECT_TRUE(window_->isVisible());
}

TEST_F(DiskFaultTest, AnErrorAtAnyStepOfASaveNamesTheFile) {
  for (const Calls calls : {Calls::read, Calls::write, Calls::sync, Calls::rename}) {
    fail_calls(calls, EIO);
    trigger("save");
    EXPECT_THAT(notice(), AllOf(HasSubstr((folder_ / "model.onnx").string()),
                                HasSubstr("Input/output error")));
  }
  expect_nothing_lost();
}

TEST_F(DiskFaultTest, AReadErrorWhileReloadingKeepsTheOpenModel) {
  fail_calls(Calls::read, EIO);
  trigger("reload");
  EXPECT_THAT(notice(),
              AllOf(HasSubstr("Could not open model.onnx"), HasSubstr("Input/output error")));
  expect_nothing_lost();
}

TEST_F(DiskFaultTest, AReadOnlyFolderIsNamed) {
  using std::filesystem::perms;
  permissions(folder_.path().parent_path(), perms{0755});
  permissions(folder_.path(),
              perms::all & ~(perms::owner_write | perms::group_write | perms::others_write));
  ASSERT_EQ(testing::error_without_privilege(renew_threads()), "no error");
  trigger("save");
  permissions(folder_.path(), perms::owner_all);
  EXPECT_THAT(notice(), AllOf(HasSubstr("model.onnx was not saved"),
                              HasSubstr(folder_.path().string()), HasSubstr("Permission denied")));
  expect_nothing_lost();
}

}  // namespace
}  // namespace tare::ui
