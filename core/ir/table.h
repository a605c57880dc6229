// A copy-on-write array, which is what makes snapshots cheap. It is stored in chunks; a copy shares
// them all, and the first change to a chunk copies only that chunk.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

namespace tare {

/// A chunk may be changed in place only by the table whose owner number it bears. Copying gives
/// both tables new numbers, so whichever is changed next copies what it touches. A table that
/// others can see is never changed, and may be copied from any thread.
template <typename T, uint32_t chunk_size>
class Table {
 public:
  Table() = default;
  Table(const Table& other) : chunks_(other.chunks_), size_(other.size_) {
    other.owner_ = next_owner();
  }
  Table& operator=(const Table&) = delete;

  uint32_t size() const { return size_; }
  const T& operator[](uint32_t index) const {
    return chunks_[index / chunk_size]->items[index % chunk_size];
  }

  T& edit(uint32_t index) {
    std::shared_ptr<Chunk>& chunk = chunks_[index / chunk_size];
    if (chunk->owner != owner_) {
      chunk = std::make_shared<Chunk>(*chunk);
      chunk->owner = owner_;
    }
    return chunk->items[index % chunk_size];
  }

  uint32_t add(T item) {
    if (size_ % chunk_size == 0) {
      chunks_.push_back(std::make_shared<Chunk>());
      chunks_.back()->owner = owner_;
    }
    edit(size_) = std::move(item);
    return size_++;
  }

  /// Differs after every copy.
  uint64_t owner() const { return owner_; }

 private:
  struct Chunk {
    std::array<T, chunk_size> items;
    uint64_t owner = 0;
  };

  static uint64_t next_owner() {
    static std::atomic<uint64_t> last = 0;
    return ++last;
  }

  std::vector<std::shared_ptr<Chunk>> chunks_;
  uint32_t size_ = 0;
  mutable std::atomic<uint64_t> owner_ = next_owner();
};

/// A Table of large records, each of which is shared until it is changed itself.
template <typename T>
class RecordTable {
 public:
  uint32_t size() const { return slots_.size(); }
  const T& operator[](uint32_t index) const { return *slots_[index].record; }

  T& edit(uint32_t index) {
    Slot& slot = slots_.edit(index);
    if (slot.owner != slots_.owner()) slot = {std::make_shared<T>(*slot.record), slots_.owner()};
    return *slot.record;
  }

  uint32_t add(T record) {
    return slots_.add({std::make_shared<T>(std::move(record)), slots_.owner()});
  }

 private:
  struct Slot {
    std::shared_ptr<T> record;
    uint64_t owner = 0;
  };

  Table<Slot, 256> slots_;
};

}  // namespace tare
