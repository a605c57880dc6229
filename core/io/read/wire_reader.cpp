#include "core/io/read/wire_reader.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/varint.h"

namespace tare {

using namespace wire;

WireReader::WireReader(PayloadPtr input) : input_(std::move(input)), end_(input_->size()) {
  if (const std::string* bytes = input_->in_memory()) window_ = *bytes;
}

void WireReader::fail_damaged(std::string_view what) const {
  fail("it is damaged or is not an ONNX model: {} at byte {}", what, format_count(position_));
}

void WireReader::fail_too_deep() {
  fail("its messages are nested more than {} deep", deepest_nesting);
}

void WireReader::require(uint64_t count) const {
  if (count <= end_ - position_) return;
  if (depth_ > 0) fail_damaged("a field runs past the end of its message");
  fail("it is truncated, as by an interrupted download or copy: it has {} and needs at least {}",
       counted(input_->size(), "byte"), format_count(position_ + std::min(count, ~position_)));
}

std::string_view WireReader::peek(uint64_t count) {
  if (position_ < window_start_ || position_ + count > window_start_ + window_.size()) {
    // Between large weights little of a window is used, so windows grow only while reads run on.
    constexpr uint64_t least_window = 4 << 10;
    const bool runs_on = position_ >= window_start_ && position_ <= window_start_ + window_.size();
    const uint64_t window =
        runs_on ? std::clamp<uint64_t>(2 * window_.size(), least_window, chunk_bytes)
                : least_window;
    buffer_.resize(std::min(std::max(count, window), input_->size() - position_));
    input_->read(position_, std::as_writable_bytes(std::span(buffer_)));
    window_ = buffer_;
    window_start_ = position_;
  }
  return {window_.data() + (position_ - window_start_), count};
}

std::string_view WireReader::take(uint64_t count) {
  require(count);
  const std::string_view bytes = peek(count);
  position_ += count;
  return bytes;
}

uint64_t WireReader::varint() {
  const uint64_t available = std::min<uint64_t>(longest_varint, end_ - position_);
  std::string_view bytes = peek(available);
  uint64_t value = 0;
  if (!take_varint(bytes, value)) {
    if (available < longest_varint) require(available + 1);
    fail_damaged("an integer has no end");
  }
  position_ += available - bytes.size();
  return value;
}

uint32_t WireReader::next() {
  if (position_ == end_) return 0;
  // Protobuf reads a tag of up to five bytes, and drops the bits past 32.
  constexpr uint64_t longest_tag = 5;
  const uint64_t start = position_;
  const auto tag = static_cast<uint32_t>(varint());
  if (tag < 8 || position_ - start > longest_tag) fail_damaged("a field has no valid number");
  return tag;
}

uint64_t WireReader::length() {
  const uint64_t count = varint();
  require(count);
  return count;
}

WireReader::Range WireReader::range() {
  const uint64_t count = length();
  position_ += count;
  return {position_ - count, position_};
}

PayloadPtr WireReader::payload() {
  const uint64_t count = length();
  const FileSpan* span = input_->file_span();
  if (count <= small_tensor_bytes || span == nullptr)
    return memory_payload(std::string(take(count)));
  position_ += count;
  return file_payload({span->file, span->offset + position_ - count, count});
}

void WireReader::integers(uint32_t tag, std::vector<int64_t>& values, bool& packed, size_t most) {
  if ((tag & 7) == varint_type) {
    values.push_back(integer());
    return;
  }
  packed = true;
  std::string_view bytes = view();
  for (uint64_t value = 0; take_varint(bytes, value);) {
    if (values.size() < most) values.push_back(static_cast<int64_t>(value));
  }
  if (!bytes.empty()) fail_damaged("a list of integers has no end");
}

void WireReader::skip(uint32_t tag) {
  switch (tag & 7) {
    case varint_type:
      varint();
      break;
    case fixed64_type:
      take(8);
      break;
    case bytes_type:
      range();
      break;
    case fixed32_type:
      take(4);
      break;
    case group_start_type:
      if (++depth_ > deepest_nesting) fail_too_deep();
      for (uint32_t inner = next(); inner != tag + 1; inner = next()) {
        if (inner == 0) fail_damaged("a group has no end");
        skip(inner);
      }
      --depth_;
      break;
    default:
      fail_damaged("a field has no valid type");
  }
}

void WireReader::keep(uint32_t tag, std::string& fields) {
  const uint64_t start = position_;
  skip(tag);
  const uint64_t count = std::exchange(position_, start) - start;
  append_varint(fields, tag);
  fields += take(count);
}

void WireReader::note(uint32_t tag, NoteFields fields, Extras& extras) {
  if (tag == bytes_tag(fields.doc)) {
    extras.doc = string();
  } else if (tag == bytes_tag(fields.metadata)) {
    extras.metadata.push_back(entry());
  } else {
    keep(tag, extras.other_fields);
  }
}

Entry WireReader::entry() {
  Entry result{.has_key = false, .has_value = false};
  fields([&](uint32_t tag) {
    if (tag == bytes_tag(EntryField::key)) {
      result.key = view();
      result.has_key = true;
    } else if (tag == bytes_tag(EntryField::value)) {
      result.value = view();
      result.has_value = true;
    } else {
      keep(tag, result.other_fields);
    }
  });
  return result;
}

Shared<Extras> share(Extras extras) {
  if (!extras.doc && extras.metadata.empty() && extras.other_fields.empty()) return {};
  return extras;
}

}  // namespace tare
