// The commands that run models.
#pragma once

#include "core/measure/profile.h"
#include "core/pipeline/verify.h"
#include "core/tensor/statistics.h"

namespace tare::commands {

/// Does a model compute what another does, and if not, where does the error arise?
struct VerifyRequest {
  /// Without `other`, its model is compared with the one that was opened.
  History history;
  /// A model of unknown making, to compare with the history's.
  Snapshot other;
  VerifyOptions options;
};

Verification run(const VerifyRequest& request, Progress& progress);

/// Where does the time go?
struct ProfileRequest {
  /// One, or two to set side by side. They get the same inputs.
  std::vector<Snapshot> models;
  TrialOptions options;
  /// 0 leaves that to the runtime.
  int threads = 0;
};

struct ProfileResult {
  /// One for each model.
  std::vector<Profile> profiles;
  int threads = 0;
};

ProfileResult run(const ProfileRequest& request, Progress& progress);

/// What is in these values?
struct ValuesRequest {
  Snapshot model;
  /// In any graph. With neither, the model's outputs.
  std::vector<std::string> names;
  std::vector<ValueId> values;
  TrialOptions options;
  /// Otherwise all that were given. Of generated samples it is always the first.
  bool first_sample_only = false;
  /// An .npz file to write them to.
  std::optional<std::filesystem::path> destination;
};

struct ValuesResult {
  struct Array {
    /// The value's. With several samples it is "SAMPLE/NAME", and "NAME[2]" for a turn of a loop.
    std::string name;
    TensorPtr tensor;
    /// Nothing for strings.
    std::optional<Statistics> statistics;
  };

  std::vector<Array> arrays;
  /// The values that no sample computed, as in a branch that was not taken.
  std::vector<std::string> never_computed;
  bool has_given_inputs = false;
  InputSizes sizes;
  std::optional<std::filesystem::path> destination;
};

ValuesResult run(const ValuesRequest& request, Progress& progress);

}  // namespace tare::commands
