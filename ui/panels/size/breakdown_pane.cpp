#include "ui/panels/size/breakdown_pane.h"

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/size/rollup_chart.h"

namespace tare::ui {

BreakdownPane::BreakdownPane(GraphPage& graph)
    : chart_(new RollupChart), note_(new ElidedLabel("muted", Qt::ElideRight)) {
  note_->setText(tr("The thin bar is after all fixes."));
  note_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  scale_font(note_, 0.92, false);
  QHBoxLayout* top = make_row(nullptr, {}, 8);
  top->addLayout(make_choices());
  top->addStretch();
  top->addWidget(note_);
  QVBoxLayout* column = make_column(this, {0, 5, 0, 0}, 3);
  column->addLayout(top);
  column->addWidget(chart_, 1);

  connect(chart_, &SizeChart::picked, this,
          [this, &graph](size_t bar) { select_part(graph, accounts_->ledger, part_of(bar)); });
  connect(chart_, &SizeChart::activated, this,
          [this, &graph](size_t bar) { reveal_part(graph, accounts_->ledger, part_of(bar)); });
}

QLayout* BreakdownPane::make_choices() {
  const std::map<RollupBy, QString> titles{
      {RollupBy::kind, tr("Kind")},   {RollupBy::op, tr("Operator")},
      {RollupBy::layer, tr("Layer")}, {RollupBy::element_type, tr("Type")},
      {RollupBy::graph, tr("Graph")}, {RollupBy::file, tr("File")}};
  QHBoxLayout* row = make_row(nullptr, {}, 2);
  for (const RollupBy by : all_rollups) {
    auto* choice = new QToolButton;
    choice->setObjectName("by_" + display(rollup_key(by)));
    choice->setText(titles.at(by));
    choice->setCheckable(true);
    choice->setAutoExclusive(true);
    choice->setChecked(by == by_);
    connect(choice, &QToolButton::clicked, this, [this, by] {
      by_ = by;
      show_bars();
    });
    row->addWidget(choice);
  }
  return row;
}

void BreakdownPane::set_analysis(const AccountsPtr& accounts, const RemediesPtr& remedies) {
  if (accounts == accounts_ && remedies == remedies_) return;
  accounts_ = accounts;
  remedies_ = remedies;
  show_bars();
}

void BreakdownPane::show_bars() {
  chart_->set_bars(remedies_   ? remedies_->bars.at(by_)
                   : accounts_ ? accounts_->bars.at(by_)
                               : std::vector<SizeBar>());
  note_->setVisible(!chart_->bars().empty() && chart_->bars().front().bytes_after);
}

ModelPart BreakdownPane::part_of(size_t bar) const {
  const std::optional<size_t> index = chart_->bars()[bar].largest_row;
  if (!index) return {};
  const LedgerRow& row = accounts_->ledger.rows[*index];
  if (by_ == RollupBy::layer) return {row.layer};
  if (by_ == RollupBy::graph) return {accounts_->ledger.layers.of(row.graph)};
  return {row.layer, row.node, row.value};
}

}  // namespace tare::ui
