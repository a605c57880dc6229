// Holds one node against a target's table. `tare check` asks this of every node, and a Rewrite of
// those that it adds.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "core/ir/model.h"
#include "core/rewrite/target_table.h"

namespace tare {

enum class Constancy : uint8_t {
  varies,
  derived,  ///< It is computed, but only from constants and fixed sizes.
  stored,
};

/// What is known of one input or output.
struct Operand {
  TypeSet type = 0;
  std::optional<size_t> rank;
  Constancy constancy = Constancy::varies;
};

using OperandLookup = std::function<Operand(ValueId)>;

struct Misfit {
  enum class Kind : uint8_t {
    operator_missing,
    control_flow,
    opset,
    type,
    form,  ///< A rank, an attribute, or an input that is there or is not constant.
    open_dimensions,
    file_size,
    ir_version,
  };

  Effect effect = Effect::none;
  Kind kind = Kind::form;
  /// A clause that names the operator, and no node.
  std::string reason;
  /// An opset at which the target has the operator, if the model's is the trouble.
  std::optional<int64_t> opset;
};

/// "operator", "control-flow", "opset", "type", "form", "open-dimensions", "file-size"...
std::string_view misfit_kind_name(Misfit::Kind kind);

/// A type or rank that is not known is taken to fit.
Misfit fit_node(const TargetTable& table, const Model& model, const Node& node,
                const OperandLookup& operands);

/// Why the target does not take one of the nodes that an edit has `added`, or "". A node is excused
/// if the edit only moves or rewires it: a `touched` node, or one inside it, was as bad.
std::string why_not_taken(const TargetTable& table, const Model& model,
                          std::span<const NodeId> added, std::span<const NodeId> touched,
                          const std::function<Operand(ValueId)>& old_operands);

}  // namespace tare
