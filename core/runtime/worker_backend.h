// ONNX Runtime in a child process, one for each request. Its crash, its memory and its
// cancellation never touch the open model, and its peak memory is that of one model alone.
#pragma once

#include <chrono>
#include <filesystem>

#include "core/runtime/backend.h"

namespace tare {

/// The worker's exit status when it lacked memory or disk space even to reply.
inline constexpr int worker_exhausted_status = 75;

class WorkerBackend final : public Backend {
 public:
  /// Uses $TARE_WORKER, or else the tare-worker beside the running program. A request may take
  /// $TARE_WORKER_TIMEOUT seconds, or else ten minutes.
  WorkerBackend();
  WorkerBackend(std::filesystem::path program, std::chrono::seconds limit);

  RunResult run(const RunRequest& request, Progress& progress) override;

 private:
  RunResult ask(const RunRequest& request, Progress& progress) const;

  std::filesystem::path program_;
  std::chrono::seconds limit_;
};

}  // namespace tare
