// Walks a model's wire format, down every path that can hold a tensor. Fields that Tare does not
// interpret are kept as they were encoded.
#pragma once

#include "core/io/read/parsed_model.h"
#include "core/io/read/tensor_parser.h"

namespace tare {

ParsedModel parse_model(WireReader& in, TensorParser& tensors, Progress& progress);

}  // namespace tare
