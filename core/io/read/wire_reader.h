// Reads protobuf's wire format field by field. Unlike protobuf's own parser it has 64-bit offsets,
// holds only a small window of the file in memory, and can step over a weight without reading it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/error.h"
#include "core/io/wire_format.h"
#include "core/tensor/tensor.h"

namespace tare {

class WireReader {
 public:
  /// Where the content of a length-delimited field lies.
  struct Range {
    uint64_t begin = 0;
    uint64_t end = 0;
  };

  explicit WireReader(PayloadPtr input);

  uint64_t position() const { return position_; }
  void seek(uint64_t position) { position_ = position; }

  /// The next field's tag, or 0 at the end of the current message.
  uint32_t next();
  uint64_t varint();
  int64_t integer() { return static_cast<int64_t>(varint()); }
  /// Valid until the next call.
  std::string_view take(uint64_t count);
  /// A length-delimited field's content, valid until the next call.
  std::string_view view() { return take(length()); }
  std::string string() { return std::string(view()); }
  /// A length-delimited field's content, which stays in its file unless it is small.
  PayloadPtr payload();
  /// Steps over a length-delimited field.
  Range range();
  /// Reads one or, if packed, many elements of a repeated integer field. Those that would make
  /// a packed list longer than `most` are dropped.
  void integers(uint32_t tag, std::vector<int64_t>& values, bool& packed, size_t most = SIZE_MAX);

  void skip(uint32_t tag);
  /// Steps over a field and appends it, tag and all, to `fields`.
  void keep(uint32_t tag, std::string& fields);
  /// Reads a doc string or a metadata entry, or else keeps the field.
  void note(uint32_t tag, wire::NoteFields fields, Extras& extras);
  Entry entry();

  /// Calls `field` with each tag of the message in `part`; it must consume that field.
  template <typename Visit>
  void fields(Range part, Visit field) {
    const uint64_t resume = position_;
    const uint64_t outer_end = std::exchange(end_, part.end);
    if (++depth_ > deepest_nesting) fail_too_deep();
    position_ = part.begin;
    while (const uint32_t tag = next()) field(tag);
    --depth_;
    position_ = resume;
    end_ = outer_end;
  }
  /// The same for the message that comes next.
  template <typename Visit>
  void fields(Visit field) {
    fields(range(), field);
  }

  [[noreturn]] void fail_damaged(std::string_view what) const;

 private:
  /// Twice protobuf's own limit, so that nothing a runtime can load is refused.
  static constexpr int deepest_nesting = 200;

  uint64_t length();
  std::string_view peek(uint64_t count);
  void require(uint64_t count) const;
  [[noreturn]] static void fail_too_deep();

  PayloadPtr input_;
  std::string buffer_;
  std::string_view window_;
  uint64_t window_start_ = 0;
  uint64_t position_ = 0;
  uint64_t end_;
  int depth_ = 0;
};

/// Null if they are empty, which saves an allocation.
Shared<Extras> share(Extras extras);

}  // namespace tare
