// What Tare and its worker say to each other: a request and a reply, each a file in one folder.
// A message is an ONNX model whose initializers are the tensors, so it needs no parser of its own,
// and large tensors stay on disk.
#pragma once

#include <filesystem>
#include <functional>

#include "core/ir/model.h"
#include "core/runtime/backend.h"

namespace tare {

void write_request(const std::filesystem::path& folder, const RunRequest& request,
                   Progress& progress);
RunRequest read_request(const std::filesystem::path& folder);

void write_reply(const std::filesystem::path& folder, const RunResult& result);
/// The worker's side: replies to the folder's request with what `run` returns, or with the
/// LoadRejected, ModelRejected or BackendExhausted that it throws.
void answer_request(const std::filesystem::path& folder,
                    const std::function<RunResult(const RunRequest&)>& run);
/// Throws what `run` threw, as the same type. The tensors stay readable after the folder is
/// removed.
RunResult read_reply(const std::filesystem::path& folder);

/// Writes a model that only has to last for one run, and so is neither staged nor synced.
void write_scratch_model(const Snapshot& model, const std::filesystem::path& path,
                         Progress& progress);

}  // namespace tare
