#include "tests/ui/window_fixture.h"

#include <QAbstractButton>
#include <QDockWidget>
#include <QFileDialog>
#include <QLineEdit>

#include "ui/common/text.h"

namespace tare::ui {
namespace {

QModelIndex search_rows(const QAbstractItemModel& model, const QModelIndex& parent,
                        const QString& text) {
  for (int row = 0; row < model.rowCount(parent); ++row) {
    for (int column = 0; column < model.columnCount(parent); ++column) {
      if (model.index(row, column, parent).data() == text) return model.index(row, 0, parent);
    }
    const QModelIndex inner = search_rows(model, model.index(row, 0, parent), text);
    if (inner.isValid()) return inner;
  }
  return {};
}

}  // namespace

void WindowFixture::SetUp() {
  window_ = std::make_unique<MainWindow>();
  window_->show();
  ASSERT_TRUE(QTest::qWaitForWindowExposed(window_.get()));
}

std::filesystem::path WindowFixture::write_model(std::string_view text, std::string_view name) {
  testing::write_file(folder_ / name, testing::encode_text(text));
  return folder_ / name;
}

void WindowFixture::open_model(std::string_view text) {
  window_->open(write_model(text));
  settle();
  if (!document().model()) throw std::runtime_error(notice());
}

void WindowFixture::settle() {
  // A delivered result may start a timer, which starts more work.
  for (int quiet_rounds = 0; quiet_rounds < 3;) {
    QTest::qWait(1);
    quiet_rounds = document().jobs().idle() ? quiet_rounds + 1 : 0;
  }
}

std::string WindowFixture::notice() const {
  return find<NoticeBar>().text().toStdString();
}

NodeId WindowFixture::select_node(std::string_view name) {
  const NodeId node = testing::node_named(model(), name);
  document().select(node);
  settle();
  return node;
}

ValueId WindowFixture::select_value(std::string_view name) {
  const ValueId value = testing::value_named(model(), name);
  document().select(value);
  settle();
  return value;
}

void WindowFixture::trigger(const QString& action) {
  ASSERT_TRUE(find<QAction>(action).isEnabled()) << action.toStdString();
  find<QAction>(action).trigger();
  settle();
}

void WindowFixture::customize() {
  find<QAbstractButton>("customize").setChecked(true);
  find<QDockWidget>("optimize_dock").raise();
  settle();
}

void WindowFixture::press(const QKeySequence& keys) {
  window_->activateWindow();
  ASSERT_TRUE(QTest::qWaitForWindowActive(window_.get()));
  QTest::keySequence(window_.get(), keys);
  settle();
}

QDialog* WindowFixture::dialog() const {
  for (QDialog* found : window_->findChildren<QDialog*>()) {
    if (found->isVisible()) return found;
  }
  return nullptr;
}

void WindowFixture::answer(const QString& label) {
  ASSERT_TRUE(dialog());
  for (QAbstractButton* button : dialog()->findChildren<QAbstractButton*>()) {
    if (button->text().remove('&') != label) continue;
    QTest::mouseClick(button, Qt::LeftButton);
    settle();
    return;
  }
  FAIL() << "the dialog has no button " << label.toStdString();
}

void WindowFixture::choose_file(const std::filesystem::path& path) {
  auto* chooser = qobject_cast<QFileDialog*>(dialog());
  ASSERT_TRUE(chooser);
  chooser->findChild<QLineEdit*>("fileNameEdit")->setText(from_path(path));
  static_cast<QDialog*>(chooser)->accept();
  settle();
}

void WindowFixture::choose_existing_file(const std::filesystem::path& path) {
  find<QFileDialog>().setOption(QFileDialog::DontConfirmOverwrite);
  choose_file(path);
}

QModelIndex WindowFixture::row_with(const QAbstractItemView& view, const QString& text) {
  return search_rows(*view.model(), {}, text);
}

void WindowFixture::click(QAbstractItemView& view, const QModelIndex& index) {
  ASSERT_TRUE(index.isValid());
  view.scrollTo(index);
  QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, view.visualRect(index).center());
  settle();
}

void WindowFixture::toggle(QAbstractItemView& view, const QModelIndex& index) {
  ASSERT_TRUE(index.isValid());
  view.scrollTo(index);
  const QRect cell = view.visualRect(index);
  QTest::mouseClick(view.viewport(), Qt::LeftButton, {}, {cell.left() + 9, cell.center().y()});
  settle();
}

std::string another_model() {
  return testing::encode_text("other (float x) => (float y) { y = Neg(x) }");
}

std::string text_of(const QModelIndex& index, int column) {
  return index.siblingAtColumn(column).data().toString().toStdString();
}

}  // namespace tare::ui
