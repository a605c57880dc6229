// The best type that is known for a value, for showing and for searching.
#pragma once

#include "core/ir/model.h"

namespace tare {

class Types;

/// The inferred type if `types` is given and knows one, and else the declared or stored type.
Shared<Type> value_type(const Model& model, const Types* types, ValueId value);

}  // namespace tare
