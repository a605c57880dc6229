#include "core/rewrite/shape_targets.h"

#include <algorithm>

namespace tare {

std::optional<std::vector<int64_t>> constant_target(const std::optional<Exprs>& from,
                                                    const Exprs& to) {
  std::vector<int64_t> target;
  bool adds_rest = false;
  for (size_t axis = 0; axis < to.size(); ++axis) {
    const std::optional<int64_t> size = to[axis].number();
    if (size && *size != 0) {
      target.push_back(*size);
    } else if (from && axis < from->size() && (*from)[axis] == to[axis]) {
      target.push_back(0);
    } else if (size) {
      return std::nullopt;
    } else {
      target.push_back(-1);
      adds_rest = true;
    }
  }
  // Beside a copied dimension that happens to be empty, as a first cache is, a -1 has no value.
  if (std::ranges::count(target, -1) > 1 || (adds_rest && std::ranges::count(target, 0) > 0))
    return std::nullopt;
  return target;
}

}  // namespace tare
