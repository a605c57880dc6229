#include "core/base/os/folder_removal.h"

#include <memory>
#include <thread>
#include <vector>

#include <fcntl.h>
#include <unistd.h>

#include "core/base/os/descriptor.h"

namespace tare {
namespace {

using HeldFiles = std::vector<std::unique_ptr<Descriptor>>;

HeldFiles hold_large_files(const std::filesystem::path& folder) {
  constexpr uint64_t large_bytes = uint64_t{128} << 20;
  constexpr size_t most_held = 16;
  HeldFiles held;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (held.size() < most_held && entry.is_regular_file() && entry.file_size() >= large_bytes)
      held.push_back(std::make_unique<Descriptor>(entry.path(), O_RDONLY, "open"));
  }
  return held;
}

}  // namespace

void remove_folder(const std::filesystem::path& folder) noexcept {
  std::error_code ignored;
  try {
    // The space of an open file is freed by whoever closes it.
    HeldFiles held = hold_large_files(folder);
    std::filesystem::remove_all(folder, ignored);
    if (held.empty()) return;
    std::thread([held = std::move(held), folder]() mutable {
      held.clear();
      // A network file system keeps an open file under another name, and with it the folder.
      ::rmdir(folder.c_str());
    }).detach();
  } catch (const std::exception&) {
    std::filesystem::remove_all(folder, ignored);
  }
}

}  // namespace tare
