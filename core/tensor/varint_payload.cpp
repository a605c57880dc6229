#include "core/tensor/varint_payload.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/base/varint.h"

namespace tare {
namespace {

constexpr uint64_t varints_per_block = 4096;

class VarintPayload final : public Payload {
 public:
  VarintPayload(PayloadPtr encoded, std::vector<uint64_t> block_starts, uint64_t count,
                size_t width, bool boolean)
      : Payload(count * width),
        encoded_(std::move(encoded)),
        block_starts_(std::move(block_starts)),
        width_(width),
        boolean_(boolean) {}

  void read(uint64_t offset, std::span<std::byte> out) const override {
    const uint64_t block_bytes = varints_per_block * width_;
    while (!out.empty()) {
      const std::string block = decode_block(offset / block_bytes);
      const size_t start = offset % block_bytes;
      const size_t length = std::min(out.size(), block.size() - start);
      std::memcpy(out.data(), block.data() + start, length);
      out = out.subspan(length);
      offset += length;
    }
  }

 private:
  std::string decode_block(size_t block) const {
    std::string encoded(block_starts_[block + 1] - block_starts_[block], '\0');
    encoded_->read(block_starts_[block], std::as_writable_bytes(std::span(encoded)));
    std::string decoded;
    std::string_view rest = encoded;
    for (uint64_t value = 0; take_varint(rest, value);) {
      if (boolean_) value = static_cast<uint32_t>(value) != 0 ? 1 : 0;
      decoded.append(reinterpret_cast<const char*>(&value), width_);
    }
    return decoded;
  }

  PayloadPtr encoded_;
  /// Where each block begins in `encoded_`, and where the last one ends.
  std::vector<uint64_t> block_starts_;
  size_t width_;
  bool boolean_;
};

}  // namespace

PayloadPtr varint_payload(const PayloadPtr& encoded, size_t width, bool boolean,
                          Progress& progress) {
  std::vector<uint64_t> block_starts{0};
  uint64_t position = 0;
  uint64_t count = 0;
  size_t unfinished = 0;
  bool overlong = false;
  encoded->for_each_chunk(progress, [&](std::span<const std::byte> chunk) {
    for (const std::byte byte : chunk) {
      ++position;
      if (static_cast<uint8_t>(byte) >= 0x80) {
        overlong |= ++unfinished >= longest_varint;
        continue;
      }
      unfinished = 0;
      if (++count % varints_per_block == 0) block_starts.push_back(position);
    }
  });
  if (overlong || unfinished > 0) return nullptr;
  block_starts.push_back(position);
  PayloadPtr decoded =
      std::make_shared<VarintPayload>(encoded, std::move(block_starts), count, width, boolean);
  return count <= 128 ? memory_payload(decoded->read_all()) : decoded;
}

}  // namespace tare
