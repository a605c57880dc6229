// The open model's name and size on the left; running work with its Cancel on the right.
#pragma once

#include <QStatusBar>
#include <QTimer>

#include "ui/document/optimizer.h"

class QLabel;
class QProgressBar;
class QPushButton;

namespace tare::ui {

class StatusBar : public QStatusBar {
  Q_OBJECT

 public:
  StatusBar(Document& document, Optimizer& optimizer);

 private:
  QWidget* make_activity();
  void show_model();
  void show_activity();

  Document& document_;
  Optimizer& optimizer_;
  QLabel* name_;
  QLabel* size_;
  QLabel* nodes_;
  QLabel* stage_;
  QProgressBar* progress_;
  QPushButton* skip_;
  QWidget* activity_;
  /// Work that ends before the first tick is never shown.
  QTimer ticks_;
};

}  // namespace tare::ui
