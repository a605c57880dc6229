#include "ui/panels/inspector/statistics_view.h"

#include <QCheckBox>
#include <QGridLayout>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/inspector/weight_charts.h"

namespace tare::ui {

StatisticsView::StatisticsView()
    : figures_(new QGridLayout),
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
  QVBoxLayout* column = make_column(this);
  column->addLayout(figures_);
  column->addWidget(chart_, 1);
}

QLabel* StatisticsView::add_figure(const QString& title, const char* name, int row, int column) {
  QLabel* figure = make_label();
  figure->setObjectName(name);
  figure->setTextInteractionFlags(Qt::TextSelectableByMouse);
  figures_->addWidget(make_label(title, "muted"), row, column);
  figures_->addWidget(figure, row, column + 1, Qt::AlignRight);
  return figure;
}

void StatisticsView::show_statistics(const Statistics& statistics) {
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
}

}  // namespace tare::ui
