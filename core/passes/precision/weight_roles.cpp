#include "core/passes/precision/weight_roles.h"

#include <algorithm>
#include <numeric>

#include "core/ir/operator_traits.h"
#include "core/onnx/newer_opsets.h"
#include "core/passes/precision/sensitivity.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

using ReaderKind = WeightReader::Kind;
/// For each axis of a value, the weight's axis that it is.
using AxisOrder = std::vector<size_t>;

int64_t integer_or_zero(const Node& node, std::string_view name) {
  const Attribute* attribute = node.attribute(name);
  return attribute != nullptr && !attribute->integers.empty() ? attribute->integers[0] : 0;
}

std::optional<WeightReader> as_reader(const Node& node, Use use, const AxisOrder& axes) {
  const size_t last = axes.size() - 1;
  const auto reader = [&](ReaderKind kind, size_t channel, size_t summed) {
    return WeightReader{use.node, kind, use.input, axes[channel], axes[summed]};
  };
  if ((node.is("MatMul") || (node.is("Gemm") && last == 1)) && use.input < 2) {
    const bool is_turned = integer_or_zero(node, use.input == 0 ? "transA" : "transB") != 0;
    return (use.input == 1) != is_turned ? reader(ReaderKind::product, last, last - 1)
                                         : reader(ReaderKind::product, last - 1, last);
  }
  if (node.is("Conv") && use.input == 1) return reader(ReaderKind::convolution, 0, 1);
  if (node.is("ConvTranspose") && use.input == 1) return reader(ReaderKind::convolution, 1, 0);
  if (node.is("Gather") && use.input == 0 && last == 1 && integer_or_zero(node, "axis") == 0)
    return reader(ReaderKind::table, 0, 1);
  return std::nullopt;
}

std::optional<AxisOrder> through_view(const Node& node, const AxisOrder& axes) {
  if (node.is("Identity")) return axes;
  if (node.is("Cast") && is_floating(cast_target(node))) return axes;
  if (!node.is("Transpose")) return std::nullopt;
  const auto order = transpose_order(node, axes.size());
  if (!order) return std::nullopt;
  AxisOrder result;
  result.reserve(axes.size());
  for (const int64_t axis : *order) result.push_back(axes[axis]);
  return result;
}

/// Fills in the role, and returns why the weight has none, or "".
std::string trace_readers(const Converter& converter, WeightRole& role) {
  const Model& model = converter.model;
  std::vector<std::pair<ValueId, AxisOrder>> pending{
      {role.weight.value, AxisOrder(role.weight.tensor->dims.size())}};
  std::iota(pending[0].second.begin(), pending[0].second.end(), 0);
  while (!pending.empty()) {
    const auto [value, axes] = std::move(pending.back());
    pending.pop_back();
    if (model.value(value).is_output()) return "it is an output";
    role.is_plain &= !model.value(value).pinned;
    for (const Use& use : model.value(value).uses) {
      const Node& node = model.node(use.node);
      if (converter.is_kept(use.node))
        return converter.context.keep_reason(use.node, kept_reader_reason);
      if (std::ranges::any_of(node.attributes, &Attribute::is_reference))
        return "its reader takes an attribute from a caller";
      if (schema_fit(model, node) == SchemaFit::unknown)
        return "its reader's opset is newer than Tare knows for that operator";
      const bool has_one_output = node.outputs.size() == 1 && node.output(0);
      if (const auto reader = as_reader(node, use, axes); reader && has_one_output) {
        role.readers.push_back(*reader);
      } else if (const auto next = through_view(node, axes); next && has_one_output) {
        role.views.push_back(use.node);
        role.is_plain &= !node.is("Cast");
        pending.emplace_back(node.output(0), *next);
      } else if (has_trait(node, Trait::shape_query)) {
        role.is_plain = false;
      } else {
        return node.is_standard() ? node.op_type + " reads it, and not as a matrix or a table"
                                  : "it is passed to a function; inline would show its readers";
      }
    }
  }
  std::ranges::sort(role.readers, {},
                    [](const WeightReader& reader) { return std::pair(reader.kind, reader.node); });
  return role.readers.empty() ? "no product or lookup reads it" : "";
}

}  // namespace

std::vector<WeightRole> find_weight_roles(const Converter& converter) {
  const Sensitivity sensitivity(converter.context);
  std::vector<WeightRole> roles;
  for (const StoredWeight& weight : converter.large_weights()) {
    const Tensor& tensor = *weight.tensor;
    if (!is_floating(tensor.type) || bit_width(tensor.type) < 16 || tensor.dims.size() < 2 ||
        !converter.may_compute(weight.value)) {
      continue;
    }
    if (const char* reason = sensitivity.reason(weight.value)) {
      converter.editor.skip(weight.value, reason);
      continue;
    }
    WeightRole role{weight};
    const std::string obstacle =
        tensor.type == ElementType::float32 || tensor.type == ElementType::float16
            ? trace_readers(converter, role)
            : "it is " + type_name(tensor.type);
    if (obstacle.empty()) {
      roles.push_back(std::move(role));
    } else {
      converter.editor.skip(weight.value, obstacle);
    }
  }
  return roles;
}

}  // namespace tare
