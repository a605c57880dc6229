// The charts of one weight. Both follow the theme and give exact figures as tooltips.
#pragma once

#include <QWidget>
#include <optional>

#include "core/tensor/statistics.h"

class QCPBars;
class QCPColorMap;
class QCPColorScale;
class QCustomPlot;

namespace tare::ui {

/// A number with the few digits that a summary needs.
QString number_text(double number);

class Chart : public QWidget {
  Q_OBJECT

 protected:
  explicit Chart(const QString& name);

  bool event(QEvent* event) override;
  /// For a point in the plot's coordinates.
  virtual QString tooltip_at(double x, double y) const = 0;
  /// Sets the data and its colours.
  virtual void fill() = 0;
  void redraw();

  QCustomPlot* plot_;
};

class HistogramChart : public Chart {
  Q_OBJECT

 public:
  HistogramChart();

  /// A threshold is drawn on both sides of zero, with the band between shaded.
  void show_statistics(Statistics statistics, std::optional<double> threshold = {});
  std::optional<double> threshold() const { return threshold_; }
  void set_logarithmic(bool logarithmic);

 protected:
  QString tooltip_at(double x, double y) const override;
  void fill() override;

 private:
  double bin_width() const;
  double first_edge() const;
  void draw_threshold(double threshold, double top);

  QCPBars* bars_;
  Statistics statistics_;
  std::optional<double> threshold_;
  bool logarithmic_ = false;
};

class HeatMapChart : public Chart {
  Q_OBJECT

 public:
  HeatMapChart();

  void show_map(HeatMap map);

 protected:
  QString tooltip_at(double x, double y) const override;
  void fill() override;

 private:
  QCPColorMap* cells_;
  QCPColorScale* scale_;
  HeatMap map_;
};

}  // namespace tare::ui
