// Adds, through a Rewrite, the small nodes around a fused attention operator: those that read sizes
// at run time, and those that change a layout or a type. A size that is known needs no node:
//
//   measure(view, Role::head)    12
//   measure(view, Role::row)     Gather(Shape(value), [1])
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "core/passes/attention/layout.h"
#include "core/rewrite/rewrite.h"

namespace tare::attention {

/// A known number, or a value of the graph that holds it as a list of one integer.
struct Size {
  Size(int64_t known = 1) : number(known) {}
  Size(ValueId value) : computed(value) {}

  int64_t number = 1;
  ValueId computed;
};

class NodeBuilder {
 public:
  /// New nodes go before `before`, and into the layer of `sibling`.
  NodeBuilder(Rewrite& rewrite, NodeId before, NodeId sibling)
      : rewrite_(rewrite), before_(before), sibling_(sibling) {}

  /// The Rewrite, set to this place. One Rewrite serves several NodeBuilders.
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
  /// The size of one factor of a view, whose layout must be measurable.
  Size measure(const View& view, Role role);
  /// Applies an operator such as Add or Mul to two sizes.
  Size combine(const char* op_type, Size left, Size right);
  /// The size that these broadcast to.
  Size broadcast(const std::vector<Size>& sizes);
  /// The length of each axis, given the size of each factor that is not a known number.
  std::vector<Size> lengths(const Layout& layout, const std::function<Size(Role)>& size_by_role);
  /// The sizes as one list, for a Reshape or an Expand.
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
