// The bytes of a tensor, wherever they are: in memory, in a file, or computed from others.
// Payloads are immutable and may be read from any thread, in any chunks.
#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/os/source_file.h"

namespace tare {

class Progress;

/// XXH3-128.
struct Digest {
  uint64_t high = 0;
  uint64_t low = 0;

  std::string hex() const;
  auto operator<=>(const Digest&) const = default;
};

struct FileSpan {
  SourceFilePtr file;
  uint64_t offset = 0;
  uint64_t length = 0;
};

/// What has been learned by reading a payload, kept so that nothing is read twice for one answer.
struct PayloadFacts {
  std::optional<uint64_t> sample;
  std::optional<Digest> digest;
  /// Payloads with the same non-zero number were compared and found equal.
  uint64_t twin_set = 0;
  std::shared_ptr<const struct Statistics> statistics;
  /// Other answers, each under the question that it answers; see remembered().
  std::vector<std::pair<std::string, std::shared_ptr<const void>>> answers;
};

class Payload {
 public:
  Payload(const Payload&) = delete;
  Payload& operator=(const Payload&) = delete;
  virtual ~Payload() = default;

  uint64_t size() const { return size_; }
  /// Unique within the process.
  uint64_t serial() const { return serial_; }
  /// Fills `out` from `offset` on; the range must lie within size().
  virtual void read(uint64_t offset, std::span<std::byte> out) const = 0;
  /// Where the bytes lie, if they are a range of a file.
  virtual const FileSpan* file_span() const { return nullptr; }
  /// The bytes, if they are in memory.
  virtual const std::string* in_memory() const { return nullptr; }

  /// False if the bytes are known to be missing.
  virtual bool readable() const { return true; }

  /// For payloads known to be small.
  std::string read_all() const;
  /// Visits the bytes in order, in chunks that end on element boundaries. Advances `progress`.
  void for_each_chunk(Progress& progress,
                      const std::function<void(std::span<const std::byte>)>& visit) const;

  PayloadFacts facts() const;
  void learn(const std::function<void(PayloadFacts&)>& update) const;

 protected:
  explicit Payload(uint64_t size);

 private:
  uint64_t size_;
  uint64_t serial_;
  mutable PayloadFacts facts_;
};

using PayloadPtr = std::shared_ptr<const Payload>;

/// How much is read at a time: small enough to stay in the cache, large enough to hide the call.
inline constexpr size_t chunk_bytes = size_t{256} << 10;

PayloadPtr memory_payload(std::string bytes);
PayloadPtr file_payload(FileSpan span);
/// Stands for bytes that cannot be had; reading it throws `reason`.
PayloadPtr absent_payload(uint64_t size, std::string reason);

}  // namespace tare
