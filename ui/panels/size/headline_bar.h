// The Size tab's headline on one line, for the first screen. It asks for the count only once the
// graph is drawn.
#pragma once

#include <QWidget>

#include "ui/document/size_analysis.h"

class QLabel;

namespace tare::ui {

class GraphSession;

class HeadlineBar : public QWidget {
  Q_OBJECT

 public:
  HeadlineBar(SizeAnalysis& analysis, GraphSession& graph);

 signals:
  void details_requested();
  void outcomes_requested();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void refresh();

  SizeAnalysis& analysis_;
  GraphSession& graph_;
  QLabel* headline_;
};

}  // namespace tare::ui
