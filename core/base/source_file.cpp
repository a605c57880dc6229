#include "core/base/source_file.h"

#include <atomic>
#include <cerrno>
#include <deque>
#include <mutex>
#include <optional>
#include <unordered_set>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/descriptor.h"
#include "core/base/error.h"

namespace tare {
namespace {

namespace fs = std::filesystem;
using DescriptorPtr = std::shared_ptr<const Descriptor>;

/// Tells one version of a file from another.
struct Stamp {
  dev_t device = 0;
  ino_t inode = 0;
  off_t size = 0;
  time_t seconds = 0;
  long nanoseconds = 0;

  explicit Stamp(const struct stat& status)
      : device(status.st_dev),
        inode(status.st_ino),
        size(status.st_size),
        seconds(status.st_mtim.tv_sec),
        nanoseconds(status.st_mtim.tv_nsec) {}
  bool same_file(const Stamp& other) const {
    return device == other.device && inode == other.inode;
  }
  bool operator==(const Stamp&) const = default;
};

std::optional<Stamp> stamp_at(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return Stamp(status);
}

struct stat status_of(const Descriptor& descriptor, const fs::path& path) {
  struct stat status{};
  if (::fstat(descriptor.get(), &status) != 0) fail_with_errno("read", path);
  return status;
}

DescriptorPtr open_for_reading(const fs::path& path) {
  return std::make_shared<const Descriptor>(path, O_RDONLY | O_NONBLOCK, "open");
}

}  // namespace

struct SourceFile::State {
  fs::path path;
  Stamp stamp;
  DescriptorPtr descriptor;
  bool pinned = false;
  std::atomic<uint64_t> bytes_read = 0;

  [[noreturn]] void fail_changed() const {
    fail("{} has changed on disk since it was opened; open the model again", path.string());
  }
  void require_unchanged(const Descriptor& open) const {
    if (Stamp(status_of(open, path)) != stamp) fail_changed();
  }
};

namespace {

/// Knows every SourceFile, and keeps a bounded number of them open.
class DescriptorCache {
 public:
  using State = SourceFile::State;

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
    std::erase(evictable_, &file);
  }

  DescriptorPtr acquire(State& file) {
    const std::lock_guard lock(mutex_);
    reopen(file);
    return file.descriptor;
  }

  void pin(const Stamp& stamp) {
    const std::lock_guard lock(mutex_);
    for (State* file : files_) {
      if (file->stamp != stamp) continue;
      // One that is closed and no longer at its own path is already lost.
      if (!file->descriptor && stamp_at(file->path) != stamp) continue;
      reopen(*file);
      std::erase(evictable_, file);
      file->pinned = true;
    }
  }

  bool is_pinned(const State& file) {
    const std::lock_guard lock(mutex_);
    return file.pinned;
  }

 private:
  static constexpr size_t capacity = 32;

  void reopen(State& file) {
    if (file.descriptor) return;
    DescriptorPtr descriptor = open_for_reading(file.path);
    file.require_unchanged(*descriptor);
    file.descriptor = std::move(descriptor);
    admit(file);
  }

  void admit(State& file) {
    evictable_.push_back(&file);
    if (evictable_.size() <= capacity) return;
    evictable_.front()->descriptor.reset();
    evictable_.pop_front();
  }

  std::mutex mutex_;
  std::unordered_set<State*> files_;
  std::deque<State*> evictable_;
};

}  // namespace

SourceFilePtr SourceFile::open(const fs::path& path) {
  // Asked before opening, because opening a device can have effects of its own.
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) fail_with_errno("open", path);
  if (S_ISDIR(status.st_mode)) fail("{} is a folder, not a file", path.string());
  if (!S_ISREG(status.st_mode)) fail("{} is a pipe or a device, not a file", path.string());

  DescriptorPtr descriptor = open_for_reading(path);
  const Stamp stamp(status_of(*descriptor, path));
  return SourceFilePtr(
      new SourceFile(std::make_unique<State>(fs::absolute(path), stamp, std::move(descriptor))));
}

void SourceFile::pin(const fs::path& path) {
  if (const auto stamp = stamp_at(path)) DescriptorCache::instance().pin(*stamp);
}

SourceFile::SourceFile(std::unique_ptr<State> state) : state_(std::move(state)) {
  DescriptorCache::instance().add(*state_);
}

SourceFile::~SourceFile() {
  DescriptorCache::instance().remove(*state_);
}

const fs::path& SourceFile::path() const {
  return state_->path;
}

uint64_t SourceFile::size() const {
  return state_->stamp.size;
}

void SourceFile::read(uint64_t offset, std::span<std::byte> out) const {
  const DescriptorPtr descriptor = DescriptorCache::instance().acquire(*state_);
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
  const DescriptorPtr source = DescriptorCache::instance().acquire(*state_);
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
  const auto stamp = stamp_at(path);
  return stamp && stamp->same_file(state_->stamp);
}

bool SourceFile::changed_on_disk() const {
  return !DescriptorCache::instance().is_pinned(*state_) && stamp_at(path()) != state_->stamp;
}

uint64_t SourceFile::bytes_read() const {
  return state_->bytes_read;
}

}  // namespace tare
