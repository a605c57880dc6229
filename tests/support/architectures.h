// Small generated models with the structure of real exports, in ONNX's text format.
#pragma once

#include <string>

namespace tare::testing {

/// As PyTorch exports a language model: /model/embed, a mask made of loose operators,
/// /model/rotary, /model/layers.N, /model/norm and /head. Each layer computes a shape for its
/// Reshape, which is named /model/layers.N/Reshape.
std::string language_model_text(int layers);

/// Without any names: Conv, BatchNormalization and Relu, then `blocks` residual blocks of 8
/// channels, a Conv to 16 channels, as many blocks of those, and a pool. A quantized one has int8
/// weights, and a pair after each Relu, whose outputs are named dq0, dq1 and so on.
std::string residual_net_text(int blocks, bool quantized = false);

/// Products, joins, shapes, masks, pairs and branches, wired at random. It need not run. With an
/// odd seed, its nodes are in scopes that feed each other.
std::string tangled_net_text(unsigned seed);

}  // namespace tare::testing
