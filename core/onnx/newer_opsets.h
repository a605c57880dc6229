// The opsets that are newer than the libonnx that Tare is built with.
//
// An opset changes a few operators and leaves the rest as they were. So a small table of those
// changes lets libonnx's last schemas serve for newer models:
//
//   MatMul at opset 29        not changed since libonnx's last opset    exact
//   Einsum at opset 29        also takes bfloat16 since opset 28        compatible
//   SpaceToDepth at opset 29  has a new attribute since opset 28        unknown
//   anything at opset 30      beyond the table                          unknown
#pragma once

#include <cstdint>
#include <string_view>

#include "core/ir/model.h"

namespace tare {

/// The last opset that the table covers.
inline constexpr int64_t newest_known_opset = 29;

/// How well libonnx's schema describes an operator at some opset.
enum class SchemaFit : uint8_t {
  exact,
  /// The operator accepts other inputs, and computes the same for those that the schema accepts.
  compatible,
  /// It is new, or may compute something else. Passes leave such a node alone.
  unknown,
};

/// For an operator of the standard domain.
SchemaFit schema_fit(std::string_view op_type, int64_t opset);
/// At the opset of the node's graph. Exact for a node of another domain.
SchemaFit schema_fit(const Model& model, const Node& node);

/// Whether one of these opsets introduced the operator.
bool is_newer_operator(std::string_view op_type);

inline constexpr const char* newer_opset_reason = "its opset is newer than Tare knows for it";

}  // namespace tare
