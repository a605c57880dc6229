// The commands that make new models. Each plans its result to the byte, and then saves it; with
// SaveOptions::dry_run the result is a preview, which a SaveRequest can save later.
#pragma once

#include "core/commands/save.h"

namespace tare::commands {

struct OptimizeRequest {
  /// The passes run on its model. Verdicts and the rules for saving cover all of it.
  History history;
  Recipe recipe;
  std::filesystem::path destination;
  WriteOptions storage;
  SaveOptions save;
  /// See SaveRequest.
  std::vector<SavedModel> on_disk;
  /// Where to write the recipe as well, also in a dry run.
  std::optional<std::filesystem::path> recipe_file;
  /// Of an earlier outcome, so that another budget need not measure again.
  std::shared_ptr<const Study> study;
  /// The result will never be verified, so no given sample need be held out.
  bool calibrates_on_all = false;
};

struct OptimizeResult {
  Outcome outcome;
  /// The request's, and then the outcome.
  History history;
  SaveResult save;
  bool is_dry_run = false;
  /// The globs of the recipe's keep list that match nothing.
  std::vector<std::string> unmatched;
  /// Why the recipe was not written although the model was, or "".
  std::string recipe_failure;
};

/// A lossy result that misses its bound is made again with more bits where they help. If that does
/// not help, the result is the first refusal.
OptimizeResult run(const OptimizeRequest& request, Progress& progress);

/// The part of the main graph between named values. An empty list stands for the model's own.
struct ExtractRequest {
  Snapshot model;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  std::filesystem::path destination;
};

OptimizeResult run(const ExtractRequest& request, Progress& progress);

/// A preview of removing all that no output needs, as after an output was removed by hand.
struct RemoveUnusedRequest {
  Snapshot model;
  std::filesystem::path destination;
};

OptimizeResult run(const RemoveUnusedRequest& request, Progress& progress);

struct CombineRequest {
  Combination::Kind kind = Combination::Kind::merge;
  /// For a merge, the decoder without past and then the one with.
  std::vector<Snapshot> models;
  Recipe recipe;
  /// The merged model, or the folder for those that share.
  std::filesystem::path destination;
  WriteOptions storage;
  SaveOptions save;
};

struct CombineResult {
  Combination combination;
  SaveResult save;
  bool is_dry_run = false;
  /// The globs of the recipe's keep list that match nothing in any model.
  std::vector<std::string> unmatched;
};

CombineResult run(const CombineRequest& request, Progress& progress);

}  // namespace tare::commands
