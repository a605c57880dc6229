// Runs the passes of a recipe on an outcome, and keeps its plan and its reports up to date.
#pragma once

#include <memory>
#include <vector>

#include "core/pipeline/optimize.h"
#include "core/runtime/worker_backend.h"

namespace tare {

class PassRunner {
 public:
  PassRunner(Outcome& outcome, const Recipe& recipe, const WriteOptions& options,
             Progress& progress);

  /// Every stage in turn; see Stage.
  void run_all();
  /// The same in two parts, which meet at a pass of the precision stage. That gets the plan.
  void run_before(const Pass* pass);
  void run_from(const Pass* pass, const PrecisionPlan* plan);
  /// What a plan for this pass could hold.
  PrecisionSurvey survey(const Pass& pass);

 private:
  using FactsPtr = std::shared_ptr<const Facts>;
  using Reports = std::vector<PassReport*>;

  Reports reports_where(const std::function<bool(const Pass&)>& test) const;
  Reports reports_of(Stage stage) const;
  void run_to_fixed_point(const Reports& reports);
  /// Returns whether the model changed.
  bool run(PassReport& report);
  Edit apply(const Pass& pass, PrecisionSurvey* survey = nullptr);
  FactsPtr proofs_of(const Model& model) const;
  const char* objection(const Pass& pass, const WritePlan& plan, const Facts* facts) const;

  Outcome& outcome_;
  Snapshot source_;
  const Recipe& recipe_;
  const Target& target_;
  const WriteOptions& options_;
  Progress& progress_;
  WorkerBackend worker_;
  /// The size that only a pass with `may_grow` may take the files past.
  uint64_t most_bytes_;
  /// These are of the current model, so passes that change nothing share them.
  FactsPtr facts_;
  std::optional<std::pair<Kept, Kept>> requested_and_fragile_;
  /// The facts that the running pass asked for, if it did.
  const Facts* facts_used_ = nullptr;
  const PrecisionPlan* precisions_ = nullptr;
};

}  // namespace tare
