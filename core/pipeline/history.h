// What was done to a model since its file was opened. Verdicts and the rules for saving read it,
// so that they speak of the whole way from that file, and not only of the last step.
#pragma once

#include <span>
#include <vector>

#include "core/pipeline/optimize.h"

namespace tare {

/// A value, like a snapshot: undo goes back to the earlier History.
class History {
 public:
  /// Of no model.
  History() = default;
  explicit History(Snapshot opened) : opened_(opened), model_(std::move(opened)) {}

  /// With the passes that optimize() ran on model().
  History after(const Outcome& outcome) const;
  /// With an edit by hand, which promises nothing about the outputs.
  History after_edit(Snapshot edited) const;

  const Snapshot& opened() const { return opened_; }
  /// Where the steps lead.
  const Snapshot& model() const { return model_; }
  /// In order. An edit by hand is a step without a pass.
  std::span<const Step> steps() const { return steps_; }

  /// The loosest among the passes; edits by hand do not count.
  Fidelity fidelity() const;
  /// In order, each once.
  std::vector<const Pass*> lossy_passes() const;
  bool has_edits() const;
  /// Each run of passes that no edit interrupts, as a history of its own.
  std::vector<History> between_edits() const;
  /// Whether a lossy pass made model() that had no part in `other`'s model.
  bool is_lossier_than(const History& other) const;

 private:
  Snapshot opened_;
  Snapshot model_;
  std::vector<Step> steps_;
};

}  // namespace tare
