// Runs passes on a snapshot and prices the result. Nothing is written: the outcome is a preview
// until its model is adopted or its plan is saved.
#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "core/io/write/write_plan.h"
#include "core/pipeline/budget.h"
#include "core/pipeline/totals.h"
#include "core/rewrite/pass.h"

namespace tare {

/// For running passes only to learn what they save. The result cannot be written.
struct Pricing {
  /// What was inferred of the input, which runs on the same snapshot share.
  std::shared_ptr<const Facts> facts;
};

struct Study;

/// Lets a quantizing pass run the model: to calibrate, and to choose forms and bits by their error.
struct Search {
  VerifyOptions options;
  /// Leaves some of the given samples to the verification that follows.
  bool holds_out = true;
  /// Gives a preset's worst weights more bits, until the error is within its bound.
  bool raises = false;
  /// The share of that bound, or of a budget's error, to aim for.
  double aim = 1;
  /// That of an earlier outcome. It is used if it still holds.
  std::shared_ptr<const Study> study;
};

/// What to do to a model.
struct Recipe {
  std::vector<const Pass*> passes;
  KeepList keep;
  OptionValues options;
  /// The worker, if null. That loads `runtime`, if there is one; see WorkerOptions.
  Backend* backend = nullptr;
  std::filesystem::path runtime;
  Pricing* pricing = nullptr;
  /// Reads the weights that lossy passes change, so that each Change's loss is known. Otherwise
  /// only what saving finds out along the way is.
  bool measures_loss = false;
  /// Where it was read from, if it was.
  std::filesystem::path file;
  /// Passes that the target may not add as cures, and whether it has had its turn to add any.
  std::vector<const Pass*> declined;
  bool is_cured = false;
  const Target* target = &default_target();
  Budget budget;
  /// `fit` cannot do without one, and takes the defaults.
  std::optional<Search> search;
};

/// The error that a lossy pass is allowed under this budget. Infinite for a size alone.
double bound_of(const Pass& pass, const Budget& budget);

struct PassReport {
  const Pass* pass = nullptr;
  std::vector<Change> changes;
  std::vector<Change> skips;
  /// By how much the planned files shrank, on top of the passes that ran before.
  int64_t saved_bytes = 0;
  /// Sentences that the user should read.
  std::vector<std::string> notes;
};

/// The model after one run of a pass that changed it.
struct Step {
  const Pass* pass = nullptr;
  Snapshot model;
  /// In place of the pass's own bound.
  std::optional<double> max_error;
  /// It was calibrated on those of the given samples that are not held out.
  bool holds_out = false;
};

struct Outcome {
  /// The input itself if no pass changed anything.
  Snapshot model;
  WritePlan plan;
  Totals before;
  Totals after;
  /// One for each pass of the recipe.
  std::vector<PassReport> passes;
  /// In order, so that a wrong result can be traced to its pass.
  std::vector<Step> steps;
  /// If there was a search.
  std::optional<PrecisionReport> precision;
  std::shared_ptr<const Study> study;
  /// Why it is larger than the budget allows, or "". It is then the nearest that was found.
  std::string excess;
};

/// Runs the passes in order, stage by stage, and plans the result for `target`.
/// `before.file_bytes` is the size on disk if the model is as it was read.
Outcome optimize(const Snapshot& model, const Recipe& recipe, const std::filesystem::path& target,
                 Progress& progress, const WriteOptions& options = {});

/// By the id of a node of `source`, which the outcome was made from: the precision of the weight
/// that it reads, or null. They point into the outcome.
std::vector<const WeightPrecision*> precision_by_node(const Model& source, const Outcome& outcome);

/// "removed 12 nodes and 3 weights, added 1 node", or "" for no changes.
std::string summarize(const std::vector<Change>& changes);

}  // namespace tare
