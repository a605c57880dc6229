// Shape inference with the few extra assumptions that the attention pass may make.
#pragma once

#include "core/shapes/facts.h"

namespace tare {

/// What Trust::proof finds, and more:
/// - The fixed sizes that a search operator's subgraph declares for its inputs are believed. The
///   operator sizes its caches by such declarations, and fused attention checks them.
/// - An input's size is not 0 anywhere if some later node would fail on that.
/// - With `one_batch`, inputs whose first dimensions have one name have one size there.
Facts infer_attention_facts(const Model& model, bool one_batch, Progress& progress);

}  // namespace tare
