// ONNX Runtime's kernels for weights that stay in blocks of 4 or 8 bits.
//
// Before: y = MatMul(x, w);                    e = Gather(w, ids)
// After:  y = MatMulNBits(x, levels, scales);  e = GatherBlockQuantized(Reshape(levels), ids,
// scales)
#pragma once

#include "core/passes/precision/quantizing.h"

namespace tare {

/// Symmetric 4-bit blocks, multiplied in floats.
DirectForm plain_nbits_form();
/// Blocks from a search, multiplied in integers, which is several times as fast on a few tokens.
DirectForm fast_nbits_form();

}  // namespace tare
