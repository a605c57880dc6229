#include "core/base/staging_folder.h"

#include <cerrno>
#include <cstdlib>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "core/base/error.h"

namespace tare {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view unique_part = "XXXXXX";

void remove_abandoned(const fs::path& folder, const std::string& prefix) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix) || name.size() != prefix.size() + unique_part.size()) continue;
    const int held = ::open(entry.path().c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (held < 0) continue;
    if (::flock(held, LOCK_EX | LOCK_NB) == 0) fs::remove_all(entry.path(), ignored);
    ::close(held);
  }
}

}  // namespace

StagingFolder::StagingFolder(const fs::path& target) {
  // Cut, so that the longest legal file name still leaves room for the rest.
  const std::string prefix = "." + target.filename().string().substr(0, 200) + ".tare-";
  const fs::path folder = folder_of(target);
  remove_abandoned(folder, prefix);

  std::string name = folder / (prefix + std::string(unique_part));
  if (::mkdtemp(name.data()) == nullptr) fail_with_errno("write in the folder", folder);
  path_ = name;
  lock_ = std::make_unique<Descriptor>(path_, O_RDONLY | O_DIRECTORY, "open");
  ::flock(lock_->get(), LOCK_EX | LOCK_NB);
}

StagingFolder::~StagingFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

fs::path folder_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : ".";
}

bool same_entry(const fs::path& left, const fs::path& right) {
  std::error_code missing;
  return left.filename() == right.filename() &&
         fs::equivalent(folder_of(left), folder_of(right), missing);
}

void replace_file(const fs::path& from, const fs::path& to) {
  std::error_code ignored;
  if (const fs::file_status old = fs::symlink_status(to, ignored); fs::is_regular_file(old)) {
    fs::permissions(from, old.permissions(), ignored);
  }
  if (::rename(from.c_str(), to.c_str()) != 0) fail_with_errno("replace", to);
  // Some file systems cannot sync a folder, and the rename has happened either way.
  const int folder = ::open(folder_of(to).c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  ::fsync(folder);
  ::close(folder);
}

void link_or_copy(const fs::path& from, const fs::path& to) {
  if (::link(from.c_str(), to.c_str()) == 0) return;
  std::error_code error;
  if (!fs::copy_file(from, to, error)) fail("cannot copy {}: {}", from.string(), error.message());
  if (::fsync(Descriptor(to, O_RDONLY, "open").get()) != 0) fail_with_errno("write", to);
}

}  // namespace tare
