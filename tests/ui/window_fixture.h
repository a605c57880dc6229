// Drives the real main window as a user would, on models in a temporary folder.
#pragma once

#include <QAbstractItemView>
#include <QAction>
#include <QDialog>
#include <QTest>

#include <gmock/gmock.h>

#include "tests/support/models.h"
#include "ui/shell/main_window.h"

namespace tare::ui {

class WindowFixture : public ::testing::Test {
 protected:
  void SetUp() override;

  /// Writes a model given in ONNX's text format into the folder.
  std::filesystem::path write_model(std::string_view text, std::string_view name = "model.onnx");
  void open_model(std::string_view text);
  /// Waits until all background work has been delivered.
  void settle();

  Document& document() { return window_->document(); }
  const Model& model() { return *document().model(); }
  std::string notice() const;
  NodeId select_node(std::string_view name);
  ValueId select_value(std::string_view name);

  template <typename T>
  T& find(const QString& name = {}) const {
    // Some views are both in a dialog and in the window, and the user sees the dialog's.
    T* found = dialog() ? dialog()->findChild<T*>(name) : nullptr;
    if (!found) found = window_->findChild<T*>(name);
    if (!found) throw std::runtime_error("the window has no " + name.toStdString());
    return *found;
  }
  /// Fails the test if the action is disabled.
  void trigger(const QString& action);
  /// Shows the passes of the Optimize panel, in place of its cards.
  void customize();
  void press(const QKeySequence& keys);

  /// The dialog that is showing, or null.
  QDialog* dialog() const;
  /// Clicks the dialog's button of that label.
  void answer(const QString& label);
  void choose_file(const std::filesystem::path& path);
  /// In a dialog for saving, without its question about replacing.
  void choose_existing_file(const std::filesystem::path& path);

  /// The first row, at any depth, that has a cell with this text.
  static QModelIndex row_with(const QAbstractItemView& view, const QString& text);
  void click(QAbstractItemView& view, const QModelIndex& index);
  void toggle(QAbstractItemView& view, const QModelIndex& index);

  testing::TempFolder folder_;
  std::unique_ptr<MainWindow> window_;
};

/// The bytes of a model that no test opens, for a file that a save would replace.
std::string another_model();

/// The text of one cell in the row of `index`.
std::string text_of(const QModelIndex& index, int column);

}  // namespace tare::ui
