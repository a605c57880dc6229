#include "core/analysis/size/patterns.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/tensor/numbers.h"

namespace tare {
namespace {

class PatternFinder {
 public:
  PatternFinder(const Tensor& tensor, Progress& progress)
      : tensor_(tensor),
        progress_(progress),
        width_(bit_width(tensor.type) / 8),
        count_(tensor.count()) {}

  std::optional<Pattern> uniform() const {
    const uint64_t value = bits_at(0);
    if (!holds([&](uint64_t) { return value; })) return std::nullopt;
    return Pattern{Pattern::Kind::uniform, bytes_of(value)};
  }

  std::optional<Pattern> range() const {
    const ElementType type = tensor_.type;
    if (type != ElementType::int64 && type != ElementType::int32 && type != ElementType::float32)
      return std::nullopt;
    std::array<double, 2> first{};
    read_numbers(tensor_, 0, first);
    // Within this limit every sum is exact, however a runtime forms it.
    const double limit = type == ElementType::float32 ? 1 << 23 : 1 << 30;
    const double step = first[1] - first[0];
    const bool fits = std::abs(first[0]) + std::abs(step) * static_cast<double>(count_) < limit;
    if (!fits || step == 0 || step != std::trunc(step) || first[0] != std::trunc(first[0]))
      return std::nullopt;
    const Pattern found{
        .kind = Pattern::Kind::range, .start = std::llround(first[0]), .step = std::llround(step)};
    const bool matches = holds([&](uint64_t index) -> uint64_t {
      const int64_t value = found.start + found.step * static_cast<int64_t>(index);
      if (type == ElementType::float32) return std::bit_cast<uint32_t>(static_cast<float>(value));
      return type == ElementType::int32 ? static_cast<uint32_t>(value) : value;
    });
    return matches ? std::optional(found) : std::nullopt;
  }

  std::optional<Pattern> triangle() const {
    if (tensor_.dims.size() < 2) return std::nullopt;
    const int64_t rows = tensor_.dims.end()[-2];
    const int64_t columns = tensor_.dims.back();
    // The first element of a diagonal, which lies in the first row or the first column.
    const auto on_diagonal = [&](int64_t diagonal) {
      return bits_at(diagonal >= 0 ? diagonal : -diagonal * columns);
    };
    int64_t low = 1 - rows;
    int64_t high = columns - 1;
    const uint64_t below = on_diagonal(low);
    const uint64_t above = on_diagonal(high);
    if ((below == 0) == (above == 0)) return std::nullopt;
    while (high - low > 1) {
      const int64_t middle = low + (high - low) / 2;
      (on_diagonal(middle) == below ? low : high) = middle;
    }
    const bool matches = holds([&](uint64_t index) {
      const auto place = static_cast<int64_t>(index);
      return place % columns - place / columns % rows >= high ? above : below;
    });
    if (!matches) return std::nullopt;
    return Pattern{.kind = Pattern::Kind::triangle,
                   .value = bytes_of(above | below),
                   .upper = above != 0,
                   .diagonal = above != 0 ? high : low};
  }

 private:
  uint64_t bits_at(uint64_t index) const {
    uint64_t bits = 0;
    tensor_.data->read(index * width_, std::as_writable_bytes(std::span(&bits, 1)).first(width_));
    return bits;
  }

  std::string bytes_of(uint64_t bits) const {
    return {reinterpret_cast<const char*>(&bits), width_};
  }

  template <typename Expected>
  bool holds(Expected expected) const {
    constexpr uint64_t probes = 8;
    for (uint64_t probe = probes; probe > 0; --probe) {
      const uint64_t index = (count_ - 1) * probe / probes;
      if (bits_at(index) != expected(index)) return false;
    }
    std::vector<std::byte> chunk;
    for (uint64_t index = 0; index < count_;) {
      progress_.check();
      chunk.resize(std::min<uint64_t>(chunk_bytes, (count_ - index) * width_));
      tensor_.data->read(index * width_, chunk);
      for (size_t offset = 0; offset < chunk.size(); offset += width_) {
        const uint64_t bits = expected(index++);
        if (std::memcmp(&chunk[offset], &bits, width_) != 0) return false;
      }
    }
    return true;
  }

  const Tensor& tensor_;
  Progress& progress_;
  size_t width_;
  uint64_t count_;
};

}  // namespace

std::optional<Pattern> find_pattern(const Tensor& tensor, Progress& progress) {
  const int bits = bit_width(tensor.type);
  if (tensor.opaque || bits < 8 || bits > 64 || tensor.count() < 2) return std::nullopt;
  const PatternFinder finder(tensor, progress);
  if (auto found = finder.uniform()) return found;
  if (auto found = finder.range()) return found;
  return finder.triangle();
}

}  // namespace tare
