// When a save may replace the model that it came from. Precision that a lossy pass took cannot be
// brought back, so a lossy result replaces its source only if the user says so, and never if
// verification was asked for and gave no verdict. Every front end asks here:
//
//   const SaveRules rules(source, outcome);
//   rules.check(overwrite);     // before anything is written
//   rules.check(verification);  // if one was asked for, before the files are put in place
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "core/base/error.h"
#include "core/pipeline/history.h"

namespace tare {

struct Combination;
struct Verification;

/// Whether the user has said that a lossy result may replace its source.
enum class Overwrite : bool { no, yes };

/// The save needs Overwrite::yes. The message leaves it to the front end to say how to give that.
class OverwriteRefused : public Error {
 public:
  using Error::Error;
};

/// The save needs a verdict, and the verification gave none.
class VerdictMissing : public Error {
 public:
  VerdictMissing(const std::string& message, std::shared_ptr<const Verification> found)
      : Error(message), verification(std::move(found)) {}

  std::shared_ptr<const Verification> verification;
};

/// A state of a model that is on disk: the file that was opened, or an earlier save.
struct SavedModel {
  /// The files that the model was read from.
  explicit SavedModel(const Snapshot& opened);
  /// The files that `plan` wrote.
  SavedModel(History saved, const WritePlan& plan);

  /// The model file, then its data files.
  std::vector<std::filesystem::path> files;
  History history;
};

/// Adds a finished save to the states on disk, in place of the one that it replaced.
void record_save(std::vector<SavedModel>& on_disk, SavedModel saved);

class SaveRules {
 public:
  /// For saving what optimize() made of `source`.
  SaveRules(const Snapshot& source, const Outcome& outcome);
  /// For merged decoders, or models that share their weights.
  explicit SaveRules(const Combination& combination);
  /// For saving `result` by `plan`, where `sources` are the states of that model on disk.
  SaveRules(const History& result, const WritePlan& plan, std::span<const SavedModel> sources);

  /// The model file or data file that the save would replace with a lossy result, under any
  /// spelling of its path or through a link. If there is none, the checks allow everything.
  const std::optional<std::filesystem::path>& source_at_risk() const { return at_risk_; }

  /// Throws OverwriteRefused if a source is at risk and the user has not agreed.
  void check(Overwrite overwrite) const;
  /// Throws VerdictMissing if a source is at risk and the verdict is "not verified".
  void check(const Verification& verification) const;

 private:
  void look_for_risk(const WritePlan& plan, const SavedModel& source);

  std::optional<std::filesystem::path> at_risk_;
};

}  // namespace tare
