// The Size tab: why the model is so large, what each remedy saves, and what running it takes.
#pragma once

#include <QWidget>

#include "ui/document/costs.h"

class QBoxLayout;
class QLabel;

namespace tare::ui {

class BreakdownPane;
class FindingsList;
class GraphPage;
class LedgerBar;
class StateStack;
class TreemapPane;

class SizePage : public QWidget {
  Q_OBJECT

 public:
  SizePage(Document& document, SizeAnalysis& analysis, Costs& costs, Optimizer& optimizer,
           GraphPage& graph);

 protected:
  void showEvent(QShowEvent* event) override;
  void resizeEvent(QResizeEvent* event) override;

 private:
  QWidget* make_content(QWidget* views);
  QWidget* make_views(Document& document, Costs& costs, GraphPage& graph);
  void refresh();
  void show_accounts(const AccountsPtr& accounts);
  void show_findings(const Ledger& ledger);

  SizeAnalysis& analysis_;
  QLabel* headline_;
  LedgerBar* bar_;
  FindingsList* findings_;
  TreemapPane* treemap_;
  BreakdownPane* breakdown_;
  /// The findings and the views, side by side where there is room.
  QBoxLayout* body_;
  StateStack* states_;
};

/// For a page that has no accounts to show.
void show_waiting(StateStack& states, const SizeAnalysis& analysis);

}  // namespace tare::ui
