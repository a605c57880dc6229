// Turns a parsed model into a Model: each name becomes the value that it means in its scope.
#pragma once

#include "core/base/progress.h"
#include "core/io/read/parsed_model.h"

namespace tare {

/// Refuses undefined names, names defined twice, and cycles.
Snapshot resolve_names(ParsedModel parsed, Origin origin, Progress& progress);

}  // namespace tare
