// Walks all actions and widgets, so that a new one cannot forget the keyboard or a screen reader.

#include <QAbstractButton>
#include <QAccessible>
#include <QComboBox>
#include <QDialog>
#include <QDockWidget>
#include <QLineEdit>
#include <QMenuBar>
#include <QRegularExpression>
#include <QTabBar>
#include <QTabWidget>
#include <QTest>
#include <QTextBrowser>
#include <QToolBar>
#include <QTranslator>
#include <QWidgetAction>

#include <gmock/gmock.h>

#include "tests/ui/wasteful_model.h"
#include "tests/ui/window_fixture.h"

namespace tare::ui {
namespace {

using ::testing::HasSubstr;

bool is_command(const QAction* action) {
  return !action->isSeparator() && !action->menu() && !action->text().isEmpty() &&
         !qobject_cast<const QWidgetAction*>(action) && !qobject_cast<QToolBar*>(action->parent());
}

void gather_entries(const QWidget& menu, QList<QAction*>& entries) {
  for (QAction* action : menu.actions()) {
    entries << action;
    if (action->menu()) gather_entries(*action->menu(), entries);
  }
}

/// Its class and the names of what it is in, to tell a reader which widget is meant.
std::string whereabouts(const QWidget* widget) {
  std::string text;
  for (; widget; widget = widget->parentWidget()) {
    text += fmt::format("{}#{} < ", widget->metaObject()->className(),
                        widget->objectName().toStdString());
  }
  return text;
}

class ControlsTest : public WindowFixture {
 protected:
  QList<QAction*> menu_entries() const {
    QList<QAction*> entries;
    gather_entries(*window_->menuBar(), entries);
    return entries;
  }

  /// Views fill themselves when they are first shown.
  void show_every_view() {
    open_model(wasteful_model);
    trigger("preview");
    trigger("find");
    select_value("w1");
    for (QTabWidget* tabs : window_->findChildren<QTabWidget*>()) {
      for (int index = 0; index < tabs->count(); ++index) {
        tabs->setCurrentIndex(index);
        settle();
      }
    }
  }

  static void expect_named_controls(const QWidget& window) {
    for (QWidget* widget : window.findChildren<QWidget*>()) {
      if (!(widget->focusPolicy() & Qt::TabFocus) || widget->focusProxy()) continue;
      // The list of a combo box is Qt's own.
      if (widget->window()->windowType() == Qt::Popup) continue;
      // Qt keeps the tab bars of docks for later use, hidden and empty.
      if (widget->isHidden() && qobject_cast<QTabBar*>(widget)) continue;
      const auto* button = qobject_cast<QAbstractButton*>(widget);
      // A button that is hidden gets its text when it is needed.
      if (button && button->isHidden()) continue;
      const QString name =
          qobject_cast<QComboBox*>(widget)
              ? widget->accessibleName()
              : QAccessible::queryAccessibleInterface(widget)->text(QAccessible::Name);
      EXPECT_FALSE(name.isEmpty()) << "no name: " << whereabouts(widget);
      if (button && button->text().isEmpty() && !qobject_cast<QTabBar*>(button->parent())) {
        EXPECT_FALSE(button->toolTip().isEmpty()) << "no tooltip: " << whereabouts(widget);
      }
    }
  }
};

TEST_F(ControlsTest, EveryActionIsInAMenuAndSaysWhatItDoes) {
  show_every_view();
  const QList<QAction*> entries = menu_entries();
  int commands = 0;
  for (QAction* action : window_->findChildren<QAction*>()) {
    if (!is_command(action)) continue;
    ++commands;
    const std::string name = action->text().toStdString();
    const auto* owner = qobject_cast<QWidget*>(action->parent());
    const bool in_context_menu = owner && owner->contextMenuPolicy() == Qt::ActionsContextMenu;
    EXPECT_TRUE(in_context_menu || entries.contains(action)) << name;
    // Without one of its own, Qt gives an action its text as a tooltip.
    EXPECT_TRUE(action->toolTip() != QAction(action->text()).toolTip()) << name;
    EXPECT_THAT(action->toolTip().toStdString(),
                HasSubstr(action->shortcut().toString(QKeySequence::NativeText).toStdString()));
  }
  EXPECT_GT(commands, 50);
  for (const QToolBar* bar : window_->findChildren<QToolBar*>()) {
    for (const QAction* action : bar->actions()) {
      EXPECT_FALSE(is_command(action) && action->icon().isNull()) << action->text().toStdString();
    }
  }
}

TEST_F(ControlsTest, NoTwoActionsShareAKey) {
  show_every_view();
  std::map<QKeySequence, const QAction*> owners;
  for (const QAction* menu : window_->menuBar()->actions()) {
    owners.emplace(QKeySequence::mnemonic(menu->text()), menu);
  }
  for (const QAction* action : window_->findChildren<QAction*>()) {
    for (const QKeySequence& key : action->shortcuts()) {
      EXPECT_TRUE(owners.emplace(key, action).second) << key.toString().toStdString();
    }
  }
  const std::map<QString, QString> usual{
      {"Ctrl+O", "open"},  {"Ctrl+S", "save"},  {"Ctrl+Shift+S", "save_as"},
      {"Ctrl+W", "close"}, {"Ctrl+Q", "quit"},  {"Ctrl+Z", "undo"},
      {"Ctrl+Y", "redo"},  {"Ctrl+F", "find"},  {"Ctrl+C", "copy_name"},
      {"F5", "reload"},    {"F1", "shortcuts"}, {"Ctrl+Shift+O", "optimize_and_save"}};
  for (const auto& [key, name] : usual) {
    EXPECT_EQ(owners[QKeySequence(key)], &find<QAction>(name)) << key.toStdString();
  }
}

TEST_F(ControlsTest, NoTwoEntriesOfAMenuShareALetter) {
  for (const QAction* entry : menu_entries()) {
    if (!entry->menu()) continue;
    EXPECT_TRUE(entry->menu()->toolTipsVisible());
    std::set<QKeySequence> letters;
    for (const QAction* action : entry->menu()->actions()) {
      const QKeySequence letter = QKeySequence::mnemonic(action->text());
      EXPECT_TRUE(letter.isEmpty() || letters.insert(letter).second)
          << action->text().toStdString() << " in " << entry->text().toStdString();
    }
  }
}

TEST_F(ControlsTest, EveryControlHasAName) {
  show_every_view();
  expect_named_controls(*window_);
}

TEST_F(ControlsTest, EveryDialogHasNamedControlsAndFitsASmallScreen) {
  open_model(wasteful_model);
  const auto visit = [this](const char* action) {
    SCOPED_TRACE(action);
    trigger(action);
    ASSERT_TRUE(dialog());
    EXPECT_FALSE(dialog()->windowTitle().isEmpty());
    expect_named_controls(*dialog());
    EXPECT_LE(dialog()->width(), 1366);
    EXPECT_LE(dialog()->height(), 700);
    QTest::keyClick(dialog(), Qt::Key_Escape);
    settle();
    EXPECT_FALSE(dialog());
  };
  select_value("x");
  for (const char* action : {"rename", "set_shape", "edit_metadata", "extract", "verify", "save_as",
                             "shortcuts", "about"}) {
    visit(action);
  }
}

TEST_F(ControlsTest, F6VisitsEveryPanel) {
  open_model(wasteful_model);
  customize();
  trigger("preview");
  QSet<QWidget*> visited;
  for (int step = 0; step < 7; ++step) {
    press(Qt::Key_F6);
    visited << QApplication::focusWidget();
  }
  EXPECT_EQ(visited.size(), 7);
  for (const char* name : {"inputs_source", "history", "changes", "details", "passes"}) {
    EXPECT_TRUE(visited.contains(&find<QWidget>(name))) << name;
  }
  const QWidget* last = QApplication::focusWidget();
  press(Qt::Key_F6);
  press(QKeySequence("Shift+F6"));
  EXPECT_EQ(QApplication::focusWidget(), last);
}

TEST_F(ControlsTest, EveryLabelOfAControlIsTranslated) {
  struct Marker : QTranslator {
    bool isEmpty() const override { return false; }
    QString translate(const char*, const char* text, const char*, int) const override {
      return "«" + QString::fromUtf8(text);
    }
  } marker;
  QApplication::installTranslator(&marker);
  SetUp();
  const auto expect_marked = [](const QString& text) {
    // The names and values of passes' options are the same in every language.
    static const QRegularExpression identifier("^[a-z0-9.:-]*$");
    EXPECT_TRUE(text.contains(identifier) || text.contains(u'«')) << text.toStdString();
  };
  for (const QAction* action : menu_entries()) {
    expect_marked(action->text());
    expect_marked(action->toolTip());
  }
  for (const QWidget* widget : window_->findChildren<QWidget*>()) {
    expect_marked(widget->accessibleName());
    expect_marked(widget->windowTitle());
    expect_marked(widget->property("placeholderText").toString());
    if (const auto* button = qobject_cast<const QAbstractButton*>(widget)) {
      expect_marked(button->text());
      expect_marked(button->toolTip());
    } else if (const auto* tabs = qobject_cast<const QTabBar*>(widget)) {
      for (int tab = 0; tab < tabs->count(); ++tab) expect_marked(tabs->tabText(tab));
    } else if (const QString text = widget->property("text").toString(); text.size() > 1) {
      expect_marked(text);
    }
  }
}

TEST_F(ControlsTest, HelpListsTheKeysAndTheLicences) {
  const auto dialog_text = [this] {
    std::string text;
    for (const QTextBrowser* page : dialog()->findChildren<QTextBrowser*>()) {
      text += page->toPlainText().toStdString();
    }
    dialog()->close();
    return text;
  };
  trigger("shortcuts");
  const std::string keys = dialog_text();
  for (const QAction* action : menu_entries()) {
    EXPECT_THAT(keys,
                HasSubstr(action->shortcut().toString(QKeySequence::NativeText).toStdString()));
  }
  trigger("about");
  const std::string about = dialog_text();
  for (const char* part : {"Highway", "ONNX Runtime", "QCustomPlot", "GNU GENERAL PUBLIC LICENSE",
                           "Version 2.0, January 2004"}) {
    EXPECT_THAT(about, HasSubstr(part));
  }
}

}  // namespace
}  // namespace tare::ui
