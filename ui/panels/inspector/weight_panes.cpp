#include "ui/panels/inspector/weight_panes.h"

#include <QCheckBox>
#include <QGridLayout>

#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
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

StatisticsPane::StatisticsPane(Jobs& jobs)
    : WeightPane(jobs),
      figures_(new QGridLayout),
      min_(add_figure(tr("Minimum"), "minimum", 0, 0)),
      max_(add_figure(tr("Maximum"), "maximum", 1, 0)),
      mean_(add_figure(tr("Mean"), "mean", 2, 0)),
      deviation_(add_figure(tr("Deviation"), "deviation", 3, 0)),
      zeros_(add_figure(tr("Zeros"), "zeros", 0, 3)),
      nans_(add_figure(tr("NaNs"), "nans", 1, 3)),
      infinities_(add_figure(tr("Infinities"), "infinities", 2, 3)),
      chart_(new HistogramChart) {
  auto* logarithmic = new QCheckBox(tr("Log scale"));
  connect(logarithmic, &QCheckBox::toggled, chart_, &HistogramChart::set_logarithmic);
  figures_->addWidget(logarithmic, 3, 3, 1, 2);
  figures_->setContentsMargins(10, 8, 10, 4);
  figures_->setHorizontalSpacing(6);
  figures_->setVerticalSpacing(3);
  figures_->setColumnMinimumWidth(2, 10);
  figures_->setColumnStretch(1, 1);
  figures_->setColumnStretch(4, 1);
  QVBoxLayout* column = make_column(content_);
  column->addLayout(figures_);
  column->addWidget(chart_, 1);
}

QLabel* StatisticsPane::add_figure(const QString& title, const char* name, int row, int column) {
  QLabel* figure = make_label();
  figure->setObjectName(name);
  figure->setTextInteractionFlags(Qt::TextSelectableByMouse);
  figures_->addWidget(make_label(title, "muted"), row, column);
  figures_->addWidget(figure, row, column + 1, Qt::AlignRight);
  return figure;
}

void StatisticsPane::read(const TensorPtr& tensor) {
  job_.start([tensor](Progress& progress) { return statistics_of(*tensor, progress); },
             [this](const Statistics& statistics) { show_statistics(statistics); },
             [this](const JobFailure& failure) { report(failure); });
}

void StatisticsPane::show_statistics(const Statistics& statistics) {
  const auto show_number = [&](QLabel* label, double number) {
    label->setText(statistics.finite() > 0 ? number_text(number) : "–");
    label->setToolTip(statistics.finite() > 0
                          ? QString::number(number, 'g', QLocale::FloatingPointShortest)
                          : QString());
  };
  show_number(min_, statistics.min);
  show_number(max_, statistics.max);
  show_number(mean_, statistics.mean);
  show_number(deviation_, statistics.deviation);

  const auto show_count = [&](QLabel* label, uint64_t count, bool is_alarming) {
    const double share = 100.0 * static_cast<double>(count) / static_cast<double>(statistics.count);
    label->setText(count_text(count));
    label->setToolTip(tr("%1% of %2").arg(share, 0, 'g', 3).arg(count_text(statistics.count)));
    set_style_property(label, "role", is_alarming && count > 0 ? "danger" : "");
  };
  show_count(zeros_, statistics.zeros, false);
  show_count(nans_, statistics.nans, true);
  show_count(infinities_, statistics.infinities, true);
  chart_->show_statistics(statistics);
  states_->show_content();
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
