// Makes the small nodes around a fused operator: sizes that are read at run time, and changes of
// layout and type.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/passes/attention/layout.h"
#include "core/rewrite/rewrite.h"

namespace tare::attention {

/// A number, or a list of one integer that the graph computes.
struct Size {
  Size(int64_t known = 1) : number(known) {}
  Size(ValueId value) : computed(value) {}

  int64_t number = 1;
  ValueId computed;
};

class Wiring {
 public:
  /// New nodes go before `before`, and into the layer of `sibling`.
  Wiring(Rewrite& rewrite, NodeId before, NodeId sibling)
      : rewrite_(rewrite), before_(before), sibling_(sibling) {}

  /// The Rewrite, set to this place. One Rewrite serves several Wirings.
  Rewrite& here();
  ValueId add(std::string op_type, std::vector<ValueId> inputs,
              std::vector<Attribute> attributes = {}) {
    return here().add(std::move(op_type), std::move(inputs), std::move(attributes));
  }
  ValueId integers(const std::vector<int64_t>& values) { return here().integers(values); }
  ValueId cast(ValueId value, ElementType from, ElementType to) {
    return here().cast(value, from, to);
  }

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

  Rewrite& rewrite_;
  NodeId before_;
  NodeId sibling_;
  std::map<ValueId, ValueId> shapes_;
  std::map<std::pair<ValueId, size_t>, ValueId> dimensions_;
};

}  // namespace tare::attention
