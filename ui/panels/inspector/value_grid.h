// A table of a tensor's elements that reads only those in view, in the background. The last axis
// gives the columns and all others the rows; a vector is one column.
//
// It is not a QTableView, whose headers take memory for every row and overflow at 2^31 pixels.
#pragma once

#include <QAbstractScrollArea>
#include <optional>

#include "core/tensor/tensor.h"
#include "ui/jobs/jobs.h"

namespace tare::ui {

class ValueGrid : public QAbstractScrollArea {
  Q_OBJECT

 public:
  struct Position {
    uint64_t row = 0;
    uint64_t column = 0;

    bool operator==(const Position&) const = default;
  };

  explicit ValueGrid(Jobs& jobs);

  /// It must have elements.
  void set_tensor(TensorPtr tensor);
  /// Takes an index such as "12, 5"; missing axes are 0. False if the tensor has no such element.
  bool go_to(const QString& index);
  /// The current element, once it has been read.
  QString current_text() const { return text_at(current_); }

 signals:
  void failed(const QString& message);

 protected:
  bool event(QEvent* event) override;
  void paintEvent(QPaintEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;
  void scrollContentsBy(int dx, int dy) override;
  void keyPressEvent(QKeyEvent* event) override;
  void mousePressEvent(QMouseEvent* event) override;
  bool viewportEvent(QEvent* event) override;

 private:
  struct Block {
    Position first;
    std::vector<std::vector<std::string>> rows;
  };

  Position first_shown() const;
  /// How many whole cells fit.
  Position page() const;
  QRect cell_rect(Position position) const;
  std::optional<Position> position_at(QPoint point) const;
  QString text_at(Position position) const;
  QString row_label(uint64_t row) const;

  void measure();
  void fit_scroll_bars();
  void move_to(Position position);
  void read_shown();
  void paint_row(QPainter& painter, uint64_t row, uint64_t first_column, uint64_t end_column) const;

  Job job_;
  TensorPtr tensor_;
  /// The numbers of rows and columns.
  Position extent_;
  Position current_;
  Block block_;
  QSize cell_{1, 1};
  int label_width_ = 0;
};

}  // namespace tare::ui
