// Works out the one Slice that does the work of two.
#pragma once

#include <optional>
#include <vector>

#include "core/shapes/node_view.h"

namespace tare {

/// In the form of the opset: from 10 the lists are inputs, and before that attributes.
struct SliceOperands {
  std::vector<std::vector<int64_t>> lists;
  std::vector<Attribute> attributes;
};

/// `second` reads the output of `first`. Nothing unless all their bounds are known.
std::optional<SliceOperands> joined_slices(const NodeView& first, const NodeView& second);
/// Whether both slice one axis, and either takes steps along it.
bool step_along_one_axis(const NodeView& first, const NodeView& second);

}  // namespace tare
