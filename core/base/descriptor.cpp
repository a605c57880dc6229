#include "core/base/descriptor.h"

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
  ::close(number_);
}

void fail_with_errno(std::string_view action, const std::filesystem::path& path) {
  const std::string reason = std::generic_category().message(errno);
  fail("cannot {} {}: {}", action, path.string(), reason);
}

}  // namespace tare
