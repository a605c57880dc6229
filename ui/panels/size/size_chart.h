// A chart of items that have a tooltip each, and that a click or the arrow keys pick.
#pragma once

#include <optional>

#include "ui/panels/inspector/weight_charts.h"

class QCPAxis;

namespace tare::ui {

class SizeChart : public Chart {
  Q_OBJECT

 public:
  /// Where the item is in the widget.
  virtual QPoint point_of(size_t item) const = 0;

 signals:
  void picked(size_t item);
  /// A double click, or Enter.
  void activated(size_t item);

 protected:
  explicit SizeChart(const QString& name);

  virtual size_t item_count() const = 0;
  /// For a point in the plot's coordinates.
  virtual std::optional<size_t> item_at(double x, double y) const = 0;
  /// Plain text.
  virtual QString describe_item(size_t item) const = 0;
  /// Makes the axis run from 0 to a little more than `most`, with ticks such as "50 MB".
  static void show_sizes(QCPAxis* axis, uint64_t most);
  /// The same on a logarithmic scale, between two powers of ten.
  static void show_size_decades(QCPAxis* axis, double least, double most);

  void pick(size_t item);
  QString tooltip_at(double x, double y) const override;
  bool eventFilter(QObject* watched, QEvent* event) override;
  void keyPressEvent(QKeyEvent* event) override;
  /// Marks an item, since the chart has no other sign of the focus.
  void focusInEvent(QFocusEvent* event) override;

  std::optional<size_t> current_;
};

}  // namespace tare::ui
