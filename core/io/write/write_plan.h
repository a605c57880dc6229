// The exact layout of the files that a save will write, worked out without reading any weight. A
// preview takes its sizes from the plan, and writer.h carries it out.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/ir/model.h"

namespace tare {

/// Bytes at a place in an output file. Gaps between pieces are zeros.
struct Piece {
  uint64_t offset = 0;
  PayloadPtr bytes;
};

struct PlannedFile {
  /// Within the target's folder.
  std::string name;
  uint64_t size = 0;
  std::vector<Piece> pieces;
};

/// Where an external tensor goes: an index into the data files, and an offset there.
struct Placement {
  uint32_t file = 0;
  uint64_t offset = 0;
};

using Placements = std::unordered_map<const Tensor*, Placement>;

enum class StorageStyle : uint8_t {
  keep,      ///< As the source has it.
  embedded,  ///< Everything in the model file.
  external,  ///< Every weight over 1 KiB in a data file.
};

struct WriteOptions {
  /// Protobuf's limit. Weights move to a data file when the model file would pass it.
  uint64_t max_model_bytes = INT32_MAX;
  StorageStyle storage = StorageStyle::keep;
  /// If set, weights go to numbered data files of at most this size.
  std::optional<uint64_t> data_file_bytes;
};

struct WritePlan {
  Snapshot model;
  std::filesystem::path target;
  uint64_t model_bytes = 0;
  std::vector<PlannedFile> data_files;
  Placements placements;
  /// Sentences that the user should read, such as a change of storage style.
  std::vector<std::string> notes;

  /// What the save will put on disk, data files included.
  uint64_t total_bytes() const;
};

WritePlan plan_write(Snapshot model, const std::filesystem::path& target,
                     const WriteOptions& options = {});

/// NAME.optimized.onnx beside NAME.onnx.
std::filesystem::path optimized_path(const std::filesystem::path& model);

}  // namespace tare
