// What Tare and its worker say to each other: a request and a reply, each a file in one folder.
// A message is an ONNX model whose initializers are the tensors, so it needs no parser of its own,
// and large tensors stay on disk.
#pragma once

#include <filesystem>
#include <functional>

#include "core/runtime/backend.h"
#include "core/runtime/model_files.h"

namespace tare {

// Where the worker leaves a profile, in the same folder.
inline constexpr const char* profile_events_name = "profile.json";
inline constexpr const char* optimized_model_name = "optimized.onnx";

struct WorkerRequest {
  uint64_t session = 0;
  /// All sessions that are still wanted. The worker drops the others.
  std::vector<uint64_t> open_sessions;
  /// If it has a path, the request is to load it. Otherwise it is `run`.
  ModelFile model;
  bool optimizing = true;
  bool profiling = false;
  int threads = 0;
  size_t tap_count = 0;
  Run run;
};

struct WorkerReply {
  /// After loading, `seconds` is all that is set.
  RunResult result;
  uint64_t peak_bytes = 0;
};

void write_request(const std::filesystem::path& folder, const WorkerRequest& request,
                   Progress& progress);
WorkerRequest read_request(const std::filesystem::path& folder);

void write_reply(const std::filesystem::path& folder, const WorkerReply& reply);
/// The worker's side: replies to the folder's request with what `answer` returns, or with the
/// LoadRejected, ModelRejected, BackendExhausted or BackendMissing that it throws.
void answer_request(const std::filesystem::path& folder,
                    const std::function<WorkerReply(const WorkerRequest&)>& answer);
/// Throws what `answer` threw, as the same type. The tensors stay readable after the next reply.
WorkerReply read_reply(const std::filesystem::path& folder);

}  // namespace tare
