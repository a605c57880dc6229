#include "core/io/write/shared_plan.h"

#include <algorithm>

#include "core/base/os/staging_folder.h"
#include "core/io/write/data_names.h"
#include "core/io/write/destination.h"

namespace tare {

void plan_shared_data(std::vector<WritePlan>& plans, DataLayout layout, Progress& progress) {
  const std::filesystem::path folder = folder_of(plans[0].target);
  DataReaders others(folder, targets_of(plans), progress);
  const auto is_taken = [&](const PlannedFile& file) {
    return entry_exists(folder / file.name) && !others.reader_of(file.name).empty();
  };
  layout.reach = DataLayout::Reach::weights;
  size_t set = 0;
  layout.name_of = [&set, split = layout.part_bytes.has_value()](size_t part) {
    return shared_data_name(set, split ? std::optional(part) : std::nullopt);
  };
  do {
    ++set;
    lay_out_data(plans, layout);
  } while (std::ranges::any_of(plans[0].data_files, is_taken));
}

}  // namespace tare
