#include "core/base/os/renames.h"

#include <fmt/format.h>

#include "core/base/os/staging_folder.h"

namespace tare {

void Renames::replace(const std::filesystem::path& from, const std::filesystem::path& to) {
  Rename rename{to};
  if (std::error_code ignored; exists(symlink_status(to, ignored))) {
    rename.kept = keeping_ / fmt::format(".replaced-{}", done_.size());
    create_hard_link(to, rename.kept, ignored);
  }
  replace_file(from, to);
  done_.push_back(std::move(rename));
}

bool Renames::undo() {
  for (; !done_.empty(); done_.pop_back()) {
    const Rename& last = done_.back();
    std::error_code error;
    if (last.kept.empty()) {
      std::filesystem::remove(last.target, error);
    } else {
      std::filesystem::rename(last.kept, last.target, error);
    }
    if (error) return false;
  }
  return true;
}

}  // namespace tare
