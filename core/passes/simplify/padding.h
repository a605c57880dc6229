// Reads a Pad that a convolution or a pooling could do itself.
#pragma once

#include <optional>
#include <vector>

#include "core/rewrite/rewriter.h"

namespace tare {

struct SpatialPadding {
  /// As in a `pads` attribute: for the axes after batch and channels, the starts and then the ends.
  std::vector<int64_t> amounts;
  double value = 0;
};

/// Nothing unless the Pad only adds a known constant, and only to those axes.
std::optional<SpatialPadding> spatial_padding(const Rewriter& rewriter, const NodeView& pad);

/// The `pads` of a convolution or pooling, if it has that many and does not work them out itself.
std::optional<std::vector<int64_t>> explicit_pads(const NodeView& view, size_t count);

}  // namespace tare
