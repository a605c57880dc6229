// Runs models. Tare has no runtime of its own: this is how it asks one.
//
//   const auto session = backend.open(snapshot, {.taps = {{.value = hidden}}}, progress);
//   const RunResult result = session->run({inputs}, progress);
//
// ModelRejected, BackendCrashed and BackendHung may be the model's fault. BackendExhausted,
// BackendMissing and any other Error say nothing about the model.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/base/progress.h"
#include "core/io/arrays/npz.h"
#include "core/ir/model.h"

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

/// A place where a run is looked into, in any graph or function. The value is reduced to a few
/// figures as it passes, so taps hold no memory.
struct Tap {
  /// A tensor. Without one, the tap only counts how often `graph` runs.
  ValueId value;
  GraphId graph;
  /// If set, only this reader gets what a run imposes. Otherwise all do, and the graph's outputs.
  NodeId reader;
  bool keeps_values = false;
};

struct TapResult {
  /// How often the value was computed: never in a branch not taken, many times in a loop.
  uint64_t hits = 0;
  uint64_t infinities = 0;
  /// The largest finite magnitude.
  double largest = 0;
  /// Sums of squares over the hits where a value was imposed: of its difference from the computed
  /// one, and of itself.
  double noise = 0;
  double signal = 0;
  /// For each hit, as it was computed.
  std::vector<TensorPtr> values;
};

struct SessionOptions {
  /// Lets the runtime rewrite the graph and pre-pack weights, as it does by default. Otherwise it
  /// runs the graph as it is: equal mathematics, equal bits.
  bool optimizing = true;
  std::vector<Tap> taps;
  /// For each of random_nodes(). Without them, the seeds count up from 1.
  std::vector<int> seeds;
  /// 0 leaves that to the runtime.
  int threads = 0;
  /// Times each node, until a Run ends the profile.
  bool profiling = false;
  /// A model with more bytes of weights than this runs in pieces of half as many; see pieces.h.
  uint64_t memory_budget = uint64_t{768} << 20;
};

struct Run {
  NamedArrays inputs;
  /// By tap and hit: what to go on with in place of the computed value. One of another shape is
  /// ignored, unless it holds integers.
  std::vector<std::vector<TensorPtr>> imposed;
  bool wants_outputs = true;
  bool ends_profile = false;
};

/// The runtime's own account of its time.
struct RuntimeProfile {
  /// JSON in Chrome's trace format.
  std::string events;
  /// The graph after its optimizations, whose nodes the events name. Its weights cannot be read.
  Snapshot optimized;
};

struct RunResult {
  /// The elements of a sequence or map are named "NAME[0]" and so on. Large tensors stay on disk,
  /// and take no memory.
  NamedArrays outputs;
  /// One for each tap.
  std::vector<TapResult> taps;
  double seconds = 0;
  /// One for each piece, if the run ended a profile.
  std::vector<RuntimeProfile> profiles;
};

/// A loaded model. Its random operators have a fixed seed, so two sessions that get the same runs
/// in the same order draw the same numbers. It must not outlive its Backend.
class Session {
 public:
  virtual ~Session() = default;

  virtual std::vector<RunResult> run_all(std::span<const Run> runs, Progress& progress) = 0;
  RunResult run(const Run& run, Progress& progress) { return run_all({&run, 1}, progress).at(0); }
  /// If so, each call loads the model again, and runs are best given together.
  virtual bool is_in_pieces() const { return false; }

  double load_seconds = 0;
  /// Of the runtime, since the model was loaded.
  uint64_t peak_bytes = 0;
};

class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::unique_ptr<Session> open(const Snapshot& model, const SessionOptions& options,
                                        Progress& progress) = 0;
};

/// Calls `run`. Gives the reason if the runtime rejects the model, or crashes or hangs with it. Any
/// other failure is not the model's, and is thrown.
std::optional<std::string> fault_in(const std::function<void()>& run);

}  // namespace tare
