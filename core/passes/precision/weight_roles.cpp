#include "core/passes/precision/weight_roles.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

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

struct Axes {
  size_t channel = 0;
  size_t summed = 0;
};

/// For the weight of "btd,dhk->bthk": d is summed, and k is the last that only the weight brings.
std::optional<Axes> einsum_axes(const Node& node, size_t input, size_t rank) {
  const Attribute* attribute = node.attribute("equation");
  if (node.inputs.size() != 2 || attribute == nullptr || attribute->strings.empty())
    return std::nullopt;
  std::string equation = attribute->strings[0];
  std::erase(equation, ' ');
  const size_t comma = equation.find(',');
  const size_t arrow = std::min(equation.find("->"), equation.size());
  if (comma >= arrow) return std::nullopt;
  const std::array terms{equation.substr(0, comma), equation.substr(comma + 1, arrow - comma - 1)};
  const std::string& own = terms.at(input);
  if (own.size() != rank || own.find('.') != std::string::npos) return std::nullopt;
  std::optional<size_t> channel;
  std::optional<size_t> summed;
  for (size_t axis = 0; axis < rank; ++axis) {
    if (terms.at(1 - input).find(own[axis]) == std::string::npos) {
      channel = axis;
    } else if (equation.find(own[axis], arrow) == std::string::npos) {
      summed = axis;
    }
  }
  return channel && summed ? std::optional(Axes{*channel, *summed}) : std::nullopt;
}

/// Whether an input of one of ONNX Runtime's own operators is a matrix that x is multiplied by.
bool is_runtime_matrix(const Node& node, size_t input) {
  static const std::set<std::string_view> products{"Attention", "FusedGemm", "FusedMatMul",
                                                   "GemmFastGelu", "PackedAttention"};
  return node.domain == runtime_domain && input == 1 && products.contains(node.op_type);
}

bool is_runtime_convolution(const Node& node, size_t input) {
  return node.domain == runtime_domain && node.op_type == "FusedConv" && input == 1;
}

/// Those of words, positions and segments.
bool is_runtime_table(const Node& node, size_t input) {
  return node.domain == runtime_domain && node.op_type == "EmbedLayerNormalization" && input >= 2 &&
         input <= 4;
}

/// The kernels of these also take a weight that is computed.
bool is_known_runtime_reader(const Node& node, size_t input) {
  return is_runtime_matrix(node, input) || is_runtime_convolution(node, input) ||
         is_runtime_table(node, input);
}

/// What a Loop's body calls a value that it hands on unchanged and that nothing reads afterwards;
/// or an empty id. Exporters pass a recurrent layer's matrices that way.
ValueId carried_unchanged(const Model& model, const Node& loop, size_t input) {
  if (!loop.is("Loop") || input < 2 || loop.subgraphs().size() != 1) return {};
  const Graph& body = model.graph(loop.subgraphs()[0]);
  const ValueId last = loop.output(input - 2);
  if (input >= body.inputs->size() || input > body.outputs->size() ||
      (last && model.value(last).is_used()))
    return {};
  ValueId returned = (*body.outputs)[input - 1].value;
  while (returned && model.value(returned).producer &&
         model.node(model.value(returned).producer).is("Identity"))
    returned = model.node(model.value(returned).producer).input(0);
  return returned == (*body.inputs)[input].value ? returned : ValueId{};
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
  if (node.is_standard() && has_trait(node, Trait::recurrent) && last == 2 &&
      (use.input == 1 || use.input == 2))
    return reader(ReaderKind::fused, 1, 2);
  if (const auto found =
          node.is("Einsum") ? einsum_axes(node, use.input, axes.size()) : std::nullopt)
    return reader(ReaderKind::fused, found->channel, found->summed);
  if (is_runtime_matrix(node, use.input) && last == 1)
    return integer_or_zero(node, "transB") != 0 ? reader(ReaderKind::fused, 0, 1)
                                                : reader(ReaderKind::fused, 1, 0);
  if (is_runtime_convolution(node, use.input)) return reader(ReaderKind::fused, 0, 1);
  if (is_runtime_table(node, use.input) && last == 1) return reader(ReaderKind::fused_table, 0, 1);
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
  // What loops hand from one turn to the next.
  std::set<ValueId> handed_on;
  while (!pending.empty()) {
    const auto [value, axes] = std::move(pending.back());
    pending.pop_back();
    if (model.value(value).output_count > handed_on.count(value)) return "it is an output";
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
      if (const auto reader = as_reader(node, use, axes);
          reader && (has_one_output || reader->is_fused())) {
        role.readers.push_back(*reader);
      } else if (const auto next = through_view(node, axes); next && has_one_output) {
        role.views.push_back(use.node);
        role.is_plain &= !node.is("Cast");
        pending.emplace_back(node.output(0), *next);
      } else if (const ValueId inner = carried_unchanged(model, node, use.input)) {
        handed_on.insert((*model.graph(node.subgraphs()[0]).outputs)[use.input - 1].value);
        role.is_plain = false;
        pending.emplace_back(inner, axes);
      } else if (has_trait(node, Trait::shape_query)) {
        role.is_plain = false;
      } else {
        return node.is_standard() || node.domain == runtime_domain
                   ? node.op_type + " reads it, and not as a matrix or a table"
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
        !converter.may_compute(weight.value, is_known_runtime_reader)) {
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
