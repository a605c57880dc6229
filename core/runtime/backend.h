// Runs models. Tare has no runtime of its own: this is how it asks one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/io/arrays/npz.h"

namespace tare {

/// The runtime would not load or run the model.
class ModelRejected : public Error {
 public:
  using Error::Error;
};

/// It would not even load it, so other inputs cannot help.
class LoadRejected : public ModelRejected {
 public:
  using ModelRejected::ModelRejected;
};

/// The runtime went down while it had the model.
class BackendCrashed : public Error {
 public:
  using Error::Error;
};

/// The runtime gave no answer in time.
class BackendHung : public Error {
 public:
  using Error::Error;
};

/// The runtime lacked memory or disk space, which says nothing about the model.
class BackendExhausted : public Error {
 public:
  using Error::Error;
};

/// There is no runtime to ask.
class BackendMissing : public Error {
 public:
  using Error::Error;
};

struct RunRequest {
  std::filesystem::path model;
  /// The inputs of each run. With none, the model is only loaded.
  std::vector<NamedArrays> feeds;
  /// Runs each feed a second time, for a warm latency and to see whether the outputs repeat.
  bool twice = false;
  /// Stops the run as a cancel does, when it returns true.
  std::function<bool()> interrupted;
  /// Lets the runtime rewrite the graph and pre-pack weights, as it does by default.
  bool optimizing = false;
};

struct RunMeasures {
  double load_seconds = 0;
  /// The mean over the feeds.
  double run_seconds = 0;
  uint64_t peak_bytes = 0;
};

struct RunResult {
  /// For each feed. The elements of a sequence or map are named "NAME[0]" and so on.
  std::vector<NamedArrays> outputs;
  RunMeasures measures;
  /// An output that differed between two runs on one feed, or "".
  std::string unrepeatable_output;
};

class Backend {
 public:
  virtual ~Backend() = default;

  /// Unless the request says otherwise, runs the graph as it is: equal mathematics, equal bits.
  /// ModelRejected, BackendCrashed and BackendHung may be the model's fault. BackendExhausted,
  /// BackendMissing and any other Error that it throws say nothing about the model.
  virtual RunResult run(const RunRequest& request, Progress& progress) = 0;
};

}  // namespace tare
