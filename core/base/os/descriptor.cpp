#include "core/base/os/descriptor.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "core/base/error.h"

namespace tare {

Descriptor::Descriptor(const std::filesystem::path& path, int flags, std::string_view action)
    : Descriptor(path, flags, action, path) {}

Descriptor::Descriptor(const std::filesystem::path& path, int flags, std::string_view action,
                       const std::filesystem::path& shown)
    : number_(::open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY, 0666)) {
  if (number_ < 0) fail_with_errno(action, shown);
}

Descriptor::~Descriptor() {
  if (number_ >= 0) ::close(number_);
}

void fail_with_errno(std::string_view action, const std::filesystem::path& path) {
  constexpr std::array shortages{ENOSPC, EDQUOT, EFBIG, ENOMEM, EMFILE, ENFILE, EAGAIN};
  const int number = errno;
  const std::string message = fmt::format("cannot {} {}: {}", action, path.string(),
                                          std::generic_category().message(number));
  if (std::ranges::count(shortages, number) > 0) throw OutOfResources(message, number);
  throw Error(message, number);
}

}  // namespace tare
