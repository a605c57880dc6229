#include "core/io/type_codec.h"

#include <algorithm>
#include <array>

#include "core/base/error.h"
#include "core/io/read/wire_reader.h"
#include "core/io/write/wire_writer.h"
#include "core/ir/limits.h"

namespace tare {
namespace {

using wire::bytes_tag;
using wire::varint_tag;
using Kind = Type::Kind;

/// TypeProto's field for each Kind.
constexpr std::array<uint32_t, 7> kind_fields{0, 1, 8, 4, 5, 9, 7};
/// Fields of those kinds' own messages, and of a shape and its dimensions.
enum : uint32_t {
  element_field = 1,
  shape_field = 2,
  dim_field = 1,
  size_field = 1,
  symbol_field = 2
};

bool has_shape(Kind kind) {
  return kind == Kind::tensor || kind == Kind::sparse_tensor;
}

uint32_t inner_type_field(Kind kind) {
  return kind == Kind::map ? 2 : kind == Kind::sequence || kind == Kind::optional ? 1 : 0;
}

Dim read_dim(WireReader& in) {
  Dim dim;
  in.fields([&](uint32_t tag) {
    if (tag == varint_tag(size_field)) {
      dim.size = in.integer();
      dim.symbol.clear();
    } else if (tag == bytes_tag(symbol_field)) {
      dim.symbol = in.view();
      dim.size.reset();
    } else {
      in.keep(tag, dim.other_fields);
    }
  });
  return dim;
}

using Parts = std::vector<WireReader::Range>;

void read_kind_field(WireReader& in, uint32_t tag, Type& type, Parts& inner_parts) {
  if (tag == varint_tag(element_field) && (has_shape(type.kind) || type.kind == Kind::map)) {
    type.element = static_cast<ElementType>(in.varint());
  } else if (tag == bytes_tag(shape_field) && has_shape(type.kind)) {
    if (!type.shape) type.shape.emplace();
    in.fields([&](uint32_t inner) {
      inner == bytes_tag(dim_field) ? type.shape->push_back(read_dim(in)) : in.skip(inner);
      if (type.shape->size() > limits::rank)
        fail("a value has more than {} dimensions, which is Tare's limit", limits::rank);
    });
  } else if (tag == bytes_tag(inner_type_field(type.kind))) {
    inner_parts.push_back(in.range());
  } else {
    in.skip(tag);
  }
}

/// Protobuf lets one message come in several parts, which are merged.
Type read_type(WireReader& in, const Parts& parts, size_t depth) {
  if (depth > limits::type_depth)
    fail("a type is nested more than {} deep, which is Tare's limit", limits::type_depth);
  Type type;
  Parts inner_parts;
  const auto read_field = [&](uint32_t tag) {
    const auto found = std::find(kind_fields.begin() + 1, kind_fields.end(), tag >> 3);
    if (found == kind_fields.end() || tag != bytes_tag(*found))
      return in.keep(tag, type.other_fields);
    if (const auto kind = static_cast<Kind>(found - kind_fields.begin()); type.kind != kind) {
      type = {.kind = kind, .other_fields = std::move(type.other_fields)};
      inner_parts.clear();
    }
    in.fields([&](uint32_t inner) { read_kind_field(in, inner, type, inner_parts); });
  };
  for (const WireReader::Range part : parts) in.fields(part, read_field);
  if (!inner_parts.empty()) type.inner = read_type(in, inner_parts, depth + 1);
  return type;
}

void write_shape(WireWriter& out, const Shape& shape) {
  for (const Dim& dim : shape) {
    out.message(dim_field, [&] {
      out.integer_if(size_field, dim.size);
      if (!dim.size && !dim.symbol.empty()) out.string(symbol_field, dim.symbol);
      out.raw(dim.other_fields);
    });
  }
}

void write_type(WireWriter& out, const Type& type) {
  if (type.kind != Kind::unknown) {
    out.message(kind_fields[static_cast<size_t>(type.kind)], [&] {
      if (type.element != ElementType::undefined) {
        out.integer(element_field, static_cast<int64_t>(type.element));
      }
      if (type.shape) out.message(shape_field, [&] { write_shape(out, *type.shape); });
      if (type.inner)
        out.message(inner_type_field(type.kind), [&] { write_type(out, *type.inner); });
    });
  }
  out.raw(type.other_fields);
}

}  // namespace

Type decode_type(std::string encoded) {
  WireReader in(memory_payload(encoded));
  Type type = read_type(in, {{0, encoded.size()}}, 0);
  type.encoded = std::move(encoded);
  return type;
}

std::string encode_type(const Type& type) {
  if (type.encoded) return *type.encoded;
  WireWriter out;
  write_type(out, type);
  out.start_emitting();
  write_type(out, type);
  return join(out.take_pieces());
}

}  // namespace tare
