// Types to and from their encoding as a TypeProto.
#pragma once

#include <string>

#include "core/ir/type.h"

namespace tare {

Type decode_type(std::string encoded);
std::string encode_type(const Type& type);

}  // namespace tare
