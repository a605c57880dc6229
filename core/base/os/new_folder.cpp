#include "core/base/os/new_folder.h"

#include <unistd.h>

#include "core/base/error.h"

namespace tare {

namespace fs = std::filesystem;

NewFolder::NewFolder(const fs::path& path) {
  std::error_code error;
  for (fs::path each = path; !each.empty() && !fs::exists(fs::symlink_status(each, error));
       each = each.parent_path())
    made_.push_back(each);
  fs::create_directories(path, error);
  if (!error) return;
  remove_if_empty();
  fail("cannot make the folder {}: {}", path.string(), error.message());
}

void NewFolder::remove_if_empty() {
  for (const fs::path& folder : made_) ::rmdir(folder.c_str());
}

}  // namespace tare
