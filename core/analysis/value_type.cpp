#include "core/analysis/value_type.h"

#include "core/ir/queries.h"

namespace tare {

Shared<Type> value_type(const Model& model, const Types*, ValueId value) {
  return known_type(model, value);
}

}  // namespace tare
