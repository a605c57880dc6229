// A new file of known size that several threads fill, each at its own offsets.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>

#include "core/base/os/descriptor.h"
#include "core/base/os/source_file.h"

namespace tare {

class OutputFile {
 public:
  /// Errors speak of `shown`, the name that the file is meant to get.
  OutputFile(const std::filesystem::path& path, uint64_t size, std::filesystem::path shown);

  void write(uint64_t offset, std::span<const std::byte> bytes) const;
  /// False if the kernel would not copy between these files, or would be slower at it.
  bool copy(uint64_t offset, const SourceFile& source, uint64_t from, uint64_t length) const;
  /// Starts sending a range to the disk, so that sync() has little left to wait for.
  void start_write_back(uint64_t offset, uint64_t length) const;
  /// Waits until what has been sent of a range has arrived.
  void await_write_back(uint64_t offset, uint64_t length) const;
  /// Frees the memory that caches a range which is on the disk.
  void drop_from_cache(uint64_t offset, uint64_t length) const;
  void sync() const;

 private:
  Descriptor descriptor_;
  std::filesystem::path shown_;
  bool kernel_copies_;
};

/// Waits until a file that a library has written is on the disk. Errors speak of `shown`.
void sync_file(const std::filesystem::path& path, const std::filesystem::path& shown);

}  // namespace tare
