// The ledger by kind, operator, type, layer, graph or file. A click selects a bar's largest part.
#pragma once

#include <QWidget>

#include "ui/document/size_analysis.h"
#include "ui/panels/size/graph_link.h"

class QLabel;

namespace tare::ui {

class RollupChart;

class BreakdownPane : public QWidget {
  Q_OBJECT

 public:
  explicit BreakdownPane(GraphPage& graph);

  /// Either may be null.
  void set_analysis(const AccountsPtr& accounts, const RemediesPtr& remedies);

 private:
  QLayout* make_choices();
  void show_bars();
  ModelPart part_of(size_t bar) const;

  AccountsPtr accounts_;
  RemediesPtr remedies_;
  RollupBy by_ = RollupBy::kind;
  RollupChart* chart_;
  QLabel* note_;
};

}  // namespace tare::ui
