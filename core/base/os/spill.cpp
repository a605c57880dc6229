#include "core/base/os/spill.h"

#include <algorithm>
#include <atomic>
#include <cerrno>

#include <fcntl.h>
#include <unistd.h>

#include "core/base/os/descriptor.h"
#include "core/base/os/scratch_folder.h"

namespace tare {
namespace {

std::atomic<uint64_t> spilled_to_memory = 0;
std::atomic<uint64_t> spilled_to_file = 0;

/// Its folder is removed as soon as it is open, so even a killed program leaves nothing.
int spill_file() {
  static const Descriptor* const file =
      new Descriptor(ScratchFolder().path() / "spill", O_RDWR | O_CREAT | O_EXCL, "create");
  return file->get();
}

bool has_spill_file() {
  try {
    spill_file();
    return true;
  } catch (const Error&) {
    return false;
  }
}

template <typename Byte, typename Transfer>
void transfer_all(Transfer transfer, uint64_t offset, std::span<Byte> bytes) {
  while (!bytes.empty()) {
    const ssize_t done =
        transfer(spill_file(), bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) fail_with_errno("use a temporary file in", temporary_folder());
    bytes = bytes.subspan(done);
    offset += done;
  }
}

}  // namespace

Spill::Spill(uint64_t size, uint64_t memory_bytes) : size_(size) {
  if (size == 0) return;
  if (spilled_to_memory + size <= memory_bytes || !has_spill_file()) {
    memory_.resize(size);
    spilled_to_memory += size;
  } else {
    file_offset_ = spilled_to_file.fetch_add(size);
  }
}

Spill::~Spill() {
  spilled_to_memory -= memory_.size();
  if (memory_.size() == size_) return;
  // Where the file system cannot do this, the space comes back when the program ends.
  ::fallocate(spill_file(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
              static_cast<off_t>(file_offset_), static_cast<off_t>(size_));
}

void Spill::write(uint64_t offset, std::span<const std::byte> bytes) {
  if (memory_.empty()) return transfer_all(::pwrite, file_offset_ + offset, bytes);
  std::copy_n(bytes.data(), bytes.size(), memory_.data() + offset);
}

void Spill::read(uint64_t offset, std::span<std::byte> out) const {
  if (memory_.empty()) return transfer_all(::pread, file_offset_ + offset, out);
  std::copy_n(memory_.data() + offset, out.size(), out.begin());
}

}  // namespace tare
