#include "core/io/write/wire_writer.h"

namespace tare {

void WireWriter::start_emitting() {
  emitting_ = true;
  size_ = 0;
}

void WireWriter::end_literal() {
  if (literal_.empty()) return;
  const uint64_t offset = size_ - literal_.size();
  pieces_.push_back({offset, memory_payload(std::exchange(literal_, {}))});
}

std::vector<Piece> WireWriter::take_pieces() {
  end_literal();
  return std::move(pieces_);
}

void WireWriter::integers(uint32_t field, const std::vector<int64_t>& values, bool may_pack) {
  if (!may_pack || values.size() < 2) {
    for (const int64_t value : values) integer(field, value);
    return;
  }
  message(field, [&] {
    for (const int64_t value : values) varint(value);
  });
}

void WireWriter::reals(uint32_t field, const std::vector<float>& values, bool may_pack) {
  const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                               values.size() * sizeof(float));
  if (may_pack && values.size() >= 2) {
    string(field, bytes);
    return;
  }
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof(float)) {
    varint(wire::fixed32_tag(field));
    raw(bytes.substr(offset, sizeof(float)));
  }
}

void WireWriter::entry(uint32_t field, const Entry& value) {
  message(field, [&] {
    if (value.has_key) string(wire::EntryField::key, value.key);
    if (value.has_value) string(wire::EntryField::value, value.value);
    raw(value.other_fields);
  });
}

void WireWriter::raw(const PayloadPtr& payload) {
  if (payload->in_memory() && payload->size() <= small_tensor_bytes) {
    raw(*payload->in_memory());
    return;
  }
  if (emitting_) {
    end_literal();
    pieces_.push_back({size_, payload});
  }
  count(payload->size());
}

std::string join(const std::vector<Piece>& pieces) {
  std::string bytes;
  for (const Piece& piece : pieces) {
    bytes.resize(piece.offset);
    bytes += piece.bytes->read_all();
  }
  return bytes;
}

}  // namespace tare
