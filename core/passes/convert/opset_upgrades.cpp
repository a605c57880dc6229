#include "core/passes/convert/opset_upgrades.h"

#include <algorithm>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/onnx/newer_opsets.h"
#include "core/onnx/schemas.h"
#include "core/passes/convert/opset_hazards.h"
#include "core/shapes/node_view.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

class NodeUpgrader {
 public:
  NodeUpgrader(const Model& model, NodeId id, const Facts& facts)
      : model_(model),
        original_{model.node(id), opset_version(model, model.node(id).graph).value_or(0), facts},
        result_{model.node(id)},
        node_(result_.node),
        data_(facts[node_.input(0)]) {}

  UpgradedNode run(int64_t from, int64_t to) && {
    for (int64_t version = from + 1; version <= to && result_.obstacle.empty(); ++version)
      step_to(version);
    return std::move(result_);
  }

 private:
  bool is(std::initializer_list<std::string_view> ops) const {
    return std::ranges::count(ops, node_.op_type) > 0;
  }

  bool uses_second_output() const {
    return node_.output(1) && model_.value(node_.output(1)).is_used();
  }

  void step_to(int64_t version) {
    switch (version) {
      case 9:
        return to_9();
      case 10:
        return to_10();
      case 11:
        return to_11();
      case 12:
        return to_12();
      case 13:
        return to_13();
      case 14:
        return refuse_if(is({"BatchNormalization"}) && node_.outputs.size() > 1,
                         "it is in training mode");
      case 16:
        return is({"RoiAlign"})
                   ? add(string_attribute("coordinate_transformation_mode", "output_half_pixel"))
                   : void();
      case 18:
        return to_18();
      case 19:
        return refuse_if(is({"AveragePool"}) && averages_padding_differently(model_, original_),
                         "ONNX Runtime then counts its padding differently");
      case 20:
        return to_20();
      case 21:
        return to_21();
      case 22:
        return to_22();
      case 24:
        return to_24();
      case 25:
        return refuse_if(is({"Attention"}), "ONNX Runtime then treats its hidden rows differently");
      default:
        return;
    }
  }

  void to_9() {
    refuse_if(is({"Scan"}), "it loses its batch axis");
    if (is({"Upsample"})) list_to_input("scales", 1);
    if (!is({"BatchNormalization"})) return;
    const auto spatial = take("spatial");
    refuse_if(spatial && spatial->integers != std::vector<int64_t>{1}, "it is not spatial");
  }

  void to_10() {
    if (is({"Upsample"})) {
      rename("Resize");
      enlarges_ = true;
    } else if (is({"Slice"})) {
      list_to_input("starts", 1);
      list_to_input("ends", 2);
      list_to_input("axes", 3);
    } else if (is({"TopK"})) {
      list_to_input("k", 1);
    }
    refuse_if(is({"Dropout"}) && uses_second_output(), "its mask changes type");
  }

  void to_11() {
    if (is({"Scatter"})) {
      rename("ScatterElements");
    } else if (is({"Clip"})) {
      scalar_to_input("min", 1, data_.element);
      scalar_to_input("max", 2, data_.element);
    } else if (is({"Pad"})) {
      list_to_input("pads", 1);
      scalar_to_input("value", 2, data_.element);
    } else if (is({"Resize"})) {
      resize_to_11();
    }
  }

  void resize_to_11() {
    const Attribute* mode = node_.attribute("mode");
    const TensorPtr scales = constant_tensor(model_, node_.input(1));
    const bool is_nearest = mode == nullptr || mode->strings != std::vector<std::string>{"linear"};
    enlarges_ |= scales && scales->count() > 0 && std::ranges::min(read_numbers(*scales)) >= 1;
    refuse_if(is_nearest && !enlarges_, "its rounding when it shrinks has no later equivalent");
    node_.inputs = {node_.input(0), {}, node_.input(1)};
    if (result_.constants.contains(1)) result_.constants[2] = result_.constants[1];
    result_.constants[1] = make_tensor(ElementType::float32, {0}, memory_payload({}));
    add(string_attribute("coordinate_transformation_mode", "asymmetric"));
    if (is_nearest) add(string_attribute("nearest_mode", "floor"));
  }

  void to_12() {
    if (!is({"Dropout"})) return;
    scalar_to_input("ratio", 1, ElementType::float32);
    refuse_if(uses_second_output(), "ONNX Runtime then fills its mask with true, not false");
  }

  void to_13() {
    if (is({"Squeeze", "Unsqueeze", "ReduceSum"})) list_to_input("axes", 1);
    if (is({"Split"})) list_to_input("split", 1);
    // An empty attribute counts as omitted. An empty input does not.
    if (is({"Squeeze", "Split"}))
      std::erase_if(result_.constants, [](const auto& each) { return each.second->count() == 0; });
    const Attribute* mapping = node_.attribute("coordinate_transformation_mode");
    refuse_if(is({"Resize"}) && mapping &&
                  (mapping->is_reference() ||
                   mapping->strings == std::vector<std::string>{"tf_half_pixel_for_nn"}),
              "its coordinate mode was dropped");
    refuse_if(is({"Erf"}) && type_name(data_.element).find("int") != std::string::npos,
              "it no longer takes integers");
    if (has_trait(node_, Trait::softmax)) softmax_to_13();
  }

  /// Until now these worked on all axes from `axis` on.
  void softmax_to_13() {
    const auto given = take("axis");
    const int64_t axis = !given ? 1 : given->integers.empty() ? 0 : given->integers[0];
    if (axis == -1 || data_.rank() == static_cast<size_t>(axis + 1)) return;
    result_.flatten_at = axis;
    result_.changed = true;
    // An empty first axis is safe: its 0 copies the flattened one, which is then empty too.
    const ptrdiff_t safe_axes = axis > 0 ? 1 : 0;
    result_.may_be_empty =
        data_.rank().value_or(0) == 0 ||
        std::any_of(data_.dims->begin() + safe_axes, data_.dims->end(), may_be_zero);
  }

  void to_18() {
    if (has_trait(node_, Trait::reduction) && !is({"ReduceSum"})) list_to_input("axes", 1);
    if (!is({"Split"}) || node_.input(1) || result_.constants.contains(1)) return;
    refuse_if(std::ranges::any_of(node_.attributes, &Attribute::is_reference),
              "its axis is its caller's");
    const int64_t axis = original_.integer("axis", 0);
    const auto place = normalized_axis(axis, data_.rank().value_or(0));
    if (place && !may_be_zero((*data_.dims)[*place]))
      return add(integer_attribute("num_outputs", std::ssize(node_.outputs)));
    // ONNX Runtime 1.24 does not split an empty axis by `num_outputs`.
    result_.split_at = axis;
    result_.changed = true;
  }

  void to_20() {
    if (is({"DFT"})) {
      const auto axis = take("axis");
      result_.constants[2] =
          make_tensor(ElementType::int64, {},
                      std::vector<int64_t>{!axis                    ? 1
                                           : axis->integers.empty() ? 0
                                                                    : axis->integers[0]});
      result_.changed = true;
    } else if (auto mode = is({"GridSample"}) ? take("mode") : std::nullopt) {
      if (!mode->strings.empty() && mode->strings[0].starts_with("bi"))
        mode->strings[0].erase(0, 2);
      add(*mode);
    }
  }

  void to_21() {
    refuse_if(is({"GroupNormalization"}),
              "its scale and bias change from per group to per channel");
    if (!is({"DequantizeLinear"}) || !is_signed_before_layout_change(model_, original_)) return;
    // Behind a QuantizeLinear, it is what runtimes choose their integer kernels by.
    const NodeId source = model_.value(node_.input(0)).producer;
    refuse_if((source && model_.node(source).is("QuantizeLinear")) ||
                  original_.input(1).element != ElementType::float32 ||
                  (original_.input(1).rank() != 0 && data_.rank().value_or(0) == 0),
              "ONNX Runtime 1.32 then fails to load int8 values that are rearranged after it");
    result_.spelled_out = result_.changed = true;
  }

  void to_22() {
    refuse_if(is({"RoiAlign", "MaxRoiPool", "GlobalLpPool", "LpNormalization"}) ||
                  (has_trait(node_, Trait::random) && !is({"Dropout"})),
              "ONNX Runtime 1.24 has no kernel for its newer version");
    refuse_if(is({"AveragePool", "MaxPool", "LpPool"}) && may_start_window_in_padding(original_),
              "it then drops a last window that starts beyond its input");
  }

  void to_24() {
    const ElementType type = original_.facts[node_.output(0)].element;
    refuse_if(has_trait(node_, Trait::cast) && original_.integer("saturate", 1) != 0 &&
                  (type == ElementType::float8e4m3fnuz || type == ElementType::float8e5m2fnuz),
              "it then turns infinity into the largest number, not into NaN");
  }

  static bool may_be_zero(Expr size) { return size.number().value_or(0) < 1; }

  void refuse_if(bool condition, const char* reason) {
    if (condition) result_.obstacle = reason;
  }

  void rename(const char* op) {
    node_.op_type = op;
    result_.changed = true;
  }

  void add(Attribute attribute) {
    node_.attributes.push_back(std::move(attribute));
    result_.changed = true;
  }

  std::optional<Attribute> take(std::string_view name) {
    const auto found = std::ranges::find(node_.attributes, name, &Attribute::name);
    if (found == node_.attributes.end()) return std::nullopt;
    Attribute attribute = std::move(*found);
    node_.attributes.erase(found);
    result_.changed = true;
    refuse_if(attribute.is_reference(), "an attribute that must change is its caller's");
    return attribute;
  }

  void list_to_input(std::string_view name, size_t index) {
    const auto list = take(name);
    if (!list) return;
    result_.constants[index] =
        list->reals.empty()
            ? make_tensor(ElementType::int64, {std::ssize(list->integers)}, list->integers)
            : make_tensor(ElementType::float32, {std::ssize(list->reals)}, list->reals);
  }

  void scalar_to_input(std::string_view name, size_t index, ElementType type) {
    auto scalar = take(name);
    if (!scalar) return;
    scalar->reals.resize(1);
    const bool is_plain = type == ElementType::float32 || type == ElementType::float64;
    refuse_if(
        !is_plain,
        "a bound must take the type of its input, which is not known to be float32 or float64");
    if (is_plain)
      result_.constants[index] =
          converted(make_tensor(ElementType::float32, {}, scalar->reals), type);
  }

  const Model& model_;
  /// The node before any step.
  NodeView original_;
  UpgradedNode result_;
  Node& node_;
  const Fact& data_;
  bool enlarges_ = false;
};

}  // namespace

UpgradedNode upgrade_node(const Model& model, NodeId node, int64_t from, int64_t to,
                          const Facts& facts) {
  // ONNX Runtime had these in the standard domain before ONNX did, and keeps them at every opset.
  const bool is_early = model.node(node).op_type.ends_with("LayerNormalization");
  if (!find_schema(model, node) && !is_early && !FunctionIndex(model).callee(model.node(node))) {
    return {.obstacle = "it is not a standard operator at the model's opset"};
  }
  if (schema_fit(model.node(node).op_type, to) == SchemaFit::unknown)
    return {.obstacle = "Tare does not know the operator at the later opset"};
  return NodeUpgrader(model, node, facts).run(from, to);
}

int64_t ir_version_for(int64_t opset) {
  // The first opset of IR versions 4, 5 and so on.
  constexpr std::array<int64_t, 11> first_opsets{9, 10, 11, 12, 15, 19, 21, 23, 24, 25, 28};
  return 3 + (std::ranges::upper_bound(first_opsets, opset) - first_opsets.begin());
}

}  // namespace tare
