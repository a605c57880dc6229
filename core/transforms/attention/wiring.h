// Makes the small nodes around a fused operator: sizes that are read at run time, and changes of
// layout and type.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/transforms/attention/layout.h"
#include "core/transforms/node_inserter.h"

namespace tare::attention {

/// A number, or a list of one integer that the graph computes.
struct Size {
  Size(int64_t known = 1) : number(known) {}
  Size(ValueId value) : computed(value) {}

  int64_t number = 1;
  ValueId computed;
};

class Wiring : public NodeInserter {
 public:
  /// New nodes go before `before`, and into the layer of `sibling`.
  Wiring(Editor& editor, NodeId before, NodeId sibling);

  ValueId scalar(double value, ElementType type);

  Size dimension(ValueId value, size_t axis);
  /// The layout must be measurable.
  Size measure(const View& view, Role role);
  Size combine(const char* op_type, Size left, Size right);
  /// The size that these broadcast to.
  Size broadcast(const std::vector<Size>& sizes);
  /// The length of each axis, given the size of each factor that is not a known number.
  std::vector<Size> lengths(const Layout& layout, const std::function<Size(Role)>& size_by_role);
  ValueId shape(const std::vector<Size>& sizes);

  /// The same elements in another layout of the same factors.
  View arrange(const View& view, const Layout& layout);

 private:
  ValueId list(Size size);
  View reshape(const View& view, const Layout& layout);

  std::map<ValueId, ValueId> shapes_;
  std::map<std::pair<ValueId, size_t>, ValueId> dimensions_;
};

}  // namespace tare::attention
