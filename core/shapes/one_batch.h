#pragma once

#include "core/shapes/facts.h"

namespace tare {

/// What Trust::proof finds if inputs whose first dimensions have one name have one size there.
Facts infer_facts_of_one_batch(const Model& model, Progress& progress);

}  // namespace tare
