// The views of an open model: tabs with the preview under them, and docks beside them. At first
// the docks are tabs of one column, which leaves the graph three quarters of a small screen.
#pragma once

#include <QMainWindow>

#include "ui/common/notice_bar.h"
#include "ui/document/verify_session.h"

class QTabWidget;

namespace tare::ui {

class ComparePage;
class Costs;
class DuplicatesPage;
class GoalFigures;
class GraphPage;
class Inspector;
class OptimizePanel;
class PreviewPane;
class SizeAnalysis;
class WeightsPage;

class Workspace : public QMainWindow {
  Q_OBJECT

 public:
  Workspace(Document& document, DuplicateScan& scan, Optimizer& optimizer, VerifySession& verifier,
            GoalFigures& figures, QAction* preview, QAction* apply);

  GraphPage& graph() const { return *graph_; }
  Inspector& inspector() const { return *inspector_; }
  /// One for each tab, to bring it to the front.
  const QList<QAction*>& page_actions() const { return page_actions_; }
  /// One for each dock, to show or hide it.
  QList<QAction*> dock_actions() const;
  QList<QAction*> recipe_actions() const;
  QList<QAction*> export_actions() const;
  void show_inspector();
  /// Brings the cards of the Optimize panel into view.
  void show_outcomes();
  /// Also gives it the keyboard.
  void show_inputs();
  /// Colours the graph by error, and goes to the worst node.
  void show_errors();
  /// Moves the keyboard to the next panel that is not closed, or to the one before.
  void focus_next_panel(bool forward);
  /// Shows the Compare tab, and asks for the other model.
  void compare_with_file();
  void reset_layout();
  /// For the settings.
  QByteArray layout_state() const;
  void set_layout_state(QByteArray state) { stored_state_ = std::move(state); }

 signals:
  void noticed(const tare::ui::Notice& notice);
  /// The user wants to see the latest verification.
  void verdict_requested();

 protected:
  void showEvent(QShowEvent* event) override;

 private:
  void add_page(QWidget* page, const QString& label, const QString& hint);
  void add_size_page(QWidget* page);
  void add_precision_page(Document& document, Optimizer& optimizer, VerifySession& verifier,
                          GoalFigures& figures);
  void read_weights_after_graph(DuplicateScan& scan);
  QDockWidget* make_dock(QWidget* content, const QString& title, const char* name);
  QList<QDockWidget*> docks() const;
  void restore_layout();
  void size_docks();
  void follow_docks();
  void follow_selection(const Document& document);
  void label_duplicates(const DuplicateScan& scan);

  VerifySession& verifier_;
  SizeAnalysis* analysis_;
  Costs* costs_;
  QTabWidget* tabs_;
  GraphPage* graph_;
  DuplicatesPage* duplicates_;
  WeightsPage* weights_;
  ComparePage* compare_;
  Inspector* inspector_;
  PreviewPane* preview_pane_;
  OptimizePanel* optimize_panel_;
  QDockWidget* layers_dock_;
  QDockWidget* inputs_dock_;
  QDockWidget* history_dock_;
  QDockWidget* inspector_dock_;
  QDockWidget* optimize_dock_;
  QList<QAction*> page_actions_;
  QByteArray stored_state_;
  bool was_shown_ = false;
};

}  // namespace tare::ui
