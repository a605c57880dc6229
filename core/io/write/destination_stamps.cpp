#include "core/io/write/destination_stamps.h"

#include "core/base/error.h"
#include "core/io/write/storage.h"

namespace tare {

DestinationStamps::DestinationStamps(std::span<const WritePlan> plans) {
  for (const ListedFile& file : list_files(plans)) {
    const std::filesystem::path path = plans[0].target.parent_path() / file.name;
    stamps_.emplace_back(path, FileStamp::at(path));
  }
}

void DestinationStamps::require_unchanged() const {
  std::error_code ignored;
  for (const auto& [path, stamp] : stamps_) {
    if (std::filesystem::is_regular_file(path, ignored) && FileStamp::at(path) != stamp)
      fail("cannot save {}: another program wrote it meanwhile, so it was left alone",
           path.string());
  }
}

}  // namespace tare
