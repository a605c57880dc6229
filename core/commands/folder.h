// Optimizes many models in one go, or writes the variants of each. Every result is a save of its
// own, so one that fails or is cancelled leaves those before it in place.
#pragma once

#include "core/commands/save.h"
#include "core/io/write/storage.h"

namespace tare::commands {

/// One file to write, or a model that is left out.
struct FolderRow {
  enum class Status : uint8_t { waiting, running, saved, dry_run, skipped, failed, cancelled };

  std::filesystem::path source;
  /// Empty if it is left out from the start.
  std::filesystem::path destination;
  /// The `dtype` of a variant, or "".
  std::string_view variant;
  Status status = Status::waiting;
  /// Why it is skipped or has failed, as a clause.
  std::string reason;
  /// It has failed only because a file of its name exists.
  bool needs_overwrite = false;
  /// Data files included. 0 until they are known.
  uint64_t before_bytes = 0;
  uint64_t after_bytes = 0;
  std::vector<ListedFile> files;
  /// Nothing if the result was not run.
  std::optional<Verification> verification;
  /// Sentences that the user should read.
  std::vector<std::string> notes;

  bool is_verified() const;
};

struct FolderResult {
  std::vector<FolderRow> rows;
  bool is_dry_run = false;
  /// The globs of the recipe's keep list that match nothing in any model.
  std::vector<std::string> unmatched;

  size_t count(FolderRow::Status status) const;
  /// Whether no row has failed or was cancelled.
  bool is_complete() const;
};

struct FolderRequest {
  /// Models, and folders of them.
  std::vector<std::filesystem::path> paths;
  /// It is made if need be, and results have their models' names there. If it is empty, each goes
  /// beside its model as NAME.optimized.onnx, unless that would save next to nothing.
  std::filesystem::path destination;
  Recipe recipe;
  /// Writes the four of variants.h for each model, with their passes in place of the recipe's.
  bool writes_variants = false;
  WriteOptions storage;
  /// `overwrite` allows replacing any file; without it, none is. Inputs go to the models that they
  /// fit, and the others get generated ones.
  SaveOptions save{.verify = Verify::always};
  /// Called on the working thread whenever a row begins or ends.
  std::function<void(const FolderResult&)> watch;
};

/// The rows as they are before any model is opened. Throws for a folder without models.
FolderResult plan_folder(const FolderRequest& request);
/// Throws before its first save if the request is wrong, and after that only PartlySaved. A cancel
/// ends it with the remaining rows cancelled.
FolderResult run(const FolderRequest& request, Progress& progress);

}  // namespace tare::commands
