// Computes the elements of short integer tensors symbolically: Gather(Shape(x), 0) is "batch".

#include <algorithm>

#include "core/ir/operator_traits.h"
#include "core/shapes/rules.h"

namespace tare {
namespace {

using MaybeExpr = std::optional<Expr>;
using MaybeItems = std::optional<Exprs>;

class ItemRules {
 public:
  ItemRules(const NodeView& view, const Fact& output, size_t count, Expressions& expressions)
      : view_(view),
        op_(view.node.op_type),
        output_(output),
        count_(count),
        math_(expressions),
        data_(view.input(0)) {}

  MaybeItems evaluate() {
    if (op_ == "Shape") return shape();
    if (op_ == "Size") return data_.dims ? MaybeItems({math_.product(*data_.dims)}) : std::nullopt;
    if (op_ == "ConstantOfShape") return filled();
    if (op_ == "Concat") return concat();
    if (op_ == "Identity" || has_trait(view_.node, Trait::reshape)) return data_.items;
    if (!data_.items) return std::nullopt;
    if (op_ == "Gather") return gather();
    if (op_ == "Slice") return slice();
    if (op_ == "Transpose") return transpose();
    if (op_ == "Range") return range();
    if (op_ == "Expand")
      return data_.items->size() == 1 ? Exprs(count_, data_.items->front()) : data_.items;
    if (op_ == "ReduceProd")
      return count_ == 1 ? MaybeItems({stored(math_.product(*data_.items))}) : std::nullopt;
    return elementwise();
  }

 private:
  /// Formulas are exact, and the output's type wraps around.
  Expr stored(Expr exact) {
    return math_.wrapped(exact, output_.element == ElementType::int32 ? 32 : 64);
  }

  MaybeItems shape() const {
    if (!data_.dims) return std::nullopt;
    const int64_t rank = std::ssize(*data_.dims);
    const auto bound = [&](int64_t index) {
      return std::clamp<int64_t>(index < 0 ? index + rank : index, 0, rank);
    };
    const int64_t start = bound(view_.integer("start", 0));
    const int64_t end = std::max(start, bound(view_.integer("end", rank)));
    return Exprs(data_.dims->begin() + start, data_.dims->begin() + end);
  }

  MaybeItems filled() const {
    const Attribute* value = view_.node.attribute("value");
    const MaybeItems fill =
        value && !value->tensors.empty() ? tensor_fact(*value->tensors[0]).items : std::nullopt;
    return fill && fill->size() == 1 ? MaybeItems(Exprs(count_, fill->front())) : std::nullopt;
  }

  MaybeItems concat() {
    if (normalized_axis(view_.integer("axis", 1), output_.dims->size()) != 0) return std::nullopt;
    Exprs items;
    for (size_t input = 0; input < view_.node.inputs.size(); ++input) {
      if (!view_.input(input).items) return std::nullopt;
      std::ranges::copy(*view_.input(input).items, std::back_inserter(items));
    }
    return items;
  }

  MaybeItems gather() const {
    const auto indices = view_.input(1).numbers();
    if (data_.rank() != 1 || !indices) return std::nullopt;
    Exprs items;
    for (const int64_t index : *indices) {
      const auto place = normalized_axis(index, data_.items->size());
      if (!place) return std::nullopt;
      items.push_back((*data_.items)[*place]);
    }
    return items;
  }

  /// How far apart the items of the input are along each axis.
  Dims strides() const {
    const Dims dims = *data_.fixed_dims();
    Dims result(dims.size(), 1);
    for (size_t axis = dims.size(); axis > 1; --axis)
      result[axis - 2] = result[axis - 1] * dims[axis - 1];
    return result;
  }

  /// The output's items, where a step along each of its axes is so many items of the input.
  MaybeItems walk(int64_t first, const Dims& steps) const {
    const Dims dims = *output_.fixed_dims();
    if (dims.size() != steps.size()) return std::nullopt;
    Exprs items;
    for (size_t index = 0; index < count_; ++index) {
      int64_t place = first;
      auto rest = static_cast<int64_t>(index);
      for (size_t axis = dims.size(); axis-- > 0; rest /= dims[axis])
        place += rest % dims[axis] * steps[axis];
      if (place < 0 || place >= std::ssize(*data_.items)) return std::nullopt;
      items.push_back((*data_.items)[place]);
    }
    return items;
  }

  MaybeItems slice() const {
    const auto slices = view_.slice_axes();
    if (!slices || !data_.fixed_dims()) return std::nullopt;
    if (count_ == 0 || data_.items->empty()) return Exprs{};
    Dims steps = strides();
    int64_t first = 0;
    for (const SliceAxis& each : *slices) {
      const auto range = slice_range(each, *(*data_.dims)[each.axis].number());
      if (!range) return std::nullopt;
      first += range->first * steps[each.axis];
      steps[each.axis] *= range->count > 1 ? range->step : 0;
    }
    return walk(first, steps);
  }

  MaybeItems transpose() const {
    const auto order =
        data_.fixed_dims() ? transpose_order(view_.node, *data_.rank()) : std::nullopt;
    if (!order || data_.items->empty()) return std::nullopt;
    const Dims from = strides();
    Dims steps;
    for (const int64_t axis : *order) steps.push_back(from[axis]);
    return walk(0, steps);
  }

  MaybeItems range() {
    const MaybeItems& step = view_.input(2).items;
    if (data_.items->size() != 1 || !step || step->size() != 1) return std::nullopt;
    Exprs items;
    for (Expr item = data_.items->front(); items.size() < count_;
         item = math_.add(item, step->front())) {
      items.push_back(item);
    }
    return items;
  }

  MaybeItems elementwise() {
    Exprs items;
    for (size_t index = 0; index < count_; ++index) {
      Exprs operands;
      for (size_t input = 0; input < view_.node.inputs.size(); ++input) {
        const MaybeItems& given = view_.input(input).items;
        if (!given || (given->size() != 1 && given->size() != count_)) return std::nullopt;
        operands.push_back((*given)[given->size() == 1 ? 0 : index]);
      }
      const MaybeExpr item = element(operands);
      if (!item) return std::nullopt;
      const bool is_copy = std::ranges::count(operands, *item) > 0 && (op_ != "Cast" || !narrows());
      items.push_back(is_copy || op_ == "Min" || op_ == "Max" ? *item : stored(*item));
    }
    return items;
  }

  bool narrows() const {
    return data_.element == ElementType::int64 && output_.element == ElementType::int32;
  }

  MaybeExpr element(const Exprs& operands) {
    if (operands.size() == 1) return unary(operands[0]);
    if (operands.size() == 2) return binary(operands[0], operands[1]);
    if (op_ != "Where" || operands.size() != 3 || !operands[0].number()) return std::nullopt;
    return operands[operands[0] == 0 ? 2 : 1];
  }

  MaybeExpr unary(Expr value) {
    if (op_ == "Neg") return math_.multiply(value, -1);
    if (op_ == "Abs") return math_.max(value, math_.multiply(value, -1));
    if (op_ == "Not") return compare_equal(value, 0);
    if (op_ != "Cast") return std::nullopt;
    if (output_.element == ElementType::boolean) {
      const MaybeExpr is_zero = compare_equal(value, 0);
      return is_zero ? MaybeExpr(*is_zero == 0 ? 1 : 0) : std::nullopt;
    }
    return value;
  }

  MaybeExpr binary(Expr left, Expr right) {
    if (op_ == "Add") return math_.add(left, right);
    if (op_ == "Sub") return math_.subtract(left, right);
    if (op_ == "Mul") return math_.multiply(left, right);
    if (op_ == "Div") return math_.divide(left, right);
    if (op_ == "Min" || op_ == "And") return math_.min(left, right);
    if (op_ == "Max" || op_ == "Or") return math_.max(left, right);
    if (op_ == "Mod") return modulo(left, right);
    if (op_ == "Equal") return compare_equal(left, right);
    if (op_ == "Less") return compare_less(left, right);
    if (op_ == "Greater") return compare_less(right, left);
    if (op_ == "LessOrEqual") return compare_less(left, math_.add(right, 1));
    if (op_ == "GreaterOrEqual") return compare_less(right, math_.add(left, 1));
    return std::nullopt;
  }

  MaybeExpr modulo(Expr left, Expr right) const {
    // With fmod, runtimes compute in floating point.
    if (!left.number() || !right.number() || right == 0 || right == -1 ||
        view_.integer("fmod", 0) != 0) {
      return std::nullopt;
    }
    const int64_t remainder = *left.number() % *right.number();
    return remainder != 0 && (remainder < 0) != (*right.number() < 0) ? remainder + *right.number()
                                                                      : remainder;
  }

  MaybeExpr compare_less(Expr left, Expr right) {
    if (math_.at_most(math_.add(left, 1), right)) return 1;
    return math_.at_most(right, left) ? MaybeExpr(0) : std::nullopt;
  }

  MaybeExpr compare_equal(Expr left, Expr right) {
    if (left == right) return 1;
    return compare_less(left, right) == Expr(1) || compare_less(right, left) == Expr(1)
               ? MaybeExpr(0)
               : std::nullopt;
  }

  const NodeView& view_;
  const std::string& op_;
  const Fact& output_;
  size_t count_;
  Expressions& math_;
  const Fact& data_;
};

}  // namespace

std::optional<Exprs> evaluate_items(const NodeView& view, const Fact& output,
                                    Expressions& expressions) {
  const auto dims = output.fixed_dims();
  const auto count = dims ? element_count(*dims) : std::nullopt;
  const bool is_integer =
      output.element == ElementType::int64 || output.element == ElementType::int32;
  if (!count || *count > Fact::most_items ||
      (!is_integer && output.element != ElementType::boolean)) {
    return std::nullopt;
  }
  MaybeItems items = ItemRules(view, output, *count, expressions).evaluate();
  if (items && items->size() == *count) return items;
  if (!is_integer || dims->size() > 1) return std::nullopt;
  // Unknown elements still get names, so that the known ones beside them survive a Concat.
  Exprs unknowns(*count);
  std::ranges::generate(unknowns, [&] {
    return view.node.is("Shape") ? expressions.unknown_size() : expressions.unknown();
  });
  return unknowns;
}

}  // namespace tare
