// Protobuf's wire types and the field numbers of ONNX's messages.
#pragma once

#include <cstdint>

#include "core/ir/attribute.h"

namespace tare::wire {

enum WireType : uint32_t {
  varint_type = 0,
  fixed64_type = 1,
  bytes_type = 2,
  group_start_type = 3,
  group_end_type = 4,
  fixed32_type = 5,
};

constexpr uint32_t varint_tag(uint32_t field) {
  return field << 3 | varint_type;
}
constexpr uint32_t bytes_tag(uint32_t field) {
  return field << 3 | bytes_type;
}
constexpr uint32_t fixed32_tag(uint32_t field) {
  return field << 3 | fixed32_type;
}
constexpr uint32_t fixed64_tag(uint32_t field) {
  return field << 3 | fixed64_type;
}

/// Where a message keeps its doc string and its metadata; 0 if it has none.
struct NoteFields {
  uint32_t doc = 0;
  uint32_t metadata = 0;
};

struct ModelField {
  enum : uint32_t {
    ir_version = 1,
    producer_name = 2,
    producer_version = 3,
    domain = 4,
    model_version = 5,
    graph = 7,
    opset = 8,
    training = 20,
    function = 25,
  };
  static constexpr NoteFields extras{6, 14};
};

struct GraphField {
  enum : uint32_t {
    node = 1,
    name = 2,
    initializer = 5,
    input = 11,
    output = 12,
    value_info = 13,
    annotation = 14,
    sparse_initializer = 15,
  };
  static constexpr NoteFields extras{10, 16};
};

struct NodeField {
  enum : uint32_t {
    input = 1,
    output = 2,
    name = 3,
    op_type = 4,
    attribute = 5,
    domain = 7,
    overload = 8,
    device_configuration = 10,
  };
  static constexpr NoteFields extras{6, 9};
};

struct AttributeField {
  enum : uint32_t { name = 1, kind = 20, reference = 21 };
  static constexpr NoteFields extras{13, 0};

  /// The field that holds a value of this kind; 0 for kinds that are kept encoded.
  static constexpr uint32_t of(AttributeKind value_kind) {
    constexpr uint32_t fields[] = {0, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 22, 23};
    const auto index = static_cast<uint32_t>(value_kind);
    return index < std::size(fields) ? fields[index] : 0;
  }
};

struct TensorField {
  enum : uint32_t {
    dims = 1,
    type = 2,
    segment = 3,
    float_data = 4,
    int32_data = 5,
    string_data = 6,
    int64_data = 7,
    name = 8,
    raw_data = 9,
    double_data = 10,
    uint64_data = 11,
    external_data = 13,
    data_location = 14,
  };
  static constexpr NoteFields extras{12, 16};

  /// The typed field that holds elements of a known type.
  static constexpr uint32_t of(ElementType element) {
    switch (element) {
      case ElementType::float32:
      case ElementType::complex64:
        return float_data;
      case ElementType::float64:
      case ElementType::complex128:
        return double_data;
      case ElementType::int64:
        return int64_data;
      case ElementType::uint32:
      case ElementType::uint64:
        return uint64_data;
      case ElementType::string:
        return string_data;
      default:
        return int32_data;
    }
  }
};

struct SparseField {
  enum : uint32_t { values = 1, indices = 2, dims = 3 };
};

struct ValueInfoField {
  enum : uint32_t { name = 1, type = 2 };
  static constexpr NoteFields extras{3, 4};
};

struct FunctionField {
  enum : uint32_t {
    name = 1,
    input = 4,
    output = 5,
    node = 7,
    opset = 9,
    domain = 10,
    attribute_default = 11,
    value_info = 12,
    overload = 13,
  };
  static constexpr NoteFields extras{8, 14};
};

struct TrainingField {
  enum : uint32_t { initialization = 1, algorithm = 2, initial_binding = 3, update_binding = 4 };
};

/// Also an opset import's domain and version, and an annotation's tensor and parameters.
struct EntryField {
  enum : uint32_t { key = 1, value = 2 };
};

}  // namespace tare::wire
