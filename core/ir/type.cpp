#include "core/ir/type.h"

namespace tare {

std::optional<Dims> Type::fixed_dims() const {
  if (!shape) return std::nullopt;
  Dims dims;
  for (const Dim& dim : *shape) {
    if (!dim.size || *dim.size < 0) return std::nullopt;
    dims.push_back(*dim.size);
  }
  return dims;
}

Type tensor_type(ElementType element, const Dims& dims) {
  Type type{.kind = Type::Kind::tensor, .element = element, .shape = Shape{}};
  for (const int64_t size : dims) type.shape->push_back({.size = size});
  return type;
}

std::string format_shape(const Shape& shape) {
  if (shape.empty()) return "scalar";
  std::string text;
  for (const Dim& dim : shape) {
    if (!text.empty()) text += "×";
    text += dim.size ? std::to_string(*dim.size) : dim.symbol.empty() ? "?" : dim.symbol;
  }
  return text;
}

std::string describe(const Type& type) {
  const auto tensor = [&] {
    return type_name(type.element) + (type.shape ? " " + format_shape(*type.shape) : "");
  };
  switch (type.kind) {
    case Type::Kind::tensor:
      return tensor();
    case Type::Kind::sparse_tensor:
      return "sparse " + tensor();
    case Type::Kind::sequence:
      return "sequence of " + describe(*type.inner);
    case Type::Kind::map:
      return "map from " + type_name(type.element) + " to " + describe(*type.inner);
    case Type::Kind::optional:
      return "optional " + describe(*type.inner);
    case Type::Kind::opaque:
      return "opaque";
    case Type::Kind::unknown:
      break;
  }
  return "";
}

}  // namespace tare
