// Follows a tensor through the nodes that only move its elements, and says at each step what its
// axes mean there.
#pragma once

#include <vector>

#include "core/passes/attention/layout.h"
#include "core/passes/attention/scene.h"

namespace tare::attention {

/// Views of the same elements. The first is where the trail was taken up.
using Trail = std::vector<View>;

struct TrailOptions {
  /// Also passes multiplications by a constant.
  bool scales = false;
  /// Also passes the repeating of heads for grouped queries.
  bool groups = false;
};

Trail trail_backward(Scene& scene, const View& start, GraphId graph, TrailOptions options);
/// Ends at the first value that more than the next step needs.
Trail trail_forward(Scene& scene, const View& start);

/// Reshape, and the operators that are special cases of it.
bool only_reshapes(const Node& node);

}  // namespace tare::attention
