// Protobuf's variable-length integers.
#pragma once

#include <bit>
#include <cstdint>
#include <string>
#include <string_view>

namespace tare {

inline constexpr size_t longest_varint = 10;

inline size_t varint_size(uint64_t value) {
  return (std::bit_width(value | 1) + 6) / 7;
}

inline void append_varint(std::string& out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

/// Takes one from the front of `bytes`. False, and `bytes` as it was, if there is no whole one.
inline bool take_varint(std::string_view& bytes, uint64_t& value) {
  value = 0;
  for (size_t i = 0; i < bytes.size() && i < longest_varint; ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    value |= static_cast<uint64_t>(byte & 0x7F) << (7 * i);
    if (byte < 0x80) {
      bytes.remove_prefix(i + 1);
      return true;
    }
  }
  return false;
}

}  // namespace tare
