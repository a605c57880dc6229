// Keeps a bounded number of source files open, and those that a save replaces readable.
#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>

#include "core/base/os/descriptor.h"
#include "core/base/os/source_file.h"

namespace tare {

class StagingFolder;
using DescriptorPtr = std::shared_ptr<const Descriptor>;

/// Tells one version of a file from another.
struct FileStamp {
  uint64_t device = 0;
  uint64_t inode = 0;
  uint64_t size = 0;
  int64_t seconds = 0;
  int64_t nanoseconds = 0;

  /// Follows links. Empty if nothing is there.
  static std::optional<FileStamp> at(const std::filesystem::path& path);
  static FileStamp of(const Descriptor& open, const std::filesystem::path& path);

  bool same_file(const FileStamp& other) const {
    return device == other.device && inode == other.inode;
  }
  auto operator<=>(const FileStamp&) const = default;
};

struct SourceFile::State {
  std::filesystem::path path;
  FileStamp stamp;
  std::atomic<uint64_t> bytes_read = 0;

  // These belong to the cache.
  DescriptorPtr descriptor;
  bool pinned = false;
  /// Holds a second name of a file that is pinned without a descriptor.
  std::shared_ptr<const StagingFolder> shelter;

  [[noreturn]] void fail_changed() const;
  void require_unchanged(const Descriptor& open) const;
};

/// Opens the file at `path` and has the cache look after it until forget_source().
std::unique_ptr<SourceFile::State> open_source(const std::filesystem::path& path);
void forget_source(SourceFile::State& file);
/// Opens the file again if the cache has closed it.
DescriptorPtr descriptor_of(SourceFile::State& file);
bool is_pinned(const SourceFile::State& file);

/// Keeps the files now at `paths` readable through their SourceFiles after they have been replaced.
/// When descriptors run short, hard links in a staging folder of `target` do that.
void pin_files(std::span<const std::filesystem::path> paths, const std::filesystem::path& target);

}  // namespace tare
