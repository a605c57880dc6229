// In a quantized graph, structure is meaning. A runtime picks an integer kernel for
//
//   DequantizeLinear -> Conv -> QuantizeLinear
//
// only if the Conv has that pair to itself and, for some kernels, its scales too. Merging equal
// nodes or scales keeps the mathematics, but changes the kernel, and so the outputs and the speed.
#pragma once

#include "core/ir/model.h"

namespace tare {

/// Whether a value serves as a scale or a zero point, as it is or after a change of type or shape.
bool is_quantization_parameter(const Model& model, ValueId value);

/// Whether a value is a parameter, or a quantization operator reads it in another role.
bool feeds_quantization(const Model& model, ValueId value);

/// Whether a node quantizes, computes with quantized values, makes a parameter, or lies next to a
/// QuantizeLinear or a DequantizeLinear.
bool is_part_of_quantization(const Model& model, NodeId id);

}  // namespace tare
