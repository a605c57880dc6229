// Detects that another program has written to a save's target files since the save began. Going on
// would lose that work, or pair the model of one save with the weights of the other.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "core/base/os/descriptor_cache.h"
#include "core/io/write/write_plan.h"

namespace tare {

class DestinationStamps {
 public:
  explicit DestinationStamps(std::span<const WritePlan> plans);

  /// Throws an Error that names the first file that is new or different.
  void require_unchanged() const;

 private:
  std::vector<std::pair<std::filesystem::path, std::optional<FileStamp>>> stamps_;
};

}  // namespace tare
