// Fuses rotary position embeddings, in either of their spellings:
//
//   x × cos + Concat(-upper, lower) × sin            where cos and sin have two equal halves
//   Concat(lower × cos - upper × sin, upper × cos + lower × sin)
//
// `lower` and `upper` are the halves of the last axis of x, which has four. The result is the
// standard RotaryEmbedding from opset 23, and ONNX Runtime's own before.
#pragma once

#include "core/rewrite/rewriter.h"

namespace tare::attention {

/// Whether the model may have any. It needs no shapes.
bool may_have_rotations(const Model& model);

/// `facts` are those of infer_attention_facts(). Its formulas grow.
void fuse_rotations(Rewriter& rewriter, Facts& facts);

}  // namespace tare::attention
