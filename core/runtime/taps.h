// Taps are nodes of an operator that only Tare's worker has. That is how they reach into branches,
// loops and functions, whose values cannot be made outputs of the model.
//
// Before: h = Relu(x);                     y = Neg(h)
// After:  h' = Relu(x);  h = Tap<0>(h');   y = Neg(h)
//
// In a function, ONNX's inference would stop at that operator. There a tap is one more reader of
// the value, and imposes nothing.
#pragma once

#include "core/runtime/backend.h"

namespace tare {

inline constexpr const char* tap_domain = "tare";
inline constexpr const char* tap_operator = "Tap";
/// The attributes: which tap it is, and whether it keeps the values.
inline constexpr const char* tap_index = "index";
inline constexpr const char* tap_keeps_values = "keeps_values";

/// The model as the worker gets it: with these taps, and a seed for each random operator. It is the
/// same snapshot if that changes nothing.
Snapshot instrumented(const Snapshot& model, std::span<const Tap> taps, std::span<const int> seeds);

/// Those that are given a seed, in the order of the file.
std::vector<NodeId> random_nodes(const Model& model);

/// The worker's side of one hit. Returns the value to go on with. `imposed` is by hit.
TensorPtr pass_through_tap(const TensorPtr& computed, std::span<const TensorPtr> imposed,
                           bool keeps_values, TapResult& result);

}  // namespace tare
