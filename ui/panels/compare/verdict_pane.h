// The Compare tab's verdict: whether the two models compute the same, and if not, where.
#pragma once

#include "core/commands/measure.h"
#include "ui/common/state_stack.h"
#include "ui/document/run_inputs.h"

namespace tare::ui {

class VerificationView;

class VerdictPane : public StateStack {
  Q_OBJECT

 public:
  VerdictPane(Jobs& jobs, RunInputs& inputs);

  /// Runs the request on the chosen inputs.
  void verify(commands::VerifyRequest request);
  /// Stops a run, and forgets the verdict.
  void clear();
  bool running() const { return job_.running(); }

 signals:
  void changed();
  /// Of the original: the model that the request's history was opened from.
  void reveal_requested(const tare::ui::Selection& selection);

 private:
  VerdictPane(Jobs& jobs, RunInputs& inputs, VerificationView* view);

  void show_verdict(const Verification& verification, const Snapshot& original);

  RunInputs& inputs_;
  Job job_;
  VerificationView* view_;
};

}  // namespace tare::ui
