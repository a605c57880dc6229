// Saving, with the rules that hold in every front end. The files are written aside, verified there
// if that is asked for, and put in place only if
//
// - they replace nothing that the same command has read,
// - the outputs do not differ, and
// - a lossy result replaces its source only with the user's consent, and not without a verdict if
//   one was asked for. Precision that a pass took cannot be brought back.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/pipeline/combine.h"
#include "core/pipeline/saved_models.h"
#include "core/pipeline/verify.h"

namespace tare::commands {

/// Whether the user has said that a lossy result may replace its source.
enum class Overwrite : bool { no, yes };

/// A dry run is verified only by the last.
enum class Verify : uint8_t { never, before_replacing_source, if_lossy, always };

struct SaveOptions {
  /// Everything but the writing.
  bool dry_run = false;
  Overwrite overwrite = Overwrite::no;
  Verify verify = Verify::never;
  VerifyOptions verification;
  /// Beside the inputs, such as the recipe.
  std::vector<std::filesystem::path> files_read;
  /// Refuses to replace any file at all, for a command that chooses the names by itself.
  bool only_new_files = false;
  /// The files are read back and removed, so there is no need to wait for the disk.
  bool is_temporary = false;

  /// All that the result must not replace.
  std::vector<std::filesystem::path> all_files_read() const;
};

struct SaveResult {
  /// With all but the first, the files are as they were.
  enum class Status : uint8_t { saved, dry_run, needs_consent, different, failed };

  Status status = Status::dry_run;
  /// For the last three, the cause as an error's message. The front end says how to give consent.
  std::string failure;
  /// See Error::number().
  int failure_number = 0;
  /// The file that a lossy result replaces, or would.
  std::optional<std::filesystem::path> source_at_risk;
  /// One for each source, or none if nothing was run.
  std::vector<Verification> verifications;
  /// Sentences that the user should read.
  std::vector<std::string> notes;

  bool saved() const { return status == Status::saved; }
  /// Of a single model. Null if nothing was run.
  const Verification* verification() const;
  /// For callers to whom Status::failed is an Error like any other.
  void throw_if_failed() const;
};

struct SaveRequest {
  History history;
  /// Lays out the history's model.
  WritePlan plan;
  SaveOptions options;
  /// The states of this model on disk. If there are none, the file that it was opened from.
  std::vector<SavedModel> on_disk;
};

struct SaveCombinationRequest {
  const Combination& combination;
  SaveOptions options;
};

// These throw only Cancelled, PartlySaved and UsageError. Any other cause is in the result.

SaveResult run(const SaveRequest& request, Progress& progress);
/// Killed at any instant, each model's path holds the whole old model or the whole new one.
SaveResult run(const SaveCombinationRequest& request, Progress& progress);

/// Refuses a destination before any work is done for it.
void check_destination(const std::filesystem::path& destination, const Model& source,
                       const SaveOptions& options);
/// Throws an Error if there is anything at `destination`, or under the name of a data file of it.
void require_new(const std::filesystem::path& destination);
/// Calls `step`, and makes the Error that it may end in the result's failure.
void attempt(SaveResult& result, const std::function<void()>& step);

}  // namespace tare::commands
