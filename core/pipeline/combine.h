// Makes several models store their weights once: as one merged decoder, or by sharing a data file.
// Planning writes nothing, and its sizes are exact.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/io/write/storage.h"
#include "core/pipeline/verify.h"

namespace tare {

struct Combination {
  enum class Kind : uint8_t { merge, share };

  Kind kind = Kind::merge;
  /// For a merge, the decoder without past and then the one with.
  std::vector<Snapshot> sources;
  /// What the passes did: to the merged model, or to each source. Shared models' plans all have
  /// the same data files, so they are saved together.
  std::vector<Outcome> outcomes;
  /// Over all models.
  Totals before;
  Totals after;
  std::vector<ListedFile> files;
  /// Sentences that the user should read, beside those of the passes.
  std::vector<std::string> notes;

  /// Where the files go.
  std::filesystem::path folder() const;
  std::vector<WritePlan> plans() const;
};

/// Runs `dedup` whatever the recipe says. Of its keep list, only the globs apply.
Combination plan_merge(const Snapshot& no_past, const Snapshot& with_past, const Recipe& recipe,
                       const std::filesystem::path& target, Progress& progress,
                       const WriteOptions& options = {});

/// The models keep their file names. `folder` need not exist yet, and may be their own.
Combination plan_share(std::span<const Snapshot> models, const Recipe& recipe,
                       const std::filesystem::path& folder, Progress& progress,
                       const WriteOptions& options = {});

/// For each source, whether the result computes the same; for a merge, on that source's branch.
/// `results` has one model for each outcome.
std::vector<Verification> verify_combination(const Combination& combination,
                                             const std::vector<Snapshot>& results,
                                             const VerifyOptions& options, Progress& progress);

}  // namespace tare
