#include "core/base/os/output_file.h"

#include <cerrno>

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

namespace tare {
namespace {

/// Other file systems may share extents or copy on the server. On ext4 the kernel only splices,
/// which takes half as long again as large reads and writes.
bool gains_from_kernel_copy(const Descriptor& file) {
  struct statfs system{};
  return ::fstatfs(file.get(), &system) != 0 || system.f_type != EXT4_SUPER_MAGIC;
}

}  // namespace

OutputFile::OutputFile(const std::filesystem::path& path, uint64_t size,
                       std::filesystem::path shown)
    : descriptor_(path, O_WRONLY | O_CREAT | O_EXCL, "create", shown),
      shown_(std::move(shown)),
      kernel_copies_(gains_from_kernel_copy(descriptor_)) {
  const auto length = static_cast<off_t>(size);
  // Reserving the space finds a full disk before any work is done. Not every file system can.
  if (size == 0 || ::fallocate(descriptor_.get(), 0, 0, length) == 0) return;
  if (errno == ENOSPC || errno == EDQUOT || ::ftruncate(descriptor_.get(), length) != 0) {
    fail_with_errno("write", shown_);
  }
}

void OutputFile::write(uint64_t offset, std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t written =
        ::pwrite(descriptor_.get(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written < 0 && errno == EINTR) continue;
    if (written <= 0) fail_with_errno("write", shown_);
    bytes = bytes.subspan(written);
    offset += written;
  }
}

bool OutputFile::copy(uint64_t offset, const SourceFile& source, uint64_t from,
                      uint64_t length) const {
  return kernel_copies_ && source.copy_to(descriptor_.get(), offset, from, length);
}

void OutputFile::start_write_back(uint64_t offset, uint64_t length) const {
  // Only a hint: sync() reports any failure.
  ::sync_file_range(descriptor_.get(), static_cast<off_t>(offset), static_cast<off_t>(length),
                    SYNC_FILE_RANGE_WRITE);
}

void OutputFile::await_write_back(uint64_t offset, uint64_t length) const {
  // The kernel reports a failed write once, so sync() would not repeat it. Other errors only mean
  // that this file system does not take the call.
  if (::sync_file_range(descriptor_.get(), static_cast<off_t>(offset), static_cast<off_t>(length),
                        SYNC_FILE_RANGE_WAIT_BEFORE) != 0 &&
      errno != ENOSYS && errno != EINVAL && errno != EOPNOTSUPP && errno != EPERM) {
    fail_with_errno("write", shown_);
  }
}

void OutputFile::drop_from_cache(uint64_t offset, uint64_t length) const {
  ::posix_fadvise(descriptor_.get(), static_cast<off_t>(offset), static_cast<off_t>(length),
                  POSIX_FADV_DONTNEED);
}

void OutputFile::sync() const {
  if (::fsync(descriptor_.get()) != 0) fail_with_errno("write", shown_);
}

void sync_file(const std::filesystem::path& path, const std::filesystem::path& shown) {
  if (::fsync(Descriptor(path, O_RDONLY, "write", shown).get()) != 0)
    fail_with_errno("write", shown);
}

}  // namespace tare
