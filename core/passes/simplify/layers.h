// Moves the constants of an affine node into the weight and the bias of the layer beside it. A
// layer is a Conv, ConvTranspose, Gemm, MatMul or normalization.
//
//   y = Mul(Conv(x, w, b), s)    y = Conv(x, w × s, b × s)
//   y = Conv(Mul(x, s), w, b)    y = Conv(x, w × s, b)
//
// A float32 weight is computed while saving. A float16 one is read first, to see that it fits.
#pragma once

#include "core/rewrite/rewriter.h"

namespace tare {

/// Whether this is the pair that `fuse-conv` stands for: a convolution with a stored weight of at
/// least 32 bits, and a BatchNormalization, Add or Mul after it. `scales` has all the others.
bool is_plain_convolution_pair(const Model& model, const Node& layer, const Node& follower);

/// `follower` reads the layer's output. Returns whether the change was made.
bool absorb_follower(Rewriter& rewriter, NodeId layer, NodeId follower);
/// The layer's first input is the output of `leader`.
bool absorb_leader(Rewriter& rewriter, NodeId layer, NodeId leader);

}  // namespace tare
