// What is known of a model while its attention is fused, and the questions that every step asks.
#pragma once

#include <optional>
#include <vector>

#include "core/base/error.h"
#include "core/passes/attention/formulas.h"
#include "core/rewrite/pass.h"

namespace tare::attention {

/// Why a block is left alone, as a clause. Never thrown once its rewriting has begun.
class Refusal : public Error {
 public:
  using Error::Error;
};

class Scene {
 public:
  Scene(const PassContext& pass_context, Facts& known);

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
  /// If the node multiplies or divides a value by a constant.
  std::optional<Scaling> scaling(NodeId node);
  /// Whether the node's result is its first input, as with Identity.
  bool passes_on(NodeId node) const;

  /// The Shape nodes of a value's own graph, which can be answered without the value.
  std::vector<NodeId> shape_readers(ValueId value) const;
  /// The uses that need its elements.
  std::vector<Use> element_uses(ValueId value) const;
  /// Whether the value and its producer may go once no node reads them.
  bool is_removable(ValueId value) const;
  /// False also for nodes of two graphs, and for one that this pass has made.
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
