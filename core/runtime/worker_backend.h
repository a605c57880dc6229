// ONNX Runtime in a child process, whose crash, memory and cancellation never touch the open model.
// It starts with the first request and stays alive; after a crash or a cancel, the next session
// gets a new one. One thread uses it at a time.
#pragma once

#include <chrono>
#include <filesystem>

#include "core/runtime/backend.h"

namespace tare {

/// The worker's exit status when it lacked memory or disk space even to reply.
inline constexpr int worker_exhausted_status = 75;

/// The loader and the C and C++ libraries end a program themselves when they get no memory, and
/// their message is all that tells why.
bool tell_of_no_memory(std::string_view words);

/// For a Tare that comes without a runtime, as the Python package does. Call it before any work.
/// Until then it is $TARE_DEFAULT_RUNTIME.
void set_default_runtime(std::filesystem::path library);

struct WorkerOptions {
  /// An ONNX Runtime library, in place of the default one or the one that comes with Tare.
  std::filesystem::path runtime;
  /// Stops a request as a cancel does, when it returns true.
  std::function<bool()> interrupted;
  /// If empty, $TARE_WORKER, or else the tare-worker beside the running program.
  std::filesystem::path program;
  /// For one request. If 0, $TARE_WORKER_TIMEOUT seconds, or else ten minutes.
  std::chrono::seconds limit{};
};

class WorkerBackend final : public Backend {
 public:
  explicit WorkerBackend(WorkerOptions options = {});
  ~WorkerBackend() override;

  std::unique_ptr<Session> open(const Snapshot& model, const SessionOptions& options,
                                Progress& progress) override;

 private:
  class Worker;
  class WholeSession;

  std::unique_ptr<Worker> worker_;
};

}  // namespace tare
