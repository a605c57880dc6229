#include "core/base/os/folder_lock.h"

#include <cerrno>
#include <chrono>
#include <thread>

#include <fcntl.h>
#include <sys/file.h>

#include "core/base/error.h"
#include "core/base/os/descriptor.h"

namespace tare {

FolderLock::FolderLock(const std::filesystem::path& folder, const Progress& progress) {
  using namespace std::chrono_literals;
  try {
    folder_ = std::make_unique<Descriptor>(folder, O_RDONLY | O_DIRECTORY, "open");
  } catch (const Error&) {
    return;  // The save itself says what is wrong with the folder, if anything is.
  }
  const auto deadline = std::chrono::steady_clock::now() + 30s;
  while (::flock(folder_->get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         std::chrono::steady_clock::now() < deadline) {
    progress.check();
    std::this_thread::sleep_for(2ms);
  }
}

FolderLock::~FolderLock() = default;

}  // namespace tare
