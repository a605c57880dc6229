// Mends the nodes that have a model's batch size built in:
//
//   Reshape(x, [1, 8])           Reshape(x, [-1, 8])
//   Resize(x, , , [1, 3, 8, 8])  the same, with the first size computed from the batch
//   Concat(token, x)             Concat(Expand(token), x), and the same for a recurrent state
//
// Which axis of a target stands for the batch is a guess where several have the size 1. So the
// result must be tried; see shape_trial.h.
#pragma once

#include "core/passes/convert/input_shapes.h"
#include "core/rewrite/pass.h"

namespace tare {

/// Works in the main graph, and leaves the inputs declared with `shapes`.
void mend_batch(const PassContext& context, const InputShapes& shapes, const ShapeChange& change);

}  // namespace tare
