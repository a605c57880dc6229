// The read-only questions that each step of the attention pass asks about the graph: the shape of a
// value, its producer and readers, and whether a node scales by a constant or does nothing.
#pragma once

#include <optional>
#include <vector>

#include "core/base/error.h"
#include "core/passes/attention/formulas.h"
#include "core/rewrite/pass.h"

namespace tare::attention {

/// Says why a block is left alone, as a clause for the report. It is never thrown after the first
/// edit to that block.
class Refusal : public Error {
 public:
  using Error::Error;
};

class GraphInfo {
 public:
  GraphInfo(const PassContext& pass_context, Facts& known);

  NodeView view(NodeId node) const;
  /// Throws a Refusal if even the rank is unknown.
  const Exprs& dims(ValueId value) const;
  /// The standard node of this graph that has the value as its first output, or an empty id.
  NodeId producer(ValueId value, GraphId graph) const;
  /// The value of a node's input, if it is one number that leaves the shape of the result alone.
  std::optional<double> scalar(NodeId node, size_t input);

  struct Scaling {
    ValueId value;
    double factor = 1;
  };
  /// The value and the factor, if the node multiplies or divides a value by a constant.
  std::optional<Scaling> scaling(NodeId node);
  /// Whether the node's result is its first input, as with Identity.
  bool is_no_op(NodeId node) const;

  /// The Shape nodes that read a value in its own graph. They need not keep it alive, since its
  /// shape can be computed from the operands.
  std::vector<NodeId> shape_readers(ValueId value) const;
  /// All other uses: those that need its elements.
  std::vector<Use> element_uses(ValueId value) const;
  /// Whether the value and its producer may go once no node reads them.
  bool is_removable(ValueId value) const;
  /// Whether `first` comes earlier in the same graph. False if this pass has added either node.
  bool runs_before(NodeId first, NodeId second) const;

  const PassContext& context;
  const Model& model;
  const Facts& facts;
  Expressions& math;
  Formulas formulas;

 private:
  bool is_shape_reader(NodeId node, ValueId value) const;

  std::vector<uint32_t> positions_;
};

}  // namespace tare::attention
