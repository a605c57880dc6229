#include "ui/panels/inspector/range_pane.h"

#include "core/commands/measure.h"
#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/inspector/statistics_view.h"

namespace tare::ui {

RangePane::RangePane(Jobs& jobs, RunInputs& inputs)
    : inputs_(inputs),
      job_(jobs, tr("Running the model")),
      caption_(new ElidedLabel("muted", Qt::ElideRight)),
      view_(new StatisticsView) {
  caption_->setObjectName("range_caption");
  caption_->setContentsMargins(10, 6, 10, 0);
  auto* content = new QWidget;
  // With its caption, this tab would make the window too tall for a small screen.
  content->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
  QVBoxLayout* column = make_column(content);
  column->addWidget(caption_);
  column->addWidget(view_, 1);
  states_ = new StateStack(content);
  make_column(this)->addWidget(states_);
  connect(states_, &StateStack::retry_requested, this, &RangePane::start);
  connect(&inputs, &RunInputs::choice_changed, this, &RangePane::restart);
}

void RangePane::set_value(const Snapshot& model, ValueId value) {
  const Snapshot wanted = value ? model : nullptr;
  if (wanted == model_ && value == value_) return;
  model_ = wanted;
  value_ = value;
  restart();
}

void RangePane::showEvent(QShowEvent*) {
  if (is_stale_) start();
}

void RangePane::restart() {
  job_.drop();
  is_stale_ = model_ != nullptr;
  if (is_stale_ && isVisible()) start();
}

void RangePane::start() {
  is_stale_ = false;
  if (!model_) return;
  states_->show_message(tr("Running the model…"));
  job_.start(
      [model = model_, value = value_, choice = inputs_.choice()](Progress& progress) {
        return run(commands::ValuesRequest{.model = model,
                                           .values = {value},
                                           .options = {.inputs = choice.options(*model)},
                                           .first_sample_only = true},
                   progress);
      },
      [this](const commands::ValuesResult& result) { show_result(result); },
      [this](const JobFailure& failure) {
        states_->show_message(tr("The model was not run"), sentence(failure.message), true);
      });
}

void RangePane::show_result(const commands::ValuesResult& result) {
  const QString sample =
      result.has_given_inputs ? tr("the first sample") : tr("a generated sample");
  if (result.arrays.empty()) {
    return states_->show_message(
        tr("The value was never computed"),
        tr("On %1, the model does not take the branch or the loop that it is in.").arg(sample));
  }
  const auto& [name, tensor, statistics] = result.arrays.back();
  if (!statistics || statistics->count == 0) {
    return states_->show_message(statistics ? tr("The value is empty on %1").arg(sample)
                                            : tr("The value holds no numbers"));
  }
  QStringList dims;
  for (const int64_t size : tensor->dims) dims << QString::number(size);
  const QString shape = dims.empty() ? tr("One number") : dims.join(u'×');
  caption_->setText(
      result.arrays.size() == 1
          ? tr("%1, on %2").arg(shape, sample)
          : tr("%1, the last of %2 on %3").arg(shape, count_text(result.arrays.size()), sample));
  view_->show_statistics(*statistics);
  states_->show_content();
}

}  // namespace tare::ui
