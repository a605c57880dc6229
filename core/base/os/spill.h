// Room for results that are too costly to compute twice and too many to hold in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace tare {

/// In memory while all of them together take little, and past that in one nameless temporary file,
/// if one can be made.
/// Threads may write to ranges that do not overlap.
class Spill {
 public:
  static constexpr uint64_t default_memory_bytes = uint64_t{32} << 20;

  explicit Spill(uint64_t size, uint64_t memory_bytes = default_memory_bytes);
  Spill(const Spill&) = delete;
  Spill& operator=(const Spill&) = delete;
  ~Spill();

  void write(uint64_t offset, std::span<const std::byte> bytes);
  /// Of what has been written.
  void read(uint64_t offset, std::span<std::byte> out) const;

 private:
  uint64_t size_;
  std::vector<std::byte> memory_;
  uint64_t file_offset_ = 0;
};

}  // namespace tare
