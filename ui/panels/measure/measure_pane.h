// Lies under the graph while that is coloured by time or by error. It has those measured, and tells
// the whole, or why there is nothing to show. For the error it lists the culprits.
#pragma once

#include <QWidget>

#include "ui/document/profiler.h"
#include "ui/document/verify_session.h"

class QLabel;
class QPushButton;

namespace tare::ui {

class CulpritList;
class GraphSession;

class MeasurePane : public QWidget {
  Q_OBJECT

 public:
  MeasurePane(GraphSession& graph, Optimizer& optimizer, VerifySession& verifier);

 signals:
  /// The user wants the whole verdict.
  void details_requested();

 private:
  void follow_colouring();
  void refresh();
  void show_time();
  void show_error();
  void say(const QString& text, const char* role = "muted");
  void measure_again();

  GraphSession& graph_;
  Optimizer& optimizer_;
  VerifySession& verifier_;
  Profiler* profiler_;
  QLabel* title_;
  QLabel* status_;
  QLabel* time_;
  QPushButton* again_;
  QPushButton* details_;
  CulpritList* culprits_;
};

}  // namespace tare::ui
