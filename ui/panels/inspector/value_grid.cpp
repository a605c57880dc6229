#include "ui/panels/inspector/value_grid.h"

#include <QApplication>
#include <QClipboard>
#include <QKeyEvent>
#include <QPainter>
#include <QRegularExpression>
#include <QScrollBar>
#include <QToolTip>

#include "core/tensor/numbers.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

constexpr int cell_padding = 6;

/// Scroll bars count in ints, so on a longer axis one step of the bar is several cells.
uint64_t cells_per_step(uint64_t cells) {
  return cells / (INT_MAX / 2) + 1;
}

void fit_bar(QScrollBar& bar, uint64_t cells, uint64_t page) {
  const uint64_t step = cells_per_step(cells);
  bar.setRange(0, static_cast<int>((cells - std::min(cells, page) + step - 1) / step));
  bar.setPageStep(static_cast<int>(std::max<uint64_t>(1, page / step)));
}

void scroll_to_cell(QScrollBar& bar, uint64_t cell, uint64_t cells, uint64_t page) {
  const uint64_t step = cells_per_step(cells);
  const uint64_t first = bar.value() * step;
  if (cell < first) bar.setValue(static_cast<int>(cell / step));
  if (cell >= first + page) bar.setValue(static_cast<int>((cell - page + step) / step));
}

int digits_to_show(ElementType type) {
  if (type == ElementType::string) return 24;
  if (is_floating(type)) return bit_width(type) > 32 ? 22 : 13;
  return bit_width(type) <= 16 ? 7 : bit_width(type) == 32 ? 11 : 20;
}

}  // namespace

ValueGrid::ValueGrid(Jobs& jobs) : job_(jobs) {
  setAccessibleName(tr("Values"));
  setFrameShape(NoFrame);
}

void ValueGrid::set_tensor(TensorPtr tensor) {
  tensor_ = std::move(tensor);
  extent_.column = tensor_->dims.size() > 1 ? tensor_->dims.back() : 1;
  extent_.row = tensor_->count() / extent_.column;
  block_ = {};
  measure();
  fit_scroll_bars();
  move_to({});
  read_shown();
}

bool ValueGrid::go_to(const QString& index) {
  static const QRegularExpression separators(R"([\s,\[\]]+)");
  const QStringList parts = index.split(separators, Qt::SkipEmptyParts);
  if (!tensor_ || parts.size() > std::ssize(tensor_->dims)) return false;
  uint64_t flat = 0;
  for (qsizetype axis = 0; const int64_t size : tensor_->dims) {
    bool is_number = false;
    const int64_t position = parts.value(axis++, "0").toLongLong(&is_number);
    if (!is_number || position < 0 || position >= size) return false;
    flat = flat * size + position;
  }
  move_to({flat / extent_.column, flat % extent_.column});
  return true;
}

ValueGrid::Position ValueGrid::first_shown() const {
  return {verticalScrollBar()->value() * cells_per_step(extent_.row),
          horizontalScrollBar()->value() * cells_per_step(extent_.column)};
}

ValueGrid::Position ValueGrid::page() const {
  return {static_cast<uint64_t>(std::max(1, viewport()->height() / cell_.height() - 1)),
          static_cast<uint64_t>(std::max(1, (viewport()->width() - label_width_) / cell_.width()))};
}

QRect ValueGrid::cell_rect(Position position) const {
  const Position first = first_shown();
  return {QPoint(label_width_ + static_cast<int>(position.column - first.column) * cell_.width(),
                 static_cast<int>(position.row - first.row + 1) * cell_.height()),
          cell_};
}

std::optional<ValueGrid::Position> ValueGrid::position_at(QPoint point) const {
  if (point.x() < label_width_ || point.y() < cell_.height()) return std::nullopt;
  const Position position{first_shown().row + point.y() / cell_.height() - 1,
                          first_shown().column + (point.x() - label_width_) / cell_.width()};
  if (position.row >= extent_.row || position.column >= extent_.column) return std::nullopt;
  return position;
}

QString ValueGrid::text_at(Position position) const {
  // A position before the block wraps around to a large offset.
  const uint64_t row = position.row - block_.first.row;
  const uint64_t column = position.column - block_.first.column;
  if (row >= block_.rows.size() || column >= block_.rows[row].size()) return {};
  return display(block_.rows[row][column]);
}

QString ValueGrid::row_label(uint64_t row) const {
  const Dims& dims = tensor_->dims;
  QStringList parts;
  for (size_t axis = dims.size() > 1 ? dims.size() - 1 : dims.size(); axis-- > 0;) {
    parts.prepend(QString::number(row % dims[axis]));
    row /= dims[axis];
  }
  return parts.join(", ");
}

void ValueGrid::measure() {
  const QFontMetrics metrics = fontMetrics();
  cell_ = {digits_to_show(tensor_->type) * metrics.horizontalAdvance('0') + cell_padding,
           metrics.height() + 5};
  label_width_ = metrics.horizontalAdvance(row_label(extent_.row - 1)) + 2 * cell_padding + 4;
}

void ValueGrid::fit_scroll_bars() {
  fit_bar(*verticalScrollBar(), extent_.row, page().row);
  fit_bar(*horizontalScrollBar(), extent_.column, page().column);
}

void ValueGrid::move_to(Position position) {
  current_ = {std::min(position.row, extent_.row - 1),
              std::min(position.column, extent_.column - 1)};
  scroll_to_cell(*verticalScrollBar(), current_.row, extent_.row, page().row);
  scroll_to_cell(*horizontalScrollBar(), current_.column, extent_.column, page().column);
  viewport()->update();
}

void ValueGrid::read_shown() {
  if (!tensor_) return;
  job_.start(
      [tensor = tensor_, extent = extent_, first = first_shown(), size = page()](Progress&) {
        Block block{first};
        if (first.column >= extent.column) return block;
        const uint64_t columns = std::min(size.column + 1, extent.column - first.column);
        for (uint64_t row = first.row; row < std::min(first.row + size.row + 1, extent.row);
             ++row) {
          block.rows.push_back(element_texts(*tensor, row * extent.column + first.column, columns));
        }
        return block;
      },
      [this](Block block) {
        block_ = std::move(block);
        viewport()->update();
      },
      [this](const JobFailure& failure) { emit failed(failure.message); });
}

bool ValueGrid::event(QEvent* event) {
  return claims_copy_key(event) || QAbstractScrollArea::event(event);
}

void ValueGrid::paintEvent(QPaintEvent*) {
  if (!tensor_) return;
  QPainter painter(viewport());
  const Position first = first_shown();
  const Position end{std::min(first.row + page().row + 1, extent_.row),
                     std::min(first.column + page().column + 1, extent_.column)};
  painter.setPen(theme().muted);
  for (uint64_t column = first.column; column < end.column && tensor_->dims.size() > 1; ++column) {
    const QRect above = cell_rect({first.row, column}).translated(-cell_padding, -cell_.height());
    painter.drawText(above, Qt::AlignRight | Qt::AlignVCenter, QString::number(column));
  }
  for (uint64_t row = first.row; row < end.row; ++row) {
    paint_row(painter, row, first.column, end.column);
  }
  painter.fillRect(0, cell_.height() - 1, width(), 1, theme().border);
  painter.fillRect(label_width_ - 1, 0, 1, height(), theme().border);
}

void ValueGrid::paint_row(QPainter& painter, uint64_t row, uint64_t first_column,
                          uint64_t end_column) const {
  const int top = cell_rect({row, first_column}).top();
  if (row % 2 == 1) painter.fillRect(0, top, width(), cell_.height(), theme().canvas);
  painter.setPen(theme().muted);
  painter.drawText(0, top, label_width_ - cell_padding, cell_.height(),
                   Qt::AlignRight | Qt::AlignVCenter, row_label(row));
  painter.setPen(theme().text);
  for (uint64_t column = first_column; column < end_column; ++column) {
    const QRect cell = cell_rect({row, column});
    if (current_ == Position{row, column}) painter.fillRect(cell, theme().selected);
    const QRect area = cell.adjusted(0, 0, -cell_padding, 0);
    // The end of a number holds its exponent.
    painter.drawText(
        area, Qt::AlignRight | Qt::AlignVCenter,
        fontMetrics().elidedText(text_at({row, column}), Qt::ElideMiddle, area.width()));
  }
}

void ValueGrid::resizeEvent(QResizeEvent*) {
  fit_scroll_bars();
  read_shown();
}

void ValueGrid::scrollContentsBy(int, int) {
  read_shown();
  viewport()->update();
}

void ValueGrid::keyPressEvent(QKeyEvent* event) {
  if (event->matches(QKeySequence::Copy)) return QApplication::clipboard()->setText(current_text());
  const auto [row, column] = current_;
  const auto back = [](uint64_t from, uint64_t steps) { return from - std::min(from, steps); };
  switch (event->key()) {
    case Qt::Key_Up:
      return move_to({back(row, 1), column});
    case Qt::Key_Down:
      return move_to({row + 1, column});
    case Qt::Key_Left:
      return move_to({row, back(column, 1)});
    case Qt::Key_Right:
      return move_to({row, column + 1});
    case Qt::Key_PageUp:
      return move_to({back(row, page().row), column});
    case Qt::Key_PageDown:
      return move_to({row + page().row, column});
    case Qt::Key_Home:
      return move_to({});
    case Qt::Key_End:
      return move_to(extent_);
    default:
      event->ignore();
  }
}

void ValueGrid::mousePressEvent(QMouseEvent* event) {
  if (const std::optional<Position> position = position_at(event->pos())) move_to(*position);
}

bool ValueGrid::viewportEvent(QEvent* event) {
  if (event->type() != QEvent::ToolTip) return QAbstractScrollArea::viewportEvent(event);
  const auto* help = static_cast<QHelpEvent*>(event);
  const std::optional<Position> position = position_at(help->pos());
  QToolTip::showText(help->globalPos(), position ? plain_tooltip(text_at(*position)) : QString());
  return true;
}

}  // namespace tare::ui
