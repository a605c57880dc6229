#include "core/passes/simplify/affine.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/ir/queries.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

std::optional<Affine> normalization_of(const Model& model, const NodeView& norm, uint64_t count) {
  const auto part = [&](size_t input) {
    return constant_vector(model, norm.node.input(input), count);
  };
  auto scale = part(1);
  auto shift = part(2);
  const auto mean = part(3);
  const auto variance = part(4);
  if (!scale || !shift || !mean || !variance) return std::nullopt;
  for (size_t c = 0; c < count; ++c) {
    (*scale)[c] /= std::sqrt((*variance)[c] + norm.real("epsilon", 1e-5F));
    (*shift)[c] -= (*mean)[c] * (*scale)[c];
  }
  return Affine{norm.node.input(0), std::move(*scale), std::move(*shift)};
}

bool magnifies_rounding(const Node& reader, size_t input) {
  static const std::set<std::string_view> steep{
      "Ceil",  "Cos",    "Floor", "Mod", "NonZero",         "OneHot", "Range",
      "Round", "Shrink", "Sin",   "Tan", "ThresholdedRelu", "Unique"};
  // It may be a function, or hand the value on to a subgraph.
  if (!reader.is_standard() || !reader.subgraphs().empty())
    return !has_trait(reader, Trait::product | Trait::normalization | Trait::attention);
  if (reader.is("Resize") || reader.is("Upsample")) return input > 0;
  if (has_trait(reader, Trait::cast)) {
    const Attribute* to = reader.attribute("to");
    return !to || to->integers.empty() || !is_floating(static_cast<ElementType>(to->integers[0]));
  }
  return has_trait(reader, Trait::discrete | Trait::quantization) || steep.contains(reader.op_type);
}

bool hands_rounding_on(const Node& reader) {
  static const std::set<std::string_view> others{
      "Compress", "Concat", "CumSum", "Dropout", "Pad", "Resize", "ScatterElements", "ScatterND"};
  return others.contains(reader.op_type) ||
         has_trait(reader, Trait::elementwise | Trait::layout | Trait::gather | Trait::reduction |
                               Trait::pooling);
}

}  // namespace

bool Affine::is_exact() const {
  return shift.empty() && std::ranges::all_of(scale, [](double factor) {
           int exponent = 0;
           return std::abs(std::frexp(factor, &exponent)) == 0.5;
         });
}

ValueId affine_source(const Model& model, const NodeView& view) {
  const Node& node = view.node;
  if (node.is("BatchNormalization")) return node.input(0);
  const bool is_arithmetic = node.is("Add") || node.is("Mul") || node.is("Sub") || node.is("Div");
  // Older opsets broadcast by other rules.
  if (!is_arithmetic || view.opset < 7 || !node.input(0) || !node.input(1)) return {};
  const TensorPtr left = constant_tensor(model, node.input(0));
  const TensorPtr right = constant_tensor(model, node.input(1));
  if (!left == !right || (left && node.is("Div"))) return {};
  const Tensor& operand = left ? *left : *right;
  return is_numeric(operand) && operand.count() > 0 ? node.input(left ? 1 : 0) : ValueId{};
}

TensorPtr affine_operand(const Model& model, const NodeView& view) {
  const TensorPtr left = constant_tensor(model, view.node.input(0));
  return left ? left : constant_tensor(model, view.node.input(1));
}

Affine arithmetic_of(const Model& model, const NodeView& view) {
  const Node& node = view.node;
  Affine affine{affine_source(model, view)};
  std::vector<double> values = read_numbers(*affine_operand(model, view));
  const bool is_subtracted_from = node.is("Sub") && affine.source != node.input(0);
  if (is_subtracted_from) affine.scale.assign(values.size(), -1);
  for (double& value : values) {
    if (node.is("Div")) value = 1 / value;
    if (node.is("Sub") && !is_subtracted_from) value = -value;
  }
  (node.is("Mul") || node.is("Div") ? affine.scale : affine.shift) = std::move(values);
  return affine;
}

std::optional<Affine> affine_by_channel(const Model& model, const NodeView& view,
                                        const ChannelAxis& channels) {
  if (!affine_source(model, view)) return std::nullopt;
  if (view.node.is("BatchNormalization")) {
    if (channels.axis != 1 || is_training_norm(view)) return std::nullopt;
    return normalization_of(model, view, channels.count);
  }
  const TensorPtr operand = affine_operand(model, view);
  const Dims& dims = operand->dims;
  const size_t from_end = channels.rank - channels.axis;
  const bool per_channel = dims.size() >= from_end && operand->count() == channels.count &&
                           std::cmp_equal(dims[dims.size() - from_end], channels.count);
  if (dims.size() > channels.rank || (!per_channel && operand->count() != 1)) return std::nullopt;
  Affine affine = arithmetic_of(model, view);
  for (std::vector<double>* part : {&affine.scale, &affine.shift}) {
    if (part->size() == 1) part->resize(channels.count, double{part->front()});
  }
  return affine;
}

bool is_training_norm(const NodeView& view) {
  return view.node.is("BatchNormalization") &&
         (view.integer("training_mode", 0) != 0 || view.node.outputs.size() > 1 ||
          (view.opset < 7 && view.integer("is_test", 0) == 0));
}

std::optional<std::vector<double>> constant_vector(const Model& model, ValueId value,
                                                   uint64_t count) {
  const TensorPtr tensor = constant_tensor(model, value);
  if (!tensor || !is_numeric(*tensor) || tensor->dims != Dims{static_cast<int64_t>(count)})
    return std::nullopt;
  return read_numbers(*tensor);
}

TensorPtr tensor_of_numbers(ElementType type, Dims dims, const std::vector<double>& values) {
  if (type == ElementType::int64)
    return make_tensor(type, std::move(dims), std::vector<int64_t>(values.begin(), values.end()));
  const TensorPtr wide = make_tensor(ElementType::float64, std::move(dims), values);
  return converted(wide, type);
}

bool fit_in_type(const std::vector<double>& values, ElementType type) {
  constexpr double largest_half = 65504;
  const double largest = type == ElementType::float16   ? largest_half
                         : type == ElementType::float64 ? std::numeric_limits<double>::max()
                                                        : std::numeric_limits<float>::max();
  return std::ranges::none_of(
      values, [&](double value) { return std::isfinite(value) && std::abs(value) > largest; });
}

bool is_swallowed(double first, double second, ElementType type) {
  if (!is_floating(type) || first == 0 || second == 0) return false;
  const bool is_half = type == ElementType::float16;
  const double larger = std::abs(first) > std::abs(second) ? first : second;
  const double smaller = std::abs(first) > std::abs(second) ? second : first;
  const double stored = read_numbers(*tensor_of_numbers(type, {}, {larger + smaller}))[0];
  return std::abs(stored - larger - smaller) > std::abs(smaller) * (is_half ? 0x1p-3 : 0x1p-10);
}

bool is_rounding_decisive(const Model& model, ValueId value) {
  constexpr size_t most_followed = 256;
  std::set<ValueId> seen{value};
  for (std::vector pending{value}; !pending.empty();) {
    const Value& current = model.value(pending.back());
    pending.pop_back();
    if (seen.size() > most_followed || (current.is_output() && current.graph != main_graph))
      return true;
    for (const Use& use : current.uses) {
      const Node& reader = model.node(use.node);
      if (magnifies_rounding(reader, use.input)) return true;
      if (!hands_rounding_on(reader)) continue;
      for (const ValueId output : reader.outputs) {
        if (output && seen.insert(output).second) pending.push_back(output);
      }
    }
  }
  return false;
}

}  // namespace tare
