// Choosing a size, and seeing what it costs: the curve of size against error, and each weight's
// bits.
#pragma once

#include <QWidget>

#include "ui/document/optimizer.h"

class QDoubleSpinBox;
class QTreeWidget;

namespace tare::ui {

class CurveChart;

/// "Fit in [106 MB]", which gives the optimizer that budget.
class SizeField : public QWidget {
  Q_OBJECT

 public:
  SizeField(Document& document, Optimizer& optimizer, const QString& name);

 signals:
  void chosen();

 private:
  QDoubleSpinBox* megabytes_;
};

class BudgetPane : public QWidget {
  Q_OBJECT

 public:
  BudgetPane(Document& document, Optimizer& optimizer);

  /// Of a recipe with `fit`.
  void show_preview(const PreviewPtr& preview);

 signals:
  void chosen();

 private:
  PreviewPtr preview_;
  CurveChart* chart_;
  QTreeWidget* weights_;
};

}  // namespace tare::ui
