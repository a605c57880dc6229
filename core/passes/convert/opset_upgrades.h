// How a node must change to mean the same at a later opset. Most new versions of an operator only
// take more types, so the table holds just those that differ in form, in meaning, or in what ONNX
// Runtime makes of them. opset_schemas_test.cpp checks it against every schema of libonnx.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/ir/model.h"
#include "core/shapes/facts.h"

namespace tare {

inline constexpr int64_t oldest_upgradable_opset = 7;
/// The last that ONNX Runtime 1.24 loads.
inline constexpr int64_t newest_target_opset = 25;

/// A node on its way to a later opset.
struct UpgradedNode {
  Node node;
  /// New constant inputs, by position.
  std::map<size_t, TensorPtr> constants;
  /// For Softmax and its kin: run on the input flattened at this axis, and restore the shape.
  std::optional<int64_t> flatten_at;
  /// The input may be empty where a Reshape without `allowzero` cannot restore that.
  bool may_be_empty = false;
  /// For Split: compute the equal lengths of the parts along this axis, as its second input.
  std::optional<int64_t> split_at;
  /// For DequantizeLinear: put its formula in its place.
  bool spelled_out = false;
  bool changed = false;
  /// Why it cannot be upgraded, or "".
  std::string obstacle;
};

UpgradedNode upgrade_node(const Model& model, NodeId node, int64_t from, int64_t to,
                          const Facts& facts);

/// The oldest IR version that goes with an opset.
int64_t ir_version_for(int64_t opset);

}  // namespace tare
