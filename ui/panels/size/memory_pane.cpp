#include "ui/panels/size/memory_pane.h"

#include <QScrollArea>

#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/size/cost_pane.h"
#include "ui/panels/size/memory_chart.h"

namespace tare::ui {

MemoryPane::MemoryPane(Document& document, SizeAnalysis& analysis, Costs& costs)
    : document_(document),
      analysis_(analysis),
      costs_(costs),
      table_(new ChangeTable),
      file_(table_->add_line(tr("File size"), "pane_file")),
      memory_(table_->add_line(tr("Memory (estimate)"), "pane_memory")),
      weights_(table_->add_line(tr("Weights"), "pane_weights")),
      activations_(table_->add_line(tr("Peak activations"), "pane_activations")),
      heading_(make_label({}, "heading")),
      notes_(make_paragraph({}, "muted")),
      caption_(new ElidedLabel("heading", Qt::ElideRight)),
      chart_(new MemoryChart),
      states_(new StateStack(chart_)) {
  caption_->setIndent(0);
  caption_->setContentsMargins(12, 0, 0, 0);
  QVBoxLayout* picture = make_column();
  picture->addWidget(caption_);
  picture->addWidget(states_, 1);
  QHBoxLayout* row = make_row(this, {0, 2, 0, 0}, 6);
  row->addWidget(make_figures());
  row->addLayout(picture, 1);

  connect(states_, &StateStack::retry_requested, &costs, &Costs::retry);
  connect(&costs, &Costs::changed, this, &MemoryPane::refresh);
  connect(&analysis, &SizeAnalysis::changed, this, &MemoryPane::refresh);
  connect(&document, &Document::selection_changed, this, &MemoryPane::follow_selection);
  connect(chart_, &SizeChart::picked, this,
          [this](size_t step) { document_.select(chart_->node_at(step)); });
  connect(chart_, &SizeChart::activated, this,
          [this](size_t step) { document_.reveal(chart_->node_at(step)); });
}

QWidget* MemoryPane::make_figures() {
  for (QLabel* part : {weights_.title, activations_.title}) part->setContentsMargins(10, 0, 0, 0);
  for (QLabel* whole : {file_.title, memory_.title}) whole->setProperty("role", "");
  scale_font(notes_, 0.92, false);
  auto* content = new QWidget;
  fill_with_surface(content);
  QVBoxLayout* column = make_column(content, {}, 8);
  for (QWidget* widget : std::array<QWidget*, 3>{heading_, table_, notes_})
    column->addWidget(widget);
  column->addStretch();

  auto* area = new QScrollArea;
  area->setWidget(content);
  area->setWidgetResizable(true);
  area->setFocusPolicy(Qt::NoFocus);
  area->setFixedWidth(45 * fontMetrics().horizontalAdvance('0'));
  return area;
}

void MemoryPane::showEvent(QShowEvent*) {
  refresh();
}

void MemoryPane::refresh() {
  // While the analysis has no accounts, the costs may still be of the model before.
  if (!isVisible() || !analysis_.accounts()) return;
  const RemediesPtr& remedies = analysis_.remedies();
  const bool compared = remedies && !remedies->findings.empty();
  const EstimatePtr& now = costs_.now();
  const EstimatePtr fixed = compared ? costs_.fixed() : nullptr;
  const auto show = [&](const ChangeTable::Line& line, auto figure, auto lacks) {
    line.set(now ? std::optional(std::invoke(figure, *now)) : std::nullopt,
             fixed ? std::optional(std::invoke(figure, *fixed)) : std::nullopt,
             (now && std::invoke(lacks, *now)) || (fixed && std::invoke(lacks, *fixed)));
  };
  file_.set(analysis_.accounts()->ledger.total_bytes(),
            compared ? std::optional(remedies->fixed_bytes) : std::nullopt);
  show(memory_, &CostEstimate::memory_bytes, &CostEstimate::lacks_memory_bytes);
  show(weights_, &CostEstimate::weight_bytes, &CostEstimate::lacks_weight_bytes);
  show(activations_, &CostEstimate::peak_activation_bytes, &CostEstimate::lacks_peak_bytes);
  for (const auto* line : {&file_, &memory_, &weights_, &activations_})
    line->set_compared(compared);
  heading_->setText(compared ? tr("Now, and after all fixes") : tr("On disk, and at run time"));
  caption_->setText(tr("Live activations, node by node"));
  chart_->set_estimates(document_.model(), now, fixed);
  show_estimate_state(*states_, costs_);
  show_notes();
  follow_selection();
}

void MemoryPane::show_notes() {
  QStringList lines;
  if (const EstimatePtr& now = costs_.now()) {
    for (const std::string& unknown : now->unknowns) lines << display(unknown);
  }
  lines << tr("Scratch space and the runtime's own overhead are not counted.");
  if (memory_.after->isVisibleTo(this)) lines << tr("The dashed line is after all fixes.");
  notes_->setText(lines.join(' '));
}

void MemoryPane::follow_selection() {
  const auto* node = std::get_if<NodeId>(&document_.selection());
  if (isVisible()) chart_->mark(node ? *node : NodeId{});
}

}  // namespace tare::ui
