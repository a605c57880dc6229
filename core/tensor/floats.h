// Floating-point tensors as blocks of float32, which is what the kernels take.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace tare {

/// A block of this many, and what is made of it, stay in the cache.
inline constexpr size_t block_floats = size_t{1} << 15;

/// Room for elements that are about to be overwritten, so it is not cleared.
template <typename T>
class Buffer {
 public:
  explicit Buffer(size_t size) : items_(std::make_unique_for_overwrite<T[]>(size)), size_(size) {}

  std::span<T> span() const { return {items_.get(), size_}; }

 private:
  std::unique_ptr<T[]> items_;
  size_t size_;
};

/// For bytes that are aligned for T.
template <typename T>
std::span<T> elements_of(std::span<std::byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

/// Whether float32 holds each value of this type, and the kernels convert it: float32, float16 and
/// bfloat16.
bool is_float_sized(ElementType type);

/// Fills `out` with the elements from `first` on, of any numeric tensor.
void read_floats(const Tensor& tensor, uint64_t first, std::span<float> out);

/// Encodes them as a float-sized type.
void store_floats(std::span<const float> values, ElementType type, std::span<std::byte> out);

/// Visits all elements on all cores, in no order, and advances `progress` by their bytes.
void for_each_float_block(const Tensor& tensor, Progress& progress,
                          const std::function<void(uint64_t first, std::span<float>)>& visit);

}  // namespace tare
