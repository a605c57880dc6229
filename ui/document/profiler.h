// Measures the time of each node of the open model, and hands the figures to the Document.
#pragma once

#include <QObject>
#include <optional>

#include "core/measure/profile.h"
#include "ui/document/optimizer.h"
#include "ui/document/run_inputs.h"

namespace tare::ui {

class Profiler : public QObject {
  Q_OBJECT

 public:
  /// Waits for the optimizer, whose work would distort the times.
  Profiler(Document& document, Optimizer& optimizer, RunInputs& inputs, QObject* parent);

  /// While it is wanted, it measures again whenever the model or the inputs change.
  void set_wanted(bool wanted);
  void restart();

  /// With neither of these, a wanted profile is on its way.
  const std::optional<Profile>& profile() const { return profile_; }
  const std::optional<JobFailure>& failure() const { return failure_; }

 signals:
  void changed();

 private:
  void resume();
  void publish();

  Document& document_;
  Optimizer& optimizer_;
  RunInputs& inputs_;
  Job job_;
  bool wanted_ = false;
  std::optional<Profile> profile_;
  std::optional<JobFailure> failure_;
};

}  // namespace tare::ui
