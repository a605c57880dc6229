// Sizes for the dimensions that a model leaves open.
#pragma once

#include "core/measure/inputs/model_inputs.h"
#include "core/measure/inputs/samples.h"

namespace tare {

/// The open dimensions that these arrays settle.
InputSizes settled_sizes(const std::vector<ModelInput>& inputs, const NamedArrays& arrays);
/// `sizes` with those of one sample in their place. A total length stays the past plus the new.
InputSizes with_own_sizes(const InputSizes& sizes, const InputSizes& own);
/// Whether the model, which has these inputs, takes sound at this one.
bool takes_waveform(const std::vector<ModelInput>& inputs, const ModelInput& input, bool is_framed);

}  // namespace tare
