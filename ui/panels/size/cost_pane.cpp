#include "ui/panels/size/cost_pane.h"

#include "ui/common/row_view.h"
#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/models/cost_model.h"
#include "ui/panels/size/graph_link.h"

namespace tare::ui {

CostPane::CostPane(GraphPage& graph, SizeAnalysis& analysis, Costs& costs)
    : analysis_(analysis),
      costs_(costs),
      model_(new CostModel(this)),
      note_(new ElidedLabel("muted", Qt::ElideRight)) {
  auto* view = new RowView(model_, tr("Cost by layer and node"));
  view->setObjectName("costs");
  view->set_column_widths({0, 13, 16, 17});
  view->sortByColumn(CostModel::work_field, Qt::DescendingOrder);
  view->setSortingEnabled(true);
  note_->setText(tr("A layer counts all its branches, and the whole model only the dearer one."));
  scale_font(note_, 0.92, false);
  QVBoxLayout* column = make_column(this);
  states_ = new StateStack(view);
  column->addWidget(states_, 1);
  column->addWidget(note_);

  connect(states_, &StateStack::retry_requested, &costs, &Costs::retry);
  connect(&costs, &Costs::changed, this, &CostPane::refresh);
  connect(&analysis, &SizeAnalysis::changed, this, &CostPane::refresh);
  connect(model_, &CostModel::modelReset, view, [this, view] {
    // Down the first rows, to where the cost divides.
    QModelIndex index = model_->index(0, 0);
    for (int depth = 0; index.isValid() && depth < 3; ++depth, index = model_->index(0, 0, index)) {
      view->expand(index);
    }
  });
  connect(view, &RowView::chosen, this, [this, &graph](const QModelIndex& index) {
    const CostModel::Item& item = model_->item_at(index);
    select_part(graph, analysis_.accounts()->ledger, {item.layer, item.node});
  });
}

void CostPane::showEvent(QShowEvent*) {
  refresh();
}

void CostPane::refresh() {
  if (isVisible() || !analysis_.accounts()) model_->set_costs(analysis_.accounts(), costs_.now());
  note_->setVisible(model_->has_branches());
  show_estimate_state(*states_, costs_);
}

void show_estimate_state(StateStack& states, const Costs& costs) {
  if (costs.now()) {
    states.show_content();
  } else if (const std::optional<JobFailure>& failure = costs.failure()) {
    states.show_message(CostPane::tr("There is no estimate"), sentence(failure->message), true);
  } else {
    states.show_message(CostPane::tr("Estimating…"));
  }
}

}  // namespace tare::ui
