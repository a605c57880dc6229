#include "core/base/os/source_file.h"

#include <cerrno>

#include <sys/stat.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/os/descriptor_cache.h"

namespace tare {

namespace fs = std::filesystem;

SourceFilePtr SourceFile::open(const fs::path& path) {
  // Asked before opening, because opening a device can have effects of its own.
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) fail_with_errno("open", path);
  if (S_ISDIR(status.st_mode)) throw Error(path.string() + " is a folder, not a file", EISDIR);
  if (!S_ISREG(status.st_mode)) fail("{} is a pipe or a device, not a file", path.string());
  return SourceFilePtr(new SourceFile(open_source(path)));
}

void SourceFile::pin(const fs::path& path) {
  pin_files({&path, 1}, {});
}

SourceFile::SourceFile(std::unique_ptr<State> state) : state_(std::move(state)) {}

SourceFile::~SourceFile() {
  forget_source(*state_);
}

const fs::path& SourceFile::path() const {
  return state_->path;
}

uint64_t SourceFile::size() const {
  return state_->stamp.size;
}

void SourceFile::read(uint64_t offset, std::span<std::byte> out) const {
  const DescriptorPtr descriptor = descriptor_of(*state_);
  state_->bytes_read += out.size();
  while (!out.empty()) {
    const ssize_t got =
        ::pread(descriptor->get(), out.data(), out.size(), static_cast<off_t>(offset));
    if (got < 0 && errno == EINTR) continue;
    if (got < 0) fail_with_errno("read", path());
    if (got == 0) state_->fail_changed();
    out = out.subspan(got);
    offset += got;
  }
  state_->require_unchanged(*descriptor);
}

bool SourceFile::copy_to(int descriptor, uint64_t to, uint64_t offset, uint64_t length) const {
  const DescriptorPtr source = descriptor_of(*state_);
  auto from_position = static_cast<off_t>(offset);
  auto to_position = static_cast<off_t>(to);
  for (uint64_t left = length; left > 0;) {
    const ssize_t copied =
        ::copy_file_range(source->get(), &from_position, descriptor, &to_position, left, 0);
    if (copied <= 0) return false;
    left -= copied;
  }
  state_->bytes_read += length;
  state_->require_unchanged(*source);
  return true;
}

bool SourceFile::is_at(const fs::path& path) const {
  const auto stamp = FileStamp::at(path);
  return stamp && stamp->same_file(state_->stamp);
}

bool SourceFile::changed_on_disk() const {
  return !is_pinned(*state_) && FileStamp::at(path()) != state_->stamp;
}

uint64_t SourceFile::bytes_read() const {
  return state_->bytes_read;
}

}  // namespace tare
