#include "ui/panels/compare/verdict_pane.h"

#include <QLayout>

#include "ui/panels/measure/verification_view.h"

namespace tare::ui {

VerdictPane::VerdictPane(Jobs& jobs, RunInputs& inputs)
    : VerdictPane(jobs, inputs, new VerificationView) {}

VerdictPane::VerdictPane(Jobs& jobs, RunInputs& inputs, VerificationView* view)
    : StateStack(view), inputs_(inputs), job_(jobs, tr("Verifying")), view_(view) {
  view->layout()->setContentsMargins(12, 6, 12, 6);
  // A verdict must not make the window grow.
  view->setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Ignored);
  connect(view, &VerificationView::reveal_requested, this, &VerdictPane::reveal_requested);
  connect(&inputs, &RunInputs::choice_changed, this, &VerdictPane::clear);
  clear();
}

void VerdictPane::verify(commands::VerifyRequest request) {
  request.options.by_node = true;
  const Snapshot& original = request.history.opened();
  job_.start(
      [request, choice = inputs_.choice()](Progress& progress) {
        commands::VerifyRequest fed = request;
        fed.options.inputs = choice.options(*request.history.model());
        return run(fed, progress);
      },
      [this, original](const Verification& verification) { show_verdict(verification, original); },
      [this, original](const JobFailure& failure) {
        if (failure.cancelled) return clear();
        show_verdict(failed_verification(failure), original);
      });
  show_message(tr("Running both models…"));
  emit changed();
}

void VerdictPane::clear() {
  job_.drop();
  show_message(tr("Not verified yet"),
               tr("Verify runs both models in ONNX Runtime, on what the Inputs panel gives."));
  emit changed();
}

void VerdictPane::show_verdict(const Verification& verification, const Snapshot& original) {
  view_->show_verification(verification, original);
  view_->show_culprits(culprits_in(*original, verification), false);
  show_content();
  emit changed();
}

}  // namespace tare::ui
