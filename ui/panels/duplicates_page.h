// The Duplicates tab: how much is stored twice, and where.
#pragma once

#include <QWidget>

#include "ui/document/optimizer.h"

class QLabel;

namespace tare::ui {

class DuplicatesModel;
class StateStack;

class DuplicatesPage : public QWidget {
  Q_OBJECT

 public:
  DuplicatesPage(Document& document, DuplicateScan& scan, Optimizer& optimizer);

 private:
  QWidget* make_content(Document& document);
  void follow_scan();
  void show_totals(const Copies& copies);

  DuplicateScan& scan_;
  DuplicatesModel* model_;
  QLabel* headline_;
  QLabel* detail_;
  StateStack* states_;
};

}  // namespace tare::ui
