// The models that the worker has loaded.
#pragma once

#include <map>

#include "app/worker/onnx_runtime.h"
#include "core/runtime/messages.h"

namespace tare {

class Sessions {
 public:
  /// Profiles go to `folder`. The runtime's `library` is loaded with the first request.
  Sessions(std::filesystem::path folder, std::filesystem::path library);
  ~Sessions();

  /// Throws LoadRejected or ModelRejected with ONNX Runtime's reason, BackendExhausted or
  /// BackendMissing.
  WorkerReply answer(const WorkerRequest& request);

 private:
  class Loaded;

  std::filesystem::path folder_;
  std::filesystem::path library_;
  std::optional<Ort::Env> environment_;
  std::map<uint64_t, std::unique_ptr<Loaded>> loaded_;
};

}  // namespace tare
