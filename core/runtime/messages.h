// What Tare and its worker say to each other: a request and a reply, each a file in one folder.
// A message is an ONNX model whose initializers are the tensors, so it needs no parser of its own,
// and large tensors stay on disk.
#pragma once

#include <filesystem>
#include <string>

#include "core/ir/model.h"
#include "core/runtime/backend.h"

namespace tare {

void write_request(const std::filesystem::path& folder, const RunRequest& request,
                   Progress& progress);
RunRequest read_request(const std::filesystem::path& folder);

void write_reply(const std::filesystem::path& folder, const RunResult& result);
void write_rejection(const std::filesystem::path& folder, const std::string& reason);
/// Throws ModelRejected for a rejection. The tensors stay readable after the folder is removed.
RunResult read_reply(const std::filesystem::path& folder);

/// Writes a model that only has to last for one run, and so is neither staged nor synced.
void write_scratch_model(const Snapshot& model, const std::filesystem::path& path,
                         Progress& progress);

}  // namespace tare
