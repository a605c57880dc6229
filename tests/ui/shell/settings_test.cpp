#include <QDockWidget>
#include <QListWidget>
#include <QScreen>
#include <QSettings>
#include <QTest>

#include <gmock/gmock.h>

#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/shell/workspace.h"

namespace tare::ui {
namespace {

class SettingsTest : public WindowFixture {
 protected:
  void restart() {
    window_->close();
    SetUp();
  }

  QDockWidget& dock(const char* name) { return find<QDockWidget>(name); }
  Qt::DockWidgetArea side_of(const char* name) {
    return find<Workspace>().dockWidgetArea(&dock(name));
  }
};

TEST_F(SettingsTest, RemembersItsSize) {
  // Less than at first, since Qt fits a stored size to the screen.
  const QSize first_size = window_->size();
  window_->resize(first_size - QSize(0, 40));
  settle();
  const QSize chosen = window_->size();
  ASSERT_NE(chosen, first_size);
  restart();
  EXPECT_EQ(window_->size(), chosen);
}

TEST_F(SettingsTest, RemembersItsPanelsUntilTheLayoutIsReset) {
  open_model(wasteful_model);
  dock("history_dock").toggleViewAction()->trigger();
  find<Workspace>().addDockWidget(Qt::LeftDockWidgetArea, &dock("inspector_dock"));
  settle();

  // A run in which no model is opened must not lose them either.
  restart();
  restart();
  open_model(wasteful_model);
  EXPECT_FALSE(dock("history_dock").isVisible());
  EXPECT_EQ(side_of("inspector_dock"), Qt::LeftDockWidgetArea);

  trigger("reset_layout");
  EXPECT_TRUE(dock("history_dock").isVisible());
  EXPECT_EQ(side_of("inspector_dock"), Qt::RightDockWidgetArea);
}

TEST_F(SettingsTest, TheLayoutCanBeResetBeforeAModelIsOpen) {
  open_model(wasteful_model);
  dock("history_dock").hide();
  restart();
  trigger("reset_layout");
  open_model(wasteful_model);
  EXPECT_TRUE(dock("history_dock").isVisible());
}

TEST_F(SettingsTest, ReadsWhatVersion01Stored) {
  window_.reset();
  QSettings settings;
  settings.setValue(
      "geometry", QByteArray::fromHex(
                      "01d9d0cb000300000000004f0000002500000500000002f90000005000000039000004ff0000"
                      "02f4000000000000000006400000005000000039000004ff000002f4"));
  settings.setValue(
      "docks", QByteArray::fromHex(
                   "000000ff00000000fd00000002000000000000010000000263fc0200000002fb00000016006c"
                   "00610079006500720073005f0064006f0063006b0100000000000002630000005b00fffffffb"
                   "000000180068006900730074006f00720079005f0064006f0063006b00000001e90000007a00"
                   "00005b00ffffff000000010000016800000263fc0200000002fb0000001c0069006e00730070"
                   "006500630074006f0072005f0064006f0063006b01000000000000015a000000ef00fffffffb"
                   "0000001a006f007000740069006d0069007a0065005f0064006f0063006b010000015b000001"
                   "080000010400ffffff000002460000026300000004000000040000000800000008fc00000000"));
  settings.setValue("theme", "2");
  settings.setValue("verify_on_save", "false");
  settings.setValue("graph/show_names", "true");
  settings.setValue("recent_files", from_path(write_model(wasteful_model)));
  SetUp();

  auto& recent = find<QListWidget>("recent_files");
  click(recent, row_with(recent, "model.onnx"));
  ASSERT_TRUE(document().model());
  // Qt drops a geometry that was stored on a very different screen.
  if (window_->screen()->size() == QSize(1600, 1000)) {
    EXPECT_EQ(window_->size(), QSize(1200, 700));
  }
  EXPECT_FALSE(dock("history_dock").isVisible());
  EXPECT_TRUE(dock("optimize_dock").isVisible());
  EXPECT_TRUE(dock("inputs_dock").isVisible());
  EXPECT_EQ(side_of("inputs_dock"), Qt::LeftDockWidgetArea);
  EXPECT_TRUE(theme().dark);
  EXPECT_FALSE(find<QAction>("verify_on_save").isChecked());
  EXPECT_TRUE(find<QAction>("show_names").isChecked());
}

TEST_F(SettingsTest, DamagedSettingsGiveAFirstRun) {
  const QSize first_size = window_->size();
  window_.reset();
  for (const char* key : {"geometry", "docks", "theme"}) QSettings().setValue(key, "damaged");
  SetUp();
  EXPECT_EQ(window_->size(), first_size);
  open_model(wasteful_model);
  EXPECT_TRUE(dock("layers_dock").isVisible());
}

}  // namespace
}  // namespace tare::ui
