// Writes protobuf's wire format in two runs of the same calls: one that measures, since a message
// starts with its length, and one that emits. Large payloads are never read, only placed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/varint.h"
#include "core/io/wire_format.h"
#include "core/io/write/write_plan.h"

namespace tare {

class WireWriter {
 public:
  /// Told of all bytes as they are measured.
  using Meter = std::function<void(uint64_t bytes)>;

  explicit WireWriter(Meter meter = {}) : meter_(std::move(meter)) {}

  /// The bytes so far.
  uint64_t size() const { return size_; }
  /// Ends the measuring run; the same calls must follow again.
  void start_emitting();
  std::vector<Piece> take_pieces();

  void integer(uint32_t field, int64_t value) {
    varint(wire::varint_tag(field));
    varint(value);
  }
  void string(uint32_t field, std::string_view text) {
    header(field, text.size());
    raw(text);
  }
  void integer_if(uint32_t field, const std::optional<int64_t>& value) {
    if (value) integer(field, *value);
  }
  void string_if(uint32_t field, const std::optional<std::string>& text) {
    if (text) string(field, *text);
  }
  /// Packs only if that is allowed and smaller.
  void integers(uint32_t field, const std::vector<int64_t>& values, bool may_pack);
  void reals(uint32_t field, const std::vector<float>& values, bool may_pack);
  void entry(uint32_t field, const Entry& value);

  /// The start of a length-delimited field.
  void header(uint32_t field, uint64_t length) {
    varint(wire::bytes_tag(field));
    varint(length);
  }
  void raw(std::string_view bytes) {
    count(bytes.size());
    if (emitting_) literal_ += bytes;
  }
  void raw(const PayloadPtr& payload);

  template <typename Body>
  void message(uint32_t field, Body body) {
    if (emitting_) {
      header(field, lengths_[next_length_++]);
      body();
      return;
    }
    const size_t slot = lengths_.size();
    lengths_.push_back(0);
    const uint64_t start = size_;
    body();
    lengths_[slot] = size_ - start;
    header(field, lengths_[slot]);
  }

 private:
  void varint(uint64_t value) {
    count(varint_size(value));
    if (emitting_) append_varint(literal_, value);
  }
  void count(uint64_t bytes) {
    size_ += bytes;
    if (meter_ && bytes > 0) meter_(bytes);
  }
  void end_literal();

  Meter meter_;
  bool emitting_ = false;
  uint64_t size_ = 0;
  /// Of each message, in the order in which they begin.
  std::vector<uint64_t> lengths_;
  size_t next_length_ = 0;
  std::string literal_;
  std::vector<Piece> pieces_;
};

/// The pieces of a file as one string, for output that is known to be small.
std::string join(const std::vector<Piece>& pieces);

}  // namespace tare
