// The type of a value, as far as it is known.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/base/shared.h"
#include "core/tensor/element_type.h"

namespace tare {

/// A size, a symbol such as "batch", or neither when unknown.
struct Dim {
  std::optional<int64_t> size;
  std::string symbol;
  std::string other_fields;

  bool operator==(const Dim&) const = default;
};

using Shape = std::vector<Dim>;

struct Type {
  enum class Kind : uint8_t { unknown, tensor, sparse_tensor, sequence, map, optional, opaque };

  Kind kind = Kind::unknown;
  /// Of a tensor's elements, or of a map's keys.
  ElementType element = ElementType::undefined;
  /// Empty when even the rank is unknown.
  std::optional<Shape> shape;
  /// What a sequence, map or optional holds.
  Shared<Type> inner;
  std::string other_fields;
  /// The message as it was read, which is written back as it is. Whoever changes a copy clears it.
  std::optional<std::string> encoded;

  /// The dimensions, if all of them are known.
  std::optional<Dims> fixed_dims() const;
};

Type tensor_type(ElementType element, const Dims& dims);
/// "batch×?×384", or "scalar".
std::string format_shape(const Shape& shape);
/// "float32 batch×384", "sequence of int64", or "" when nothing is known.
std::string describe(const Type& type);

}  // namespace tare
