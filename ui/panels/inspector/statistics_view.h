// The range, the moments and the histogram of a weight or a computed value.
#pragma once

#include <QWidget>

#include "core/tensor/statistics.h"

class QGridLayout;
class QLabel;

namespace tare::ui {

class HistogramChart;

class StatisticsView : public QWidget {
  Q_OBJECT

 public:
  StatisticsView();

  void show_statistics(const Statistics& statistics);

 private:
  QLabel* add_figure(const QString& title, const char* name, int row, int column);

  QGridLayout* figures_;
  QLabel* min_;
  QLabel* max_;
  QLabel* mean_;
  QLabel* deviation_;
  QLabel* zeros_;
  QLabel* nans_;
  QLabel* infinities_;
  HistogramChart* chart_;
};

}  // namespace tare::ui
