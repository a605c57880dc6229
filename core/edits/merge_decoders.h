// Before: decoder(ids, states) and decoder_with_past(ids, past), as two models
// After:  If(use_cache_branch) { decoder_with_past } { decoder }, with the inputs of both
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "core/base/progress.h"
#include "core/ir/editor.h"

namespace tare {

/// The new input: bool, of shape [1]. True takes the graph with past.
inline constexpr std::string_view cache_switch_name = "use_cache_branch";

/// Each branch keeps its own weights, for `dedup` to merge. A cache that one graph does not return
/// is handed back there as it came in; any other output that it lacks is an empty tensor. Throws an
/// Error that says why the two do not fit.
Edit merge_decoders(const Model& no_past, const Model& with_past, Progress& progress);

/// Indices into a list of models.
struct DecoderPair {
  size_t no_past = 0;
  size_t with_past = 0;
};

/// The two models that most look like one decoder without and with a cache, if any do.
std::optional<DecoderPair> find_decoder_pair(std::span<const Snapshot> models);

}  // namespace tare
