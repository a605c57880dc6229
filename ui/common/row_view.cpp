#include "ui/common/row_view.h"

#include <QApplication>
#include <QClipboard>
#include <QHeaderView>
#include <QKeyEvent>
#include <QPainter>
#include <QScopedValueRollback>
#include <QScrollBar>
#include <QStyledItemDelegate>

#include "ui/common/column_widths.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

class ElidingDelegate : public QStyledItemDelegate {
 public:
  explicit ElidingDelegate(QTreeView* view) : QStyledItemDelegate(view), view_(view) {}

  /// The width is that of one line, also where the height is that of several.
  QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
    QStyleOptionViewItem one_line = option;
    one_line.features.setFlag(QStyleOptionViewItem::WrapText, false);
    QSize size = QStyledItemDelegate::sizeHint(one_line, index);
    if (!view_->wordWrap() || index.parent().isValid()) return size;
    constexpr int margins = 10;
    const int room =
        view_->columnWidth(index.column()) - (index.column() == 0 ? view_->indentation() : 0);
    if (size.width() <= room) return size;
    const QFontMetrics& metrics = option.fontMetrics;
    const QRect text = metrics.boundingRect(0, 0, std::max(1, room - margins), 0, Qt::TextWordWrap,
                                            index.data().toString());
    size.rheight() += std::max(0, text.height() - metrics.height());
    return size;
  }

 protected:
  void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override {
    QStyledItemDelegate::initStyleOption(option, index);
    const QVariant mode =
        index.model()->headerData(index.column(), Qt::Horizontal, RowView::elide_role);
    if (mode.isValid()) option->textElideMode = static_cast<Qt::TextElideMode>(mode.toInt());
    if (index.parent().isValid()) option->features.setFlag(QStyleOptionViewItem::WrapText, false);
  }

 private:
  const QTreeView* view_;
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
  // Only the rows in view are measured.
  header()->setResizeContentsPrecision(0);

  refit_.setSingleShot(true);
  refit_.setInterval(0);
  const auto refit = [this] { refit_.start(); };
  connect(&refit_, &QTimer::timeout, this, &RowView::fit_columns);
  connect(model, &QAbstractItemModel::modelReset, this, [this] {
    text_widths_.clear();
    refit_.start();
  });
  connect(model, &QAbstractItemModel::rowsInserted, this, refit);
  connect(model, &QAbstractItemModel::layoutChanged, this, refit);
  connect(model, &QAbstractItemModel::dataChanged, this, refit);
  connect(this, &QTreeView::expanded, this, refit);
  connect(verticalScrollBar(), &QScrollBar::valueChanged, this, refit);
  connect(header(), &QHeaderView::sectionResized, this, [this](int, int before, int after) {
    if (is_fitting_) return;
    const bool is_dragged = before > 0 && after > 0 && header()->underMouse() &&
                            QApplication::mouseButtons() == Qt::LeftButton;
    is_dragged ? usual_widths_.clear() : refit_.start();
  });
}

void RowView::set_column_widths(const std::vector<int>& digits) {
  usual_widths_ = digits;
  for (int& width : usual_widths_) width *= fontMetrics().horizontalAdvance('0');
  fit_columns();
}

void RowView::wrap_groups() {
  setUniformRowHeights(false);
  setWordWrap(true);
  setVerticalScrollMode(ScrollPerPixel);
}

void RowView::fit_columns() {
  if (!isVisible() || is_fitting_) return;
  const QScopedValueRollback guard(is_fitting_, true);
  constexpr int gap = 8;
  const int count = std::min(static_cast<int>(usual_widths_.size()), header()->count());
  text_widths_.resize(count);
  std::vector<int> shown;
  std::vector<ColumnNeeds> needs;
  for (int column = 0; column < count; ++column) {
    if (isColumnHidden(column)) continue;
    const int title = isHeaderHidden() ? 0 : header()->sectionSizeHint(column);
    text_widths_[column] = std::max({text_widths_[column], title, sizeHintForColumn(column) + gap});
    shown.push_back(column);
    needs.push_back({text_widths_[column], usual_widths_[column]});
  }
  const std::vector<int> widths = share_width(needs, viewport()->width());
  for (size_t index = 0; index < shown.size(); ++index) {
    if (columnWidth(shown[index]) == widths[index]) continue;
    setColumnWidth(shown[index], widths[index]);
    if (wordWrap()) scheduleDelayedItemsLayout();
  }
}

void RowView::showEvent(QShowEvent* event) {
  QTreeView::showEvent(event);
  fit_columns();
}

bool RowView::viewportEvent(QEvent* event) {
  const bool is_handled = QTreeView::viewportEvent(event);
  if (event->type() == QEvent::Resize) is_fitting_ ? refit_.start() : fit_columns();
  return is_handled;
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
