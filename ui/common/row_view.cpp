#include "ui/common/row_view.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QStyledItemDelegate>

#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

class ElidingDelegate : public QStyledItemDelegate {
 public:
  using QStyledItemDelegate::QStyledItemDelegate;

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    const QVariant mode =
        index.model()->headerData(index.column(), Qt::Horizontal, RowView::elide_role);
    if (mode.isValid()) option->textElideMode = static_cast<Qt::TextElideMode>(mode.toInt());
  }
};

}  // namespace

RowView::RowView(QAbstractItemModel* model, const QString& name) {
  setModel(model);
  setAccessibleName(name);
  setUniformRowHeights(true);
  setAllColumnsShowFocus(true);
  setTextElideMode(Qt::ElideMiddle);
  setItemDelegate(new ElidingDelegate(this));
  setIndentation(16);
  setEditTriggers(NoEditTriggers);
  header()->setStretchLastSection(false);
  header()->setSectionsMovable(false);
}

void RowView::set_column_widths(const std::vector<int>& digits) {
  for (int column = 0; const int count : digits) {
    if (count == 0) {
      header()->setSectionResizeMode(column, QHeaderView::Stretch);
    } else {
      header()->resizeSection(column, count * fontMetrics().horizontalAdvance('0'));
    }
    ++column;
  }
}

void RowView::copy_row() const {
  QStringList cells;
  for (int column = 0; column < model()->columnCount(); ++column) {
    cells << currentIndex().siblingAtColumn(column).data().toString();
  }
  QApplication::clipboard()->setText(cells.join('\t').trimmed());
}

QString RowView::empty_text() const {
  const bool filtered_out = filter_ && !filter_->text().isEmpty() && model()->rowCount() == 0;
  return filtered_out ? tr("Nothing matches the filter.") : QString();
}

void RowView::paintEvent(QPaintEvent* event) {
  QTreeView::paintEvent(event);
  const QString text = empty_text();
  if (text.isEmpty()) return;
  QPainter painter(viewport());
  painter.setPen(theme().muted);
  painter.drawText(viewport()->rect(), Qt::AlignCenter, text);
}

void RowView::dataChanged(const QModelIndex& first, const QModelIndex& last,
                          const QList<int>& roles) {
  // The base class would measure every row of the range to find what to repaint.
  if (first == last) QTreeView::dataChanged(first, last, roles);
  viewport()->update();
}

bool RowView::event(QEvent* event) {
  return claims_copy_key(event) || QTreeView::event(event);
}

void RowView::keyPressEvent(QKeyEvent* event) {
  if (event->matches(QKeySequence::Copy)) {
    copy_row();
  } else if (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter) {
    if (currentIndex().isValid()) emit chosen(currentIndex());
  } else {
    // The tick box is in the first column, whichever cell was clicked last.
    if (event->key() == Qt::Key_Space) setCurrentIndex(currentIndex().siblingAtColumn(0));
    QTreeView::keyPressEvent(event);
  }
}

void RowView::mouseReleaseEvent(QMouseEvent* event) {
  const QPersistentModelIndex index = indexAt(event->pos());
  const QVariant tick = index.data(Qt::CheckStateRole);
  const bool on_cell = visualRect(index).contains(event->pos());
  QTreeView::mouseReleaseEvent(event);
  if (event->button() == Qt::LeftButton && on_cell && index.isValid() &&
      index.data(Qt::CheckStateRole) == tick) {
    emit chosen(index);
  }
}

}  // namespace tare::ui
