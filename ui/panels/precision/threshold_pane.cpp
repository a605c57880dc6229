#include "ui/panels/precision/threshold_pane.h"

#include "core/analysis/size/value_spread.h"
#include "ui/common/state_stack.h"
#include "ui/common/widgets.h"
#include "ui/document/pass_text.h"
#include "ui/models/losses_model.h"
#include "ui/panels/inspector/weight_charts.h"

namespace tare::ui {

ThresholdPane::ThresholdPane(Jobs& jobs)
    : WeightPane(jobs),
      caption_(new ElidedLabel("muted", Qt::ElideRight)),
      chart_(new HistogramChart) {
  caption_->setObjectName("threshold_caption");
  caption_->setContentsMargins(12, 0, 12, 0);
  chart_->setObjectName("threshold_chart");
  QVBoxLayout* column = make_column(content_);
  column->addWidget(caption_);
  column->addWidget(chart_, 1);
}

void ThresholdPane::show_row(const LossRow* row) {
  if (!row || !row->tensor) {
    set_tensor(nullptr);
    states_->show_message(tr("Select a weight"), tr("Its histogram shows what becomes zero."));
    return;
  }
  const std::optional<double> threshold = row->figures ? row->figures->threshold : std::nullopt;
  if (!row->is_changed() || !row->figures) {
    caption_->setText(tr("This weight stays as it is."));
  } else if (threshold) {
    const double share = static_cast<double>(row->figures->changed) /
                         static_cast<double>(std::max<uint64_t>(row->figures->count, 1));
    caption_->setText(tr("Between the lines, %1 become zero.").arg(share_text(share)));
  } else {
    caption_->setText(sentence(display(row->change->reason)));
  }
  // The range of the histogram follows the threshold.
  if (std::exchange(threshold_, threshold) != threshold) set_tensor(nullptr);
  set_tensor(row->tensor);
}

void ThresholdPane::read(const TensorPtr& tensor) {
  job_.start([tensor, magnitude = threshold_.value_or(0)](
                 Progress& progress) { return central_spread(*tensor, magnitude, progress); },
             [this](Statistics spread) {
               chart_->show_statistics(std::move(spread), threshold_);
               states_->show_content();
             },
             [this](const JobFailure& failure) { report(failure); });
}

}  // namespace tare::ui
