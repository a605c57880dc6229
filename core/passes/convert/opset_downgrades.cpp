#include "core/passes/convert/opset_downgrades.h"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "core/ir/queries.h"
#include "core/onnx/schemas.h"
#include "core/passes/convert/opset_hazards.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

using Integers = std::vector<int64_t>;

bool has_default_value(const Attribute& attribute, const OperatorSchema& schema) {
  if (attribute.is_reference()) return false;
  if (attribute.name == "dilations")
    return std::ranges::all_of(attribute.integers, [](int64_t each) { return each == 1; });
  const auto declared =
      std::ranges::find(schema.attributes, attribute.name, &AttributeSchema::name);
  if (declared == schema.attributes.end()) return false;
  const std::string& fallback = declared->default_value;
  if (attribute.kind == AttributeKind::string) return attribute.strings == std::vector{fallback};
  if (attribute.kind == AttributeKind::real)
    return fallback == fmt::format("{}", attribute.reals.empty() ? 0 : attribute.reals[0]);
  return attribute.kind == AttributeKind::integer &&
         fallback == std::to_string(attribute.integers.empty() ? 0 : attribute.integers[0]);
}

/// Changes a copy of the node step by step. Each step is named for the opset that it leaves.
class NodeDowngrader {
 public:
  NodeDowngrader(Rewrite& rewrite, const Model& before, const Model& model, NodeId id,
                 const Facts& facts)
      : rewrite_(rewrite),
        model_(model),
        node_(model.node(id)),
        schema_(find_schema(before, node_.graph, "", node_.op_type)),
        view_{node_, opset_version(before, node_.graph).value_or(0), facts},
        data_(facts[node_.input(0)]),
        target_(opset_version(model, node_.graph).value_or(0)) {}

  bool run() && {
    if (schema_ == nullptr) {
      // ONNX Runtime has these in the standard domain at every opset.
      refuse_if(!node_.op_type.ends_with("LayerNormalization"),
                "it is not a standard operator at the model's opset");
      return false;
    }
    const bool refers = std::ranges::any_of(node_.attributes, &Attribute::is_reference);
    for (; view_.opset > target_ && !is_refused_; --view_.opset) step_from(view_.opset);
    if (refers && was_looked_at_) refuse("an attribute is its caller's; add the inline pass");
    if (!is_refused_) fit_to_schema();
    if (is_refused_ || !changed_) return false;
    replace();
    return true;
  }

 private:
  void step_from(int64_t version) {
    switch (version) {
      case 29:
        return refuse_if(is({"Gemm"}) && data_.rank() != 2, "its input may not be a matrix");
      case 25:
        return refuse_if(is({"Attention"}), "ONNX Runtime then treats its hidden rows differently");
      case 24:
        return from_24();
      case 22:
        return refuse_if(
            is({"AveragePool", "MaxPool", "LpPool"}) && may_start_window_in_padding(view_),
            "it would gain a last window that starts beyond its input");
      case 21:
        return from_21();
      case 20:
        return from_20();
      case 19:
        return from_19();
      case 18:
        return from_18();
      case 16:
        return from_16();
      case 15:
        return from_15();
      case 14:
        return from_14();
      case 13:
        return from_13();
      case 12:
        return from_12();
      case 11:
        return from_11();
      case 10:
        return from_10();
      default:
        return;
    }
  }

  void from_24() {
    const ElementType type = view_.facts[node_.output(0)].element;
    refuse_if(has_trait(node_, Trait::cast) && view_.integer("saturate", 1) != 0 &&
                  (type == ElementType::float8e4m3fnuz || type == ElementType::float8e5m2fnuz),
              "it would turn infinity into NaN");
  }

  void from_21() {
    refuse_if(is({"GroupNormalization"}), "its scale and bias would be per group");
    if (!is({"QuantizeLinear"}) || view_.integer("output_dtype", 0) == 0) return;
    // Until then, the zero point's type is the result's.
    const auto type = static_cast<ElementType>(view_.integer("output_dtype", 0));
    const auto dims = view_.input(1).fixed_dims();
    if (!node_.input(2) && type != ElementType::uint8) {
      if (!dims || type != ElementType::int8 ||
          element_count(*dims).value_or(UINT64_MAX) > (1U << 20))
        return;
      set_input(2, rewrite_.constant(
                       make_tensor(type, *dims, std::vector<int8_t>(*element_count(*dims)))));
    }
    drop("output_dtype");
  }

  void from_20() {
    if (is({"DFT"})) {
      const Integers axis = node_.input(2) ? take_integers(2, "axis") : Integers{-2};
      if (axis.size() == 1) set(integer_attribute("axis", from_front(axis[0], data_.rank())));
    } else if (is({"GridSample"})) {
      refuse_if(data_.rank() != 4, "its input may not have four axes");
      const std::string mode(view_.text("mode", "linear"));
      set(string_attribute("mode", mode == "nearest" ? mode : "bi" + mode));
    }
  }

  void from_19() {
    refuse_if(is({"AveragePool"}) && averages_padding_differently(model_, view_),
              "ONNX Runtime then counts its padding differently");
    if (is({"Pad"})) refuse_choice("mode", "wrap");
    if (is({"Resize"})) refuse_choice("coordinate_transformation_mode", "half_pixel_symmetric");
  }

  void from_18() {
    if (has_trait(node_, Trait::reduction) && node_.op_type != "ReduceSum") reduced_axes_to_list();
    if (is({"Split"}) && node_.attribute("num_outputs")) state_split_lengths();
    if (is({"Pad"}) && node_.input(3)) pad_all_axes();
    if (is({"Resize"}) && node_.attribute("axes")) resize_all_axes();
    if (!is({"ScatterElements", "ScatterND"})) return;
    refuse_choice("reduction", "max");
    refuse_choice("reduction", "min");
  }

  void reduced_axes_to_list() {
    input_to_list(1, "axes");
    if (node_.attribute("axes")) return drop("noop_with_empty_axes");
    if (view_.integer("noop_with_empty_axes", 0) == 0 ||
        !is({"ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum"}))
      return;
    node_.attributes.clear();
    rename("Identity");
  }

  /// The axes that are not named get a scale of 1, or the size that they have.
  void resize_all_axes() {
    const size_t input = node_.input(3) ? 3 : 2;
    const TensorPtr given = constant_tensor(model_, node_.input(input));
    const Integers axes = node_.attribute("axes")->integers;
    if (!given || !is_numeric(*given) || given->count() != axes.size() ||
        view_.text("coordinate_transformation_mode", "") == "tf_crop_and_resize")
      return refuse("it names its axes, and its scales or sizes are not constant");
    if (!data_.rank()) return refuse(unknown_rank);
    std::vector<double> all(*data_.rank(), 1);
    for (size_t axis = 0; axis < all.size() && input == 3; ++axis)
      all[axis] = static_cast<double>((*data_.dims)[axis].number().value_or(-1));
    const std::vector<double> values = read_numbers(*given);
    for (size_t index = 0; index < axes.size(); ++index) {
      const auto axis = normalized_axis(axes[index], all.size());
      if (!axis) return refuse(unknown_rank);
      all[*axis] = values[index];
    }
    if (std::ranges::count(all, -1) > 0)
      return refuse("the size of an axis that it leaves is open; fix it with --shape");
    const Dims dims{std::ssize(all)};
    set_input(input, input == 3
                         ? rewrite_.integers(Integers(all.begin(), all.end()))
                         : rewrite_.constant(converted(make_tensor(ElementType::float64, dims, all),
                                                       ElementType::float32)));
    drop("axes");
  }

  /// With `num_outputs` the last part may be shorter. Without, all must be equal.
  void state_split_lengths() {
    drop("num_outputs");
    const int64_t parts = std::ssize(node_.outputs);
    const int64_t axis = view_.integer("axis", 0);
    const auto place = normalized_axis(axis, data_.rank().value_or(0));
    if (parts < 2) return;
    if (const auto size = place ? (*data_.dims)[*place].number() : std::nullopt) {
      if (*size % parts == 0) return;
      Integers lengths(parts, *size / parts + 1);
      lengths.back() = *size - lengths[0] * (parts - 1);
      return set_input(1, rewrite_.integers(lengths));
    }
    if (target_ < 13) return refuse("the size that it splits is open; fix it with --shape");
    const auto op = [&](const char* name, ValueId left, int64_t right) {
      return rewrite_.add(name, {left, rewrite_.integers({right})});
    };
    const ValueId size = op("Gather", rewrite_.add("Shape", {node_.input(0)}), axis);
    std::vector lengths(parts, op("Div", op("Add", size, parts - 1), parts));
    lengths.back() = rewrite_.add("Sub", {size, op("Mul", lengths[0], parts - 1)});
    set_input(1, rewrite_.add("Concat", lengths, {integer_attribute("axis", 0)}));
  }

  void pad_all_axes() {
    const Integers axes = take_integers(3, "axes");
    const Integers given = take_integers(1, "pads");
    const size_t rank = data_.rank().value_or(0);
    Integers pads(2 * rank);
    for (size_t index = 0; index < axes.size(); ++index) {
      const auto axis = normalized_axis(axes[index], rank);
      if (!axis || given.size() != 2 * axes.size()) return refuse(unknown_rank);
      pads[*axis] = given[index];
      pads[*axis + rank] = given[index + axes.size()];
    }
    set_input(1, rewrite_.integers(pads));
  }

  void from_16() {
    if (!is({"RoiAlign"})) return;
    refuse_if(view_.text("coordinate_transformation_mode", "") != "output_half_pixel",
              "its coordinates would shift by half a pixel");
    drop("coordinate_transformation_mode");
  }

  void from_15() {
    if (!is({"Shape"})) return;
    const int64_t start = view_.integer("start", 0);
    const int64_t end = view_.integer("end", INT64_MAX);
    drop("start");
    drop("end");
    if (start == 0 && end == INT64_MAX) return;
    // The later steps convert this Slice.
    const ValueId shape = rewrite_.add("Shape", {node_.input(0)});
    node_.op_type = "Slice";
    node_.inputs = {shape, rewrite_.integers({start}), rewrite_.integers({end})};
  }

  void from_14() {
    refuse_if(is({"BatchNormalization"}) && node_.outputs.size() > 1, "it is in training mode");
    if (!is({"Reshape"}) || view_.integer("allowzero", 0) == 0) return;
    // Beside a -1 there may be no 0. Elsewhere a 0 is harmless if it would copy a 0.
    const std::optional<Exprs>& sizes = view_.input(1).items;
    bool is_safe = sizes.has_value();
    for (size_t axis = 0; sizes && axis < sizes->size(); ++axis) {
      const Expr size = (*sizes)[axis];
      is_safe &= view_.facts.expressions.is_positive(size) ||
                 (size != 0 && std::ranges::count(*sizes, Expr(-1)) > 0) ||
                 (axis < data_.rank().value_or(0) && (*data_.dims)[axis] == size);
    }
    refuse_if(!is_safe,
              "a size in its target may be 0, which would then copy another; fix the "
              "sizes with --shape");
    drop("allowzero");
  }

  void from_13() {
    if (is({"Squeeze"}) && node_.input(1) && integers_at(1) == Integers{})
      return refuse("its list of axes is empty");
    if (is({"Squeeze", "Unsqueeze"})) input_to_list(1, "axes");
    if (is({"ReduceSum"})) reduced_axes_to_list();
    if (is({"Split"})) input_to_list(1, "split");
    if (is({"Softmax", "LogSoftmax", "Hardmax"})) softmax_from_13();
    if (is({"QuantizeLinear", "DequantizeLinear"})) {
      const auto scales = view_.input(1).fixed_dims();
      refuse_if(!scales || element_count(*scales) != 1, "it may have a scale for each channel");
      drop("axis");
    }
    for (const size_t input : {1, 2}) {
      if (is({"Resize"}) && !node_.input(input))
        set_input(input,
                  rewrite_.constant(make_tensor(ElementType::float32, {0}, memory_payload({}))));
    }
  }

  /// Until then these worked on all axes from `axis` on, so the one that is meant must be last.
  void softmax_from_13() {
    const int64_t given = view_.integer("axis", -1);
    if (given == -1) return set(integer_attribute("axis", -1));
    const auto axis = normalized_axis(given, data_.rank().value_or(0));
    if (!axis) return refuse(unknown_rank);
    const auto later = data_.dims->begin() + static_cast<ptrdiff_t>(*axis) + 1;
    if (std::all_of(later, data_.dims->end(), [](Expr size) { return size == 1; })) return;
    swap_.resize(*data_.rank());
    std::iota(swap_.begin(), swap_.end(), 0);
    std::swap(swap_[*axis], swap_.back());
    set(integer_attribute("axis", std::ssize(swap_) - 1));
  }

  void from_12() {
    if (node_.is("Constant") && !node_.attribute("value") && !node_.attribute("sparse_value")) {
      const TensorPtr tensor = stored_tensor(model_, node_.output(0));
      if (!is({"Constant"}) || !tensor) return;
      node_.attributes.clear();
      set(tensor_attribute("value", tensor));
    }
    const ElementType exponent = view_.input(1).element;
    if (is({"Pow"}) && is_floating(data_.element) && exponent != ElementType::undefined &&
        bit_width(data_.element) >= 32 && exponent != data_.element)
      set_input(1, rewrite_.cast(node_.input(1), exponent, data_.element));
    if (!is({"Dropout"})) return;
    refuse_if(node_.input(2) && integers_at(2) != Integers{0}, "it may be in training mode");
    refuse_if(uses_mask(), "ONNX Runtime then fills its mask with false, not true");
    // Outside training, the ratio has no effect.
    node_.inputs.resize(1);
    drop("seed");
    changed_ = true;
  }

  void from_11() {
    if (is({"Clip"})) {
      input_to_real(1, "min");
      input_to_real(2, "max");
    } else if (is({"Pad"})) {
      input_to_list(1, "pads");
      input_to_real(2, "value");
    } else if (is({"Gemm"}) && !node_.input(2)) {
      if (!is_floating(data_.element)) return refuse("it needs a bias, whose type is not known");
      const TensorPtr zero = make_tensor(ElementType::float32, {1}, std::vector<float>{0});
      set_input(2, rewrite_.constant(converted(zero, data_.element)));
    } else if (is({"Resize"})) {
      resize_from_11();
    } else if (is({"Gather", "ScatterElements"})) {
      count_indices_from_front();
    }
    refuse_if(is({"OneHot"}), "it would treat negative indices differently");
    count_axes_from_front();
    if (is({"ScatterElements"})) rename("Scatter");
  }

  void resize_from_11() {
    const std::string_view mode = view_.text("mode", "nearest");
    refuse_if(view_.text("coordinate_transformation_mode", "") != "asymmetric" || mode == "cubic" ||
                  (mode == "nearest" && view_.text("nearest_mode", "") != "floor"),
              "the older one maps coordinates in another way");
    refuse_if(node_.input(3) && view_.input(3).fixed_dims() != Dims{0},
              "the older one takes scales, and no sizes");
    const TensorPtr scales = constant_tensor(model_, node_.input(2));
    const bool enlarges = scales && is_numeric(*scales) && scales->count() > 0 &&
                          scales->bytes() <= small_tensor_bytes &&
                          std::ranges::min(read_numbers(*scales)) >= 1;
    refuse_if(!enlarges && (mode == "nearest" || target_ < 10), "it may shrink its input");
    node_.inputs = {node_.input(0), node_.input(2)};
    for (const char* name : {"coordinate_transformation_mode", "nearest_mode", "cubic_coeff_a"})
      drop(name);
  }

  void count_indices_from_front() {
    std::optional<Integers> indices = integers_at(1);
    if (!indices || std::ranges::none_of(*indices, [](int64_t index) { return index < 0; })) return;
    const auto axis = normalized_axis(view_.integer("axis", 0), data_.rank().value_or(0));
    const auto size = axis ? (*data_.dims)[*axis].number() : std::nullopt;
    const auto dims = view_.input(1).fixed_dims();
    if (!size || !dims) return refuse("it counts from the end of an axis whose size is open");
    for (int64_t& index : *indices) index += index < 0 ? *size : 0;
    set_input(1, rewrite_.constant(make_tensor(ElementType::int64, *dims, *indices)));
  }

  void count_axes_from_front() {
    const auto is_negative = [](int64_t axis) { return axis < 0; };
    const auto rank = is({"Unsqueeze"}) ? view_.facts[node_.output(0)].rank() : data_.rank();
    for (Attribute& attribute : node_.attributes) {
      if (attribute.name != "axis" && !attribute.name.ends_with("axes")) continue;
      was_looked_at_ = true;
      if (std::ranges::none_of(attribute.integers, is_negative)) continue;
      refuse_if(is({"Scan"}), "it counts an axis from the end");
      for (int64_t& axis : attribute.integers) axis = from_front(axis, rank);
      changed_ = true;
    }
    if (!is({"Slice"}) || !node_.input(3)) return;
    Integers axes = integers_at(3).value_or(Integers{});
    if (std::ranges::none_of(axes, is_negative)) return;
    for (int64_t& axis : axes) axis = from_front(axis, rank);
    const TensorPtr wide = make_tensor(ElementType::int64, {std::ssize(axes)}, axes);
    const bool is_narrow = view_.input(3).element == ElementType::int32;
    set_input(3, rewrite_.constant(is_narrow ? converted(wide, ElementType::int32) : wide));
  }

  void from_10() {
    if (is({"Slice"})) {
      const Integers steps = node_.input(4) ? take_integers(4, "steps") : Integers{};
      refuse_if(std::ranges::count(steps, 1) != std::ssize(steps), "it has steps");
      input_to_list(1, "starts");
      input_to_list(2, "ends");
      input_to_list(3, "axes");
    } else if (is({"TopK"})) {
      const Integers count = take_integers(1, "k");
      if (count.size() == 1) set(integer_attribute("k", count[0]));
    } else if (is({"Resize"})) {
      refuse_if(schema_->since_version == 10, "it may shrink its input");
      rename("Upsample");
    }
    refuse_if(is({"Dropout"}) && uses_mask(), "its mask would change type");
  }

  void fit_to_schema() {
    const OperatorSchema* older = find_schema(model_, node_.graph, "", node_.op_type);
    if (older == nullptr) return refuse(fmt::format("the older opset has no {}", node_.op_type));
    while (node_.inputs.size() > older->inputs.size() && !node_.inputs.back()) {
      node_.inputs.pop_back();
      changed_ = true;
    }
    for (const Attribute& attribute : std::vector(node_.attributes)) {
      if (std::ranges::count(older->attributes, attribute.name, &AttributeSchema::name) > 0)
        continue;
      if (!has_default_value(attribute, *schema_))
        refuse(fmt::format("the older one has no attribute {}", attribute.name));
      drop(attribute.name);
    }
  }

  void replace() {
    while (!node_.inputs.empty() && !node_.inputs.back()) node_.inputs.pop_back();
    if (swap_.empty()) return static_cast<void>(rewrite_.add(std::move(node_), 0));
    const ValueId output = node_.output(0);
    const std::vector order{integers_attribute("perm", swap_)};
    node_.inputs = {rewrite_.add("Transpose", {node_.input(0)}, order)};
    node_.outputs.clear();
    rewrite_.replace(output, rewrite_.add("Transpose", rewrite_.add(std::move(node_)), order));
  }

  bool is(std::initializer_list<std::string_view> ops) {
    const bool matches = std::ranges::count(ops, node_.op_type) > 0;
    was_looked_at_ |= matches;
    return matches;
  }

  bool uses_mask() const { return node_.output(1) && model_.value(node_.output(1)).is_used(); }

  void refuse(std::string reason) {
    rewrite_.refuse(std::move(reason));
    is_refused_ = true;
  }

  void refuse_if(bool condition, const char* reason) {
    if (condition) refuse(reason);
  }

  void refuse_choice(std::string_view attribute, std::string_view choice) {
    if (view_.text(attribute, "") == choice)
      refuse(fmt::format("the older one has no {} \"{}\"", attribute, choice));
  }

  int64_t from_front(int64_t axis, std::optional<size_t> rank) {
    refuse_if(axis < 0 && !rank, unknown_rank);
    return axis < 0 ? axis + static_cast<int64_t>(rank.value_or(0)) : axis;
  }

  void rename(const char* op) {
    node_.op_type = op;
    changed_ = true;
  }

  void drop(std::string_view name) {
    changed_ |= std::erase_if(node_.attributes,
                              [&](const Attribute& each) { return each.name == name; }) > 0;
  }

  void set(Attribute attribute) {
    drop(attribute.name);
    node_.attributes.push_back(std::move(attribute));
    changed_ = true;
  }

  void set_input(size_t index, ValueId value) {
    node_.inputs.resize(std::max(node_.inputs.size(), index + 1));
    node_.inputs[index] = value;
    changed_ = true;
  }

  std::optional<Integers> integers_at(size_t index) const {
    // A constant that an earlier step added is not among the facts.
    const TensorPtr tensor = constant_tensor(model_, node_.input(index));
    return tensor ? tensor_fact(*tensor).numbers() : view_.input(index).numbers();
  }

  Integers take_integers(size_t index, std::string_view name) {
    const std::optional<Integers> values = integers_at(index);
    if (!values) refuse(fmt::format("its input {} is not constant", name));
    set_input(index, {});
    return values.value_or(Integers{});
  }

  void input_to_list(size_t index, const char* name) {
    if (!node_.input(index)) return;
    Integers values = take_integers(index, name);
    if (!values.empty()) set(integers_attribute(name, std::move(values)));
  }

  void input_to_real(size_t index, const char* name) {
    if (!node_.input(index)) return;
    const TensorPtr tensor = constant_tensor(model_, node_.input(index));
    if (!tensor || !is_numeric(*tensor) || tensor->count() != 1)
      return refuse(fmt::format("its input {} is not constant", name));
    const double value = read_numbers(*tensor)[0];
    refuse_if(tensor->type == ElementType::float64 && static_cast<float>(value) != value,
              "a float32 attribute cannot hold its constant");
    set_input(index, {});
    set(real_attribute(name, static_cast<float>(value)));
  }

  static constexpr const char* unknown_rank = "its input's rank is not known";

  Rewrite& rewrite_;
  const Model& model_;
  Node node_;
  /// At the opset that the node was written for.
  const OperatorSchema* schema_;
  /// Of `node_`, at the opset that it has reached.
  NodeView view_;
  const Fact& data_;
  int64_t target_;
  /// If not empty, the node runs between two Transposes of this order.
  Integers swap_;
  bool changed_ = false;
  bool is_refused_ = false;
  /// A step concerned the operator, and may have read an attribute.
  bool was_looked_at_ = false;
};

}  // namespace

bool downgrade_node(Rewrite& rewrite, const Model& before, const Model& model, NodeId node,
                    const Facts& facts) {
  return NodeDowngrader(rewrite, before, model, node, facts).run();
}

}  // namespace tare
