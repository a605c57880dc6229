#include "ui/panels/inspector/weight_panes.h"

#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/inspector/statistics_view.h"
#include "ui/panels/inspector/value_grid.h"
#include "ui/panels/inspector/weight_charts.h"

namespace tare::ui {
namespace {

constexpr size_t heat_map_cells = 192;

}  // namespace

WeightPane::WeightPane(Jobs& jobs)
    : job_(jobs, tr("Inspecting the weight")),
      content_(new QWidget),
      states_(new StateStack(content_)) {
  make_column(this)->addWidget(states_);
  connect(states_, &StateStack::retry_requested, this, &WeightPane::start_reading);
}

void WeightPane::set_tensor(TensorPtr tensor) {
  if (tensor == tensor_) return;
  job_.drop();
  tensor_ = std::move(tensor);
  is_stale_ = tensor_ != nullptr;
  if (is_stale_ && isVisible()) start_reading();
}

void WeightPane::showEvent(QShowEvent*) {
  if (is_stale_) start_reading();
}

void WeightPane::start_reading() {
  is_stale_ = false;
  states_->show_message(tr("Reading the weight…"));
  read(tensor_);
}

void WeightPane::report(const JobFailure& failure) {
  states_->show_message(tr("The weight was not read"), sentence(failure.message), true);
}

StatisticsPane::StatisticsPane(Jobs& jobs) : WeightPane(jobs), view_(new StatisticsView) {
  make_column(content_)->addWidget(view_);
}

void StatisticsPane::read(const TensorPtr& tensor) {
  job_.start([tensor](Progress& progress) { return statistics_of(*tensor, progress); },
             [this](const Statistics& statistics) {
               view_->show_statistics(statistics);
               states_->show_content();
             },
             [this](const JobFailure& failure) { report(failure); });
}

HeatMapPane::HeatMapPane(Jobs& jobs)
    : WeightPane(jobs),
      caption_(new ElidedLabel("muted", Qt::ElideRight)),
      chart_(new HeatMapChart) {
  caption_->setObjectName("heat_map_caption");
  caption_->setContentsMargins(10, 6, 10, 0);
  QVBoxLayout* column = make_column(content_);
  column->addWidget(caption_);
  column->addWidget(chart_, 1);
}

void HeatMapPane::read(const TensorPtr& tensor) {
  job_.start(
      [tensor](Progress& progress) {
        return heat_map(*tensor, heat_map_cells, heat_map_cells, progress);
      },
      [this](HeatMap map) {
        const bool is_whole = map.rows == map.source_rows && map.columns == map.source_columns;
        caption_->setText(
            (is_whole ? tr("As a %1 × %2 matrix") : tr("Sampled from a %1 × %2 matrix"))
                .arg(count_text(map.source_rows), count_text(map.source_columns)));
        chart_->show_map(std::move(map));
        states_->show_content();
      },
      [this](const JobFailure& failure) { report(failure); });
}

ValuesPane::ValuesPane(Jobs& jobs)
    : WeightPane(jobs), grid_(new ValueGrid(jobs)), index_(make_filter(tr("Go to an index"))) {
  index_->setObjectName("value_index");
  index_->setToolTip(tr("One number for each axis, as in 12, 5"));
  connect(index_, &QLineEdit::textEdited, this, [this](const QString& text) {
    set_style_property(index_, "invalid", !grid_->go_to(text));
  });
  connect(grid_, &ValueGrid::failed, this, [this](const QString& message) { report({message}); });
  QHBoxLayout* top = make_row(nullptr, {8, 6, 8, 2});
  top->addWidget(index_);
  QVBoxLayout* column = make_column(content_);
  column->addLayout(top);
  column->addWidget(grid_, 1);
}

void ValuesPane::read(const TensorPtr& tensor) {
  index_->clear();
  set_style_property(index_, "invalid", false);
  states_->show_content();
  grid_->set_tensor(tensor);
}

}  // namespace tare::ui
