// Decides which tensors are stored outside the model file, in which data file, and at what offset.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "core/io/write/write_plan.h"

namespace tare {

/// Maps a tensor to another with the same bytes. Only that other one is written, and both point to
/// it.
using Twins = std::unordered_map<const Tensor*, const Tensor*>;

struct DataLayout {
  /// Which of the tensors over 1 KiB go to a data file.
  enum class Reach : uint8_t {
    none,
    as_stored,  ///< Those that were external, and new weights of a model that has data files.
    weights,    ///< Also every initializer and constant.
    all,        ///< Also what not every runtime can read from a data file.
  };

  Reach reach = Reach::as_stored;
  /// The most that one file holds, unless a single tensor is larger.
  std::optional<uint64_t> part_bytes;
  /// If not 0, there are exactly this many files. Bytes that are unchanged stay in the part that
  /// `source_parts` gives for their file, and new ones go where there are fewest.
  size_t part_count = 0;
  std::unordered_map<const SourceFile*, size_t> source_parts;
  std::function<std::string(size_t part)> name_of;
  /// The size of the original, if there is one. Alignment is dropped if it alone would exceed that.
  std::optional<uint64_t> source_bytes;
  Twins twins;
};

/// Fills in the sizes, placements and notes of the plans, and gives all the same data files.
void lay_out_data(std::span<WritePlan> plans, const DataLayout& layout);

}  // namespace tare
