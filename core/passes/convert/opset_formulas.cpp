#include "core/passes/convert/opset_formulas.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// Each formula gives the node's result, or an empty id after refusing.
class Formulas {
 public:
  Formulas(Rewrite& rewrite, const NodeView& view)
      : rewrite_(rewrite),
        node_(view.node),
        view_{node_, view.opset, view.facts},
        x_(node_.input(0)),
        type_(view.input(0).element) {}

  ValueId layer_normalization() { return normalized(true); }
  ValueId rms_normalization() { return normalized(false); }

  ValueId gelu() {
    ValueId curve;
    if (view_.text("approximate", "none") == "tanh") {
      const ValueId cube = op("Mul", op("Mul", x_, x_), x_);
      const ValueId inner = op("Add", x_, op("Mul", cube, number(0.044715)));
      curve = op("Tanh", op("Mul", inner, number(std::sqrt(2 / std::numbers::pi))));
    } else {
      curve = op("Erf", op("Div", x_, number(std::numbers::sqrt2)));
    }
    const ValueId product = op("Mul", x_, op("Add", curve, number(1)));
    return op("Mul", product, number(0.5));
  }

  ValueId mish() { return op("Mul", x_, op("Tanh", op("Softplus", x_))); }

  ValueId swish() {
    const float alpha = view_.real("alpha", 1);
    return op("Mul", x_, op("Sigmoid", alpha == 1 ? x_ : op("Mul", x_, number(alpha))));
  }

  ValueId hard_swish() {
    return op("Mul", x_,
              rewrite_.add("HardSigmoid", {x_},
                           {real_attribute("alpha", 1.0F / 6), real_attribute("beta", 0.5F)}));
  }

  ValueId cast_like() {
    const ElementType type = view_.input(1).element;
    if (type == ElementType::undefined) return refuse("the type to cast to is not known");
    std::vector<Attribute> attributes = node_.attributes;
    attributes.push_back(integer_attribute("to", static_cast<int64_t>(type)));
    return rewrite_.add("Cast", {x_}, std::move(attributes));
  }

  ValueId greater_or_equal() { return or_equal("Greater", "Less"); }
  ValueId less_or_equal() { return or_equal("Less", "Greater"); }

  /// Keeps the elements whose column, less their row, is on one side of the diagonal.
  ValueId trilu() {
    const ValueId shape = op("Shape", x_);
    const auto indices = [&](int64_t axis) {
      const ValueId size = op("Gather", shape, integer(axis));
      return rewrite_.add("Range", {integer(0), size, integer(1)});
    };
    const ValueId rows = op("Unsqueeze", indices(-2), rewrite_.integers({1}));
    const ValueId offsets = op("Sub", indices(-1), rows);
    const ValueId is_cut = op(view_.integer("upper", 1) != 0 ? "Less" : "Greater", offsets,
                              node_.input(1) ? node_.input(1) : integer(0));
    if (type_ == ElementType::boolean) return op("And", op("Not", is_cut), x_);
    return rewrite_.add("Where",
                        {is_cut, type_ == ElementType::int64 ? integer(0) : number(0), x_});
  }

 private:
  ValueId refuse(const char* reason) {
    rewrite_.refuse(reason);
    return {};
  }

  ValueId op(const char* name, auto... inputs) { return rewrite_.add(name, {inputs...}); }

  ValueId integer(int64_t value) {
    return rewrite_.constant(make_tensor(ElementType::int64, {}, std::vector{value}));
  }

  ValueId number(double value) {
    using enum ElementType;
    constexpr std::array types{float32, float64, float16, bfloat16, int32};
    if (std::ranges::count(types, type_) == 0) return refuse("its input's type is not known");
    const TensorPtr exact = make_tensor(float64, {}, std::vector{value});
    return rewrite_.constant(type_ == float64 ? exact : converted(exact, type_));
  }

  ValueId or_equal(const char* strict, const char* opposite) {
    const ValueId other = node_.input(1);
    // The opposite comparison is false for a NaN too.
    if (type_ != ElementType::undefined && !is_floating(type_))
      return op("Not", op(opposite, x_, other));
    const ValueId beyond = op(strict, x_, other);
    return op("Or", beyond, op("Equal", x_, other));
  }

  ValueId mean(ValueId value, const std::vector<int64_t>& axes) {
    if (view_.opset >= 18) return op("ReduceMean", value, rewrite_.integers(axes));
    return rewrite_.add("ReduceMean", {value}, {integers_attribute("axes", axes)});
  }

  ValueId normalized(bool centres) {
    int64_t axis = view_.integer("axis", -1);
    if (axis >= 0) axis -= static_cast<int64_t>(view_.input(0).rank().value_or(0));
    if (axis >= 0 || axis < -64) return refuse("its input's rank is not known");
    if (!is_floating(type_)) return refuse("its input's type is not known");
    if (view_.integer("stash_type", 1) != 1) return refuse("it does not compute in float32");
    std::vector<int64_t> axes(-axis);
    std::iota(axes.begin(), axes.end(), axis);

    const ElementType own = type_;
    if (own != ElementType::float64) type_ = ElementType::float32;
    ValueId value = rewrite_.cast(x_, own, type_);
    if (centres) value = op("Sub", value, mean(value, axes));
    const ValueId variance = mean(op("Pow", value, number(2)), axes);
    const ValueId deviation = op("Sqrt", op("Add", variance, number(view_.real("epsilon", 1e-5F))));
    // The scale of an RMSNormalization may have another type, which the result then has too.
    const ElementType scale = view_.input(1).element;
    value = rewrite_.cast(op("Div", value, deviation), type_,
                          scale == ElementType::undefined ? own : scale);
    value = op("Mul", value, node_.input(1));
    return node_.input(2) ? op("Add", value, node_.input(2)) : value;
  }

  Rewrite& rewrite_;
  Node node_;
  NodeView view_;
  ValueId x_;
  /// Of the constants.
  ElementType type_;
};

struct Formula {
  std::string_view op_type;
  int64_t since;
  size_t least_inputs;
  ValueId (Formulas::*build)();
};

constexpr Formula formulas[] = {
    {"GreaterOrEqual", 12, 2, &Formulas::greater_or_equal},
    {"LessOrEqual", 12, 2, &Formulas::less_or_equal},
    {"HardSwish", 14, 1, &Formulas::hard_swish},
    {"Trilu", 14, 1, &Formulas::trilu},
    {"CastLike", 15, 2, &Formulas::cast_like},
    {"LayerNormalization", 17, 2, &Formulas::layer_normalization},
    {"Mish", 18, 1, &Formulas::mish},
    {"Gelu", 20, 1, &Formulas::gelu},
    {"RMSNormalization", 23, 2, &Formulas::rms_normalization},
    {"Swish", 24, 1, &Formulas::swish},
};

const Formula* formula_for(const Node& node) {
  const Formula* found = std::ranges::find(formulas, node.op_type, &Formula::op_type);
  return found == std::end(formulas) ? nullptr : found;
}

}  // namespace

bool has_formula(const Node& node, int64_t target) {
  const Formula* formula = formula_for(node);
  return formula != nullptr && formula->since > target;
}

void spell_out(Rewrite& rewrite, const NodeView& view) {
  const Formula& formula = *formula_for(view.node);
  const ValueId output = view.node.output(0);
  if (std::ranges::any_of(view.node.attributes, &Attribute::is_reference))
    return rewrite.refuse("an attribute is its caller's; add the inline pass");
  if (!output || !view.node.input(0) || !view.node.input(formula.least_inputs - 1))
    return rewrite.refuse("it lacks an input or an output");
  Formulas builder(rewrite, view);
  if (const ValueId result = (builder.*formula.build)()) rewrite.replace(output, result);
}

}  // namespace tare
