#include "core/passes/convert/opset_hazards.h"

#include <algorithm>
#include <functional>
#include <set>

#include "core/ir/queries.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// An element of a list attribute, or the default where the list is omitted or too short.
int64_t listed(const Node& node, std::string_view name, size_t index, int64_t fallback) {
  const Attribute* list = node.attribute(name);
  return list && index < list->integers.size() ? list->integers[index] : fallback;
}

size_t pooled_axes(const Node& pool) {
  const Attribute* window = pool.attribute("kernel_shape");
  return window ? window->integers.size() : 0;
}

bool has_callers_attribute(const Node& node) {
  return std::ranges::any_of(node.attributes, &Attribute::is_reference);
}

bool window_exceeds_input(const NodeView& pool) {
  const size_t axes = pooled_axes(pool.node);
  if (pool.input(0).rank() != axes + 2) return false;
  for (size_t axis = 0; axis < axes; ++axis) {
    const auto size = (*pool.input(0).dims)[axis + 2].number();
    // As doubles, since a file may hold any number.
    const auto given = [&](std::string_view name, size_t index) {
      return static_cast<double>(listed(pool.node, name, index, 0));
    };
    const double uncovered =
        given("kernel_shape", axis) - given("pads", axis) - given("pads", axis + axes);
    if (size && static_cast<double>(*size) < uncovered) return true;
  }
  return false;
}

/// The input that a node may just pass on, or an empty id. The runtime removes such nodes first.
ValueId input_passed_on(const Model& model, const Node& node) {
  if (node.is("Identity") || node.is("Dropout") || node.is("Cast") || node.is("Expand"))
    return node.input(0);
  const bool adds = node.is("Add") || node.is("Sub");
  if (!adds && !node.is("Mul") && !node.is("Div")) return {};
  for (const size_t side : {0, 1}) {
    const TensorPtr operand = node.input(side) ? constant_tensor(model, node.input(side)) : nullptr;
    if (operand && is_numeric(*operand) && operand->count() == 1 &&
        read_numbers(*operand)[0] == (adds ? 0 : 1)) {
      return node.input(1 - side);
    }
  }
  return {};
}

bool comes_from_pad(const Model& model, ValueId value) {
  while (value && model.value(value).producer) {
    const Node& source = model.node(model.value(value).producer);
    if (source.is("Pad")) return true;
    value = input_passed_on(model, source);
  }
  return false;
}

/// Whether the value is rearranged, and the result is needed as floats.
bool is_rearranged_as_floats(const Model& model, ValueId start) {
  static const std::set<std::string_view> rearranging{"Transpose", "Reshape", "Squeeze",
                                                      "Unsqueeze", "Slice",   "MaxPool"};
  const auto quantizes = [&](const Use& use) { return model.node(use.node).is("QuantizeLinear"); };
  std::vector<ValueId> pending{start};
  while (!pending.empty()) {
    const ValueId value = pending.back();
    pending.pop_back();
    for (const NodeId id : readers(model, value)) {
      const Node& reader = model.node(id);
      if (!reader.is_standard() || !reader.output(0)) continue;
      if (input_passed_on(model, reader) == value) pending.push_back(reader.output(0));
      const Value& result = model.value(reader.output(0));
      if (rearranging.contains(reader.op_type) &&
          (result.is_output() || !std::ranges::all_of(result.uses, quantizes))) {
        return true;
      }
    }
  }
  return false;
}

}  // namespace

bool averages_padding_differently(const Model& model, const NodeView& pool) {
  if (has_callers_attribute(pool.node)) return true;
  const bool rounds_up = pool.integer("ceil_mode", 0) != 0;
  // The runtime moves a Pad into the pooling, where it then counts.
  if (pool.integer("count_include_pad", 0) == 0)
    return rounds_up && comes_from_pad(model, pool.node.input(0));
  const Attribute* pads = pool.node.attribute("pads");
  const bool is_uneven = pool.text("auto_pad", "").starts_with("SAME") ||
                         (pads && std::ranges::adjacent_find(pads->integers, std::not_equal_to()) !=
                                      pads->integers.end());
  return rounds_up || (is_uneven && pooled_axes(pool.node) > 1) || window_exceeds_input(pool);
}

bool may_start_window_in_padding(const NodeView& pool) {
  const Node& node = pool.node;
  if (!node.attribute("ceil_mode")) return false;
  if (has_callers_attribute(node)) return true;
  if (pool.integer("ceil_mode", 0) == 0) return false;
  const size_t axes = pooled_axes(node);
  for (size_t axis = 0; axis < axes; ++axis) {
    // Rounding up lets a window stick out by a stride less one, beyond the padding.
    const double overhang = static_cast<double>(listed(node, "strides", axis, 1)) - 1 +
                            static_cast<double>(listed(node, "pads", axis + axes, 0));
    if (overhang >= static_cast<double>(listed(node, "kernel_shape", axis, 1))) return true;
  }
  return false;
}

bool is_signed_before_layout_change(const Model& model, const NodeView& dequantize) {
  const Node& node = dequantize.node;
  const TensorPtr scale = node.input(1) ? constant_tensor(model, node.input(1)) : nullptr;
  const TensorPtr zero = node.input(2) ? constant_tensor(model, node.input(2)) : nullptr;
  return scale && scale->count() == 1 && zero && zero->type == ElementType::int8 && node.input(0) &&
         node.output(0) && !constant_tensor(model, node.input(0)) &&
         is_rearranged_as_floats(model, node.output(0));
}

}  // namespace tare
