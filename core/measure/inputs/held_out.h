// Divides the given samples between calibration and verification, so that the error which is
// reported comes from samples that no search has seen.
#pragma once

#include "core/measure/inputs/samples.h"

namespace tare {

/// Every fourth, or the last of fewer than four. A lone sample is held out.
bool is_held_out(size_t index, size_t count);
std::vector<Sample> samples_where(std::span<const Sample> samples, bool held_out);

/// The sample in parts of at most `rows` along the first axis. That must be open in every input
/// that has one, and of one size; otherwise the sample stays whole.
std::vector<Sample> split_batch(const Model& model, const Sample& sample, int64_t rows);
/// One file often holds a whole batch, which can then be divided. Several stay as they are.
std::vector<Sample> with_lone_batch_split(const Model& model, std::vector<Sample> samples);

}  // namespace tare
