#include "core/base/os/scratch_folder.h"

#include <cerrno>
#include <cstdlib>
#include <mutex>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/os/descriptor.h"
#include "core/base/os/folder_removal.h"

namespace tare {
namespace {

constexpr std::string_view random_letters = "XXXXXX";

/// Long enough that no folder of the user's own begins so by chance.
std::string scratch_prefix() {
  return fmt::format("tare-scratch-of-{}.", ::geteuid());
}

/// A descriptor, or -1.
int open_scratch(const std::filesystem::path& folder) {
  return ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

}  // namespace

ScratchFolder::ScratchFolder() {
  static std::once_flag cleared;
  std::call_once(cleared, remove_abandoned_scratch);

  const std::filesystem::path parent = temporary_folder();
  // Until it is locked, another program may take the folder for abandoned and remove it.
  do {
    std::string name = parent / (scratch_prefix() + std::string(random_letters));
    if (::mkdtemp(name.data()) == nullptr) break;
    path_ = std::filesystem::path(name) / "files";
    lock_ = std::make_unique<Descriptor>(open_scratch(name));
    if (lock_->get() >= 0) {
      ::flock(lock_->get(), LOCK_EX);
      if (::mkdir(path_.c_str(), 0700) == 0) return;
    }
    const int cause = errno;
    ::rmdir(name.c_str());
    errno = cause;
  } while (errno == ENOENT);
  fail_with_errno("make a temporary folder in", parent);
}

ScratchFolder::~ScratchFolder() {
  remove_folder(path_);
  ::rmdir(path_.parent_path().c_str());
}

std::filesystem::path temporary_folder() {
  const char* chosen = std::getenv("TMPDIR");
  return chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
}

void remove_abandoned_scratch() {
  namespace fs = std::filesystem;
  const std::string prefix = scratch_prefix();
  std::error_code error;
  for (fs::directory_iterator entry(temporary_folder(), error);
       !error && entry != fs::directory_iterator(); entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(prefix) || name.size() != prefix.size() + random_letters.size()) continue;
    // The lock of a folder's owner ends with its process.
    const Descriptor folder(open_scratch(entry->path()));
    struct stat status{};
    if (::fstat(folder.get(), &status) != 0 || status.st_uid != ::geteuid() ||
        ::flock(folder.get(), LOCK_EX | LOCK_NB) != 0)
      continue;
    std::error_code ignored;
    fs::remove_all(entry->path(), ignored);
  }
}

}  // namespace tare
