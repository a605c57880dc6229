#include "core/base/os/descriptor_cache.h"

#include <algorithm>
#include <cerrno>
#include <deque>
#include <map>
#include <mutex>
#include <unordered_set>

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/os/staging_folder.h"

namespace tare {
namespace {

namespace fs = std::filesystem;
using State = SourceFile::State;

FileStamp stamp_from(const struct stat& status) {
  return {status.st_dev, status.st_ino, static_cast<uint64_t>(status.st_size),
          status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

DescriptorPtr open_for_reading(const fs::path& path) {
  return std::make_shared<const Descriptor>(path, O_RDONLY | O_NONBLOCK, "open");
}

/// Pinned files may take this many descriptors, and cached ones as many again.
size_t descriptor_share() {
  rlimit limit{.rlim_cur = 1024};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  return std::max<size_t>(1, limit.rlim_cur / 4);
}

fs::path name_in(const StagingFolder& shelter, const FileStamp& stamp) {
  return shelter.path() / std::to_string(stamp.inode);
}

class DescriptorCache {
 public:
  static DescriptorCache& instance() {
    // Never destroyed, since static objects elsewhere may outlive it.
    static auto* cache = new DescriptorCache;
    return *cache;
  }

  void add(State& file) {
    const std::lock_guard lock(mutex_);
    files_.insert(&file);
    admit(file);
  }

  void remove(State& file) {
    const std::lock_guard lock(mutex_);
    files_.erase(&file);
    held_.erase(&file);
    std::erase(evictable_, &file);
  }

  DescriptorPtr acquire(State& file) {
    const std::lock_guard lock(mutex_);
    reopen(file);
    return file.descriptor;
  }

  void pin(const std::map<FileStamp, fs::path>& going, const fs::path& target) {
    const std::lock_guard lock(mutex_);
    const size_t share = descriptor_share();
    std::shared_ptr<const StagingFolder> shelter;
    for (State* file : files_) {
      const auto found = going.find(file->stamp);
      if (found == going.end() || file->pinned) continue;
      // One that is closed and no longer at its own path is already lost.
      if (!file->descriptor && FileStamp::at(file->path) != file->stamp) continue;
      const bool is_short = held_.size() >= share && !target.empty();
      if (is_short && !shelter) shelter = std::make_shared<const StagingFolder>(target);
      if (is_short && link_into(*shelter, found->second, file->stamp)) {
        file->shelter = shelter;
      } else {
        reopen(*file);
        std::erase(evictable_, file);
        held_.insert(file);
      }
      file->pinned = true;
    }
  }

  bool is_pinned(const State& file) {
    const std::lock_guard lock(mutex_);
    return file.pinned;
  }

 private:
  static bool link_into(const StagingFolder& shelter, const fs::path& path,
                        const FileStamp& stamp) {
    return ::linkat(AT_FDCWD, path.c_str(), AT_FDCWD, name_in(shelter, stamp).c_str(),
                    AT_SYMLINK_FOLLOW) == 0 ||
           errno == EEXIST;
  }

  void reopen(State& file) {
    if (file.descriptor) return;
    DescriptorPtr descriptor =
        open_for_reading(file.shelter ? name_in(*file.shelter, file.stamp) : file.path);
    file.require_unchanged(*descriptor);
    file.descriptor = std::move(descriptor);
    admit(file);
  }

  void admit(State& file) {
    const size_t capacity = std::min<size_t>(32, descriptor_share());
    for (; evictable_.size() >= capacity; evictable_.pop_front())
      evictable_.front()->descriptor.reset();
    evictable_.push_back(&file);
  }

  std::mutex mutex_;
  std::unordered_set<State*> files_;
  std::deque<State*> evictable_;
  /// Pinned by their descriptors.
  std::unordered_set<State*> held_;
};

}  // namespace

std::optional<FileStamp> FileStamp::at(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return stamp_from(status);
}

FileStamp FileStamp::of(const Descriptor& open, const fs::path& path) {
  struct stat status{};
  if (::fstat(open.get(), &status) != 0) fail_with_errno("read", path);
  return stamp_from(status);
}

void SourceFile::State::fail_changed() const {
  fail("{} has changed on disk since it was opened; open the model again", path.string());
}

void SourceFile::State::require_unchanged(const Descriptor& open) const {
  if (FileStamp::of(open, path) != stamp) fail_changed();
}

std::unique_ptr<SourceFile::State> open_source(const fs::path& path) {
  auto file = std::make_unique<State>();
  file->path = fs::absolute(path);
  file->descriptor = open_for_reading(path);
  file->stamp = FileStamp::of(*file->descriptor, path);
  DescriptorCache::instance().add(*file);
  return file;
}

void forget_source(SourceFile::State& file) {
  DescriptorCache::instance().remove(file);
}

DescriptorPtr descriptor_of(SourceFile::State& file) {
  return DescriptorCache::instance().acquire(file);
}

bool is_pinned(const SourceFile::State& file) {
  return DescriptorCache::instance().is_pinned(file);
}

void pin_files(std::span<const fs::path> paths, const fs::path& target) {
  std::map<FileStamp, fs::path> going;
  for (const fs::path& path : paths) {
    if (const auto stamp = FileStamp::at(path)) going.emplace(*stamp, path);
  }
  DescriptorCache::instance().pin(going, target);
}

}  // namespace tare
