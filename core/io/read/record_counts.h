// Counts a file's nodes and other records before any is built. An empty node takes two bytes in a
// file and hundreds in memory, so a small hostile file could otherwise exhaust memory.
#pragma once

#include "core/base/progress.h"
#include "core/tensor/payload.h"

namespace tare {

/// Throws an Error if the model has more of them than the limits allow.
void check_record_counts(const PayloadPtr& model, const Progress& progress);

}  // namespace tare
