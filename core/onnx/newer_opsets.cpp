#include "core/onnx/newer_opsets.h"

#include <algorithm>

#include <onnx/defs/schema.h>

#include "core/ir/queries.h"

namespace tare {
namespace {

struct OperatorChange {
  enum Kind : uint8_t { inputs, meaning, added };

  int64_t opset;
  std::string_view op_type;
  Kind kind;
};

// Every operator that has a version from opset 28 on, in the schemas of onnx 1.24.
constexpr OperatorChange operator_changes[] = {
    {28, "BitShift", OperatorChange::meaning},  // Defines shifts that are out of range.
    {28, "Cast", OperatorChange::inputs},
    {28, "Celu", OperatorChange::inputs},
    {28, "Compress", OperatorChange::inputs},
    {28, "DepthToSpace", OperatorChange::inputs},
    {28, "DequantizeLinear", OperatorChange::inputs},
    {28, "Einsum", OperatorChange::inputs},
    {28, "Mod", OperatorChange::meaning},  // Both kinds of remainder, for every type.
    {28, "OneHot", OperatorChange::inputs},
    {28, "Optional", OperatorChange::inputs},
    {28, "OptionalGetElement", OperatorChange::inputs},
    {28, "OptionalHasElement", OperatorChange::inputs},
    {28, "QuantizeLinear", OperatorChange::inputs},
    {28, "ReduceLogSum", OperatorChange::inputs},
    {28, "ReduceLogSumExp", OperatorChange::inputs},
    {28, "ReverseSequence", OperatorChange::inputs},
    {28, "SpaceToDepth", OperatorChange::meaning},  // `mode`
    {28, "SwiGLU", OperatorChange::added},
    {28, "Unique", OperatorChange::inputs},

    {29, "CausalConvWithState", OperatorChange::meaning},  // `dilation`
    {29, "DequantizePacked", OperatorChange::added},
    {29, "Expm1", OperatorChange::added},
    {29, "GatherND", OperatorChange::inputs},
    {29, "GeGLU", OperatorChange::added},
    {29, "Gemm", OperatorChange::inputs},  // A may have any rank.
    {29, "GroupedMatMul", OperatorChange::added},
    {29, "HammingWindow", OperatorChange::meaning},    // Other coefficients by default.
    {29, "LinearAttention", OperatorChange::meaning},  // `v_num_heads`, and a third output.
    {29, "Log1p", OperatorChange::added},
    {29, "LogCumSumExp", OperatorChange::added},
    {29, "MeanVarianceNormalization", OperatorChange::meaning},  // `epsilon`
    {29, "Pack", OperatorChange::added},
    {29, "ScatterElements", OperatorChange::meaning},  // The reduction "mean".
    {29, "ScatterND", OperatorChange::meaning},        // The same.
    {29, "Unpack", OperatorChange::added},
};

int64_t last_libonnx_opset() {
  static const int64_t last =
      onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map().at("").second;
  return last;
}

}  // namespace

SchemaFit schema_fit(std::string_view op_type, int64_t opset) {
  if (opset <= last_libonnx_opset()) return SchemaFit::exact;
  if (opset > newest_known_opset) return SchemaFit::unknown;
  SchemaFit fit = SchemaFit::exact;
  for (const OperatorChange& change : operator_changes) {
    if (change.op_type != op_type || change.opset > opset || change.opset <= last_libonnx_opset())
      continue;
    if (change.kind != OperatorChange::inputs) return SchemaFit::unknown;
    fit = SchemaFit::compatible;
  }
  return fit;
}

SchemaFit schema_fit(const Model& model, const Node& node) {
  if (!node.is_standard()) return SchemaFit::exact;
  return schema_fit(node.op_type, opset_version(model, node.graph).value_or(0));
}

bool is_newer_operator(std::string_view op_type) {
  return std::ranges::any_of(operator_changes, [&](const OperatorChange& change) {
    return change.kind == OperatorChange::added && change.op_type == op_type;
  });
}

}  // namespace tare
