// Tells which input of a decoder with past an output is fed back to. ONNX does not record that, so
// it is read from the names: present.0.encoder.key goes to past_key_values.0.encoder.key.
#pragma once

#include <map>
#include <string>

#include "core/edits/joint_header.h"

namespace tare {

/// By name, each output that only one of the decoders has and that may be fed back, with
/// its input in the decoder with past. That is null if it is not clear which one it is.
std::map<std::string, const ValueInfo*> pair_caches(const ModelPair& models);

}  // namespace tare
