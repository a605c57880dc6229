#pragma once

#include "core/ir/model.h"

namespace tare::testing {

/// Attention and feed-forward blocks named "/net/h.0/attn/MatMul" and so on, with at least that
/// many nodes. Each block has residual connections and shape arithmetic, and reads one shared mask.
/// Its weights have sizes but no bytes.
Snapshot transformer_graph(size_t node_count, bool named = true);

}  // namespace tare::testing
