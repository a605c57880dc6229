// A file that a model was read from and that its weights stay in.
//
// Reads use pread, so a file that shrinks gives an error and not a signal. Descriptors come from
// a small process-wide cache, and every read notices a file that changed since it was opened.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>

namespace tare {

class SourceFile {
 public:
  /// Refuses anything but a regular file, without blocking on a pipe or a device.
  static std::shared_ptr<const SourceFile> open(const std::filesystem::path& path);
  /// Keeps the file now at `path` readable through its SourceFiles after it has been replaced.
  static void pin(const std::filesystem::path& path);

  SourceFile(const SourceFile&) = delete;
  SourceFile& operator=(const SourceFile&) = delete;
  ~SourceFile();

  const std::filesystem::path& path() const;
  uint64_t size() const;
  /// Fills `out`, or throws an error that names the file.
  void read(uint64_t offset, std::span<std::byte> out) const;
  /// Has the kernel copy a range into an open file. False if it did not copy all of it.
  bool copy_to(int descriptor, uint64_t to, uint64_t offset, uint64_t length) const;
  /// Whether `path` leads to this very file now.
  bool is_at(const std::filesystem::path& path) const;
  /// Whether the path now holds something else than what was opened, other than by a save.
  bool changed_on_disk() const;
  /// How many bytes have been read or copied so far.
  uint64_t bytes_read() const;

  struct State;

 private:
  explicit SourceFile(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

using SourceFilePtr = std::shared_ptr<const SourceFile>;

}  // namespace tare
