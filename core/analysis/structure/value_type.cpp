#include "core/analysis/structure/value_type.h"

#include "core/ir/queries.h"
#include "core/shapes/types.h"

namespace tare {

Shared<Type> value_type(const Model& model, const Types* types, ValueId value) {
  if (types && types->of(value).kind != Type::Kind::unknown) return types->of(value);
  return known_type(model, value);
}

}  // namespace tare
