#include "core/tensor/payload.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <mutex>

#include "core/base/error.h"
#include "core/base/progress.h"

namespace tare {
namespace {

/// Payloads are too many, and their facts too rarely contended, for a mutex each.
std::mutex& facts_mutex(uint64_t serial) {
  static std::array<std::mutex, 16> mutexes;
  return mutexes[serial % mutexes.size()];
}

class MemoryPayload final : public Payload {
 public:
  explicit MemoryPayload(std::string bytes) : Payload(bytes.size()), bytes_(std::move(bytes)) {}

  void read(uint64_t offset, std::span<std::byte> out) const override {
    if (!out.empty()) std::memcpy(out.data(), bytes_.data() + offset, out.size());
  }
  const std::string* in_memory() const override { return &bytes_; }

 private:
  std::string bytes_;
};

class FilePayload final : public Payload {
 public:
  explicit FilePayload(FileSpan span) : Payload(span.length), span_(std::move(span)) {}

  void read(uint64_t offset, std::span<std::byte> out) const override {
    span_.file->read(span_.offset + offset, out);
  }
  const FileSpan* file_span() const override { return &span_; }

 private:
  FileSpan span_;
};

class AbsentPayload final : public Payload {
 public:
  AbsentPayload(uint64_t size, std::string reason) : Payload(size), reason_(std::move(reason)) {}

  void read(uint64_t /*offset*/, std::span<std::byte> /*out*/) const override {
    throw Error(reason_);
  }
  bool readable() const override { return false; }

 private:
  std::string reason_;
};

}  // namespace

std::string Digest::hex() const {
  return fmt::format("{:016x}{:016x}", high, low);
}

Payload::Payload(uint64_t size) : size_(size) {
  static std::atomic<uint64_t> last_serial = 0;
  serial_ = ++last_serial;
}

std::string Payload::read_all() const {
  if (!readable()) read(0, {});  // Throws before a size that nothing backs is allocated.
  std::string bytes(size_, '\0');
  read(0, std::as_writable_bytes(std::span(bytes)));
  return bytes;
}

void Payload::for_each_chunk(Progress& progress,
                             const std::function<void(std::span<const std::byte>)>& visit) const {
  const size_t most = std::min<uint64_t>(size_, chunk_bytes);
  const auto buffer = std::make_unique_for_overwrite<std::byte[]>(most);
  for (uint64_t offset = 0; offset < size_; offset += most) {
    const std::span chunk(buffer.get(), std::min<uint64_t>(most, size_ - offset));
    read(offset, chunk);
    visit(chunk);
    progress.advance(chunk.size());
  }
}

PayloadFacts Payload::facts() const {
  const std::lock_guard lock(facts_mutex(serial_));
  return facts_;
}

void Payload::learn(const std::function<void(PayloadFacts&)>& update) const {
  const std::lock_guard lock(facts_mutex(serial_));
  update(facts_);
}

PayloadPtr memory_payload(std::string bytes) {
  return std::make_shared<MemoryPayload>(std::move(bytes));
}

PayloadPtr file_payload(FileSpan span) {
  return std::make_shared<FilePayload>(std::move(span));
}

PayloadPtr absent_payload(uint64_t size, std::string reason) {
  return std::make_shared<AbsentPayload>(size, std::move(reason));
}

}  // namespace tare
