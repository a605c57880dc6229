// Output shapes that need symbolic arithmetic: a Concat of [past, 64] and [1, 64] is [past+1, 64].

#include <algorithm>

#include <fmt/format.h>

#include "core/ir/operator_traits.h"
#include "core/shapes/einsum.h"
#include "core/shapes/rules.h"

namespace tare {
namespace {

using MaybeDims = std::optional<Exprs>;

class ShapeRules {
 public:
  ShapeRules(const NodeView& view, Expressions& expressions, Trust trust)
      : view_(view), math_(expressions), trust_(trust), data_(view.input(0).dims) {}

  ShapeRuleResult apply() {
    MaybeDims dims = dispatch();
    return {std::move(dims), std::move(problem_)};
  }

 private:
  MaybeDims dispatch() {
    const std::string& op = view_.node.op_type;
    if (has_trait(view_.node, Trait::broadcasting))
      return view_.opset >= 7 ? elementwise() : std::nullopt;
    if (op == "Reshape") return reshape();
    if (op == "ConstantOfShape") return sizes_in(0);
    if (op == "Range") return range();
    if (op == "NonMaxSuppression") return Exprs{math_.unknown_size(), 3};
    if (!data_) return std::nullopt;
    if (op == "MatMul" || op == "MatMulInteger") return matmul();
    if (op == "Einsum") return einsum();
    if (op == "Expand") return broadcast(data_, sizes_in(1));
    if (op == "Slice") return slice();
    if (op == "Concat") return concat();
    if (op == "Flatten") return flatten();
    if (op == "Tile") return tile();
    if (op == "Resize") return resize();
    if (op == "NonZero") return nonzero();
    if (op == "Compress") return compress();
    if (op == "Pad") return pad();
    return std::nullopt;
  }

  Expr broadcast(Expr left, Expr right) {
    // For a reader, the name that a size most likely has is worth more than a question mark.
    if (trust_ != Trust::proof && !left.number() && !right.number()) {
      return math_.name(left).empty() ? right : left;
    }
    return math_.broadcast(left, right);
  }

  MaybeDims broadcast(MaybeDims left, MaybeDims right) {
    if (!left || !right) return std::nullopt;
    if (left->size() < right->size()) left->insert(left->begin(), right->size() - left->size(), 1);
    const size_t lead = left->size() - right->size();
    for (size_t i = 0; i < right->size(); ++i)
      (*left)[lead + i] = broadcast((*left)[lead + i], (*right)[i]);
    return left;
  }

  MaybeDims elementwise() {
    MaybeDims dims = data_;
    for (size_t i = 1; i < view_.node.inputs.size(); ++i)
      dims = broadcast(dims, view_.input(i).dims);
    return dims;
  }

  MaybeDims matmul() {
    const MaybeDims& right = view_.input(1).dims;
    if (!right || right->size() < 2 || data_->size() < 2) return std::nullopt;
    MaybeDims dims =
        broadcast(Exprs(data_->begin(), data_->end() - 2), Exprs(right->begin(), right->end() - 2));
    // When there is nothing to sum, ONNX Runtime 1.24 keeps the left operand's batch as it is.
    const bool sums = math_.is_positive(data_->back()) || math_.is_positive(right->end()[-2]);
    if (trust_ == Trust::proof && !sums && data_->size() >= right->size()) {
      for (size_t axis = 0; axis < dims->size(); ++axis) {
        if ((*dims)[axis] != (*data_)[axis]) (*dims)[axis] = math_.unknown_size();
      }
    }
    dims->insert(dims->end(), {data_->end()[-2], right->back()});
    return dims;
  }

  MaybeDims einsum() {
    const std::optional<EinsumLabels> labels = einsum_labels(view_);
    if (!labels) return std::nullopt;
    Exprs dims(labels->output.size(), 1);
    for (size_t input = 0; input < labels->inputs.size(); ++input) {
      for (size_t axis = 0; axis < labels->inputs[input].size(); ++axis) {
        const size_t place = labels->output.find(labels->inputs[input][axis]);
        if (place == std::string::npos) continue;
        const Expr size = (*view_.input(input).dims)[axis];
        dims[place] = broadcast(dims[place], size);
      }
    }
    return dims;
  }

  /// The elements of a list of integers, with unknowns where only its length is known.
  MaybeDims list_in(size_t input) {
    const Fact& list = view_.input(input);
    if (list.items) return list.items;
    const auto length = list.fixed_dims();
    if (!length || length->size() != 1 || std::cmp_greater((*length)[0], Fact::most_items))
      return std::nullopt;
    Exprs unknowns((*length)[0]);
    std::ranges::generate(unknowns, [&] { return math_.unknown(); });
    return unknowns;
  }

  MaybeDims sizes_in(size_t input) {
    MaybeDims sizes = list_in(input);
    const auto is_negative = [](Expr size) { return size.number().value_or(0) < 0; };
    return sizes && std::ranges::any_of(*sizes, is_negative) ? std::nullopt : sizes;
  }

  bool zero_copies() const { return view_.integer("allowzero", 0) == 0; }

  /// The sizes that a Reshape's target stands for, with its -1 still in place.
  Exprs resolved(Exprs target) {
    for (size_t axis = 0; axis < target.size(); ++axis) {
      Expr& size = target[axis];
      const bool is_size = math_.is_nonnegative(size);
      const bool may_copy =
          zero_copies() && (trust_ == Trust::proof ? !math_.is_positive(size) : size == 0);
      if (size == -1 || (is_size && !may_copy)) continue;
      if (!is_size || !data_) {
        size = math_.unknown_size();
      } else if (axis < data_->size()) {
        size = math_.unless_zero(size, (*data_)[axis]);
      } else {
        // There is no size to copy, so a 0 would stop the run.
        math_.learn_positive(size);
      }
    }
    return target;
  }

  bool is_filled(const Exprs& dims) const {
    return std::ranges::all_of(dims, [&](Expr size) { return math_.is_positive(size); });
  }

  /// What a Reshape to these sizes proves by not failing.
  void learn_from_reshape(const Exprs& dims) {
    const auto learn = [&](const Exprs& sizes) {
      for (const Expr size : sizes) math_.learn_positive(size);
    };
    // Beside an empty axis, a -1 has no value.
    const bool has_rest = zero_copies() && std::ranges::count(dims, Expr(-1)) > 0;
    if (has_rest || (data_ && is_filled(*data_))) learn(dims);
    if (data_ && is_filled(dims)) learn(*data_);
  }

  /// With `allowzero`, newer runtimes work out a -1 beside an empty axis from the axes that are not
  /// empty. That is the plain quotient only if the same axes are empty on both sides.
  bool has_one_rest(Exprs others) const {
    if (trust_ != Trust::proof || zero_copies() || is_filled(others)) return true;
    Exprs before = *data_;
    for (Exprs* sizes : {&before, &others})
      std::erase_if(*sizes, [&](Expr size) { return math_.is_positive(size); });
    return std::ranges::is_permutation(before, others);
  }

  MaybeDims reshape() {
    const MaybeDims target = view_.opset >= 5 ? list_in(1) : std::nullopt;
    if (!target) return std::nullopt;
    MaybeDims dims = resolved(*target);
    if (trust_ == Trust::proof) {
      const size_t learned = math_.learned_count();
      learn_from_reshape(*dims);
      if (math_.learned_count() > learned) dims = resolved(*target);
    }
    const auto rest = std::ranges::find(*dims, Expr(-1));
    if (std::ranges::count(*dims, Expr(-1)) > 1) return std::nullopt;
    if (rest != dims->end()) {
      *rest = 1;
      *rest = data_ && has_one_rest(*dims)
                  ? math_.divide(math_.product(*data_), math_.product(*dims))
                  : math_.unknown_size();
    }
    const auto before = data_ ? math_.product(*data_).number() : std::nullopt;
    const auto after = math_.product(*dims).number();
    if (!before || !after || before == after) return dims;
    problem_ = fmt::format("{} elements cannot be given a shape of {}", *before, *after);
    return std::nullopt;
  }

  MaybeDims range() {
    const auto scalar = [&](size_t input) {
      const auto& items = view_.input(input).items;
      return items && items->size() == 1 ? std::optional(items->front()) : std::nullopt;
    };
    if (!scalar(0) || !scalar(1) || scalar(2) != Expr(1)) return std::nullopt;
    return Exprs{math_.max(math_.subtract(*scalar(1), *scalar(0)), 0)};
  }

  /// Where an index of a forward slice lands in a dimension.
  Expr clamped(Expr index, Expr size) {
    const int64_t number = index.number().value_or(0);
    if (number >= INT64_MAX / 2) return size;
    if (number < 0)
      return trust_ == Trust::proof ? math_.max(math_.add(size, index), 0) : math_.add(size, index);
    if (!math_.is_nonnegative(index)) return math_.unknown_size();
    if (trust_ == Trust::proof) return math_.min(index, size);
    return number >= INT32_MAX ? size : index;
  }

  MaybeDims slice() {
    const auto slices = view_.slice_axes();
    if (!slices) {
      Exprs dims(data_->size());
      std::ranges::generate(dims, [&] { return math_.unknown_size(); });
      return dims;
    }
    Exprs dims = *data_;
    for (const SliceAxis& each : *slices) {
      Expr& dim = dims[each.axis];
      if (const auto range = dim.number() ? slice_range(each, *dim.number()) : std::nullopt) {
        dim = range->count;
      } else if (each.step == 1) {
        const Expr length = math_.subtract(clamped(each.end, dim), clamped(each.start, dim));
        dim = trust_ == Trust::proof || length.number() ? math_.max(length, 0) : length;
      } else if (!reverses(each)) {
        dim = math_.unknown_size();
      }
    }
    return dims;
  }

  /// Whether the slice takes a whole axis backwards.
  static bool reverses(const SliceAxis& slice) {
    return slice.step == -1 && slice.start == -1 && slice.end.number().value_or(0) <= INT64_MIN / 2;
  }

  /// For a scalar, ONNX Runtime gives one row and the standard none.
  MaybeDims nonzero() {
    if (data_->empty()) return std::nullopt;
    return Exprs{std::ssize(*data_), math_.unknown_size()};
  }

  MaybeDims compress() {
    if (!view_.node.attribute("axis")) return Exprs{math_.unknown_size()};
    const auto axis = normalized_axis(view_.integer("axis", 0), data_->size());
    if (!axis) return std::nullopt;
    Exprs dims = *data_;
    dims[*axis] = math_.unknown_size();
    return dims;
  }

  /// libonnx adds only numbers to numbers.
  MaybeDims pad() {
    const MaybeDims pads = view_.operand("pads", 1, 11);
    if (!pads || pads->size() != 2 * data_->size() || view_.node.input(3)) return std::nullopt;
    Exprs dims = *data_;
    for (size_t axis = 0; axis < dims.size(); ++axis) {
      const Expr added = math_.add((*pads)[axis], (*pads)[dims.size() + axis]);
      const Expr size = math_.add(dims[axis], added);
      if (size.number().value_or(0) < 0) return std::nullopt;
      if (added != 0) dims[axis] = trust_ == Trust::proof ? math_.max(size, 0) : size;
    }
    return dims;
  }

  /// The parts whose sizes a Concat may take for its other axes. ONNX Runtime looks at no empty
  /// part, unless all are empty: then it takes the first.
  std::vector<const Exprs*> deciding_parts(const std::vector<const Exprs*>& parts) const {
    std::vector<const Exprs*> possible{parts[0]};
    for (const Exprs* part : parts) {
      if (is_filled(*part)) return {part};
      if (std::ranges::count(*part, Expr(0)) == 0) possible.push_back(part);
    }
    return possible;
  }

  MaybeDims concat() {
    const auto axis = normalized_axis(view_.integer("axis", 1), data_->size());
    if (!axis) return std::nullopt;
    std::vector<const Exprs*> parts;
    Expr length = 0;
    for (size_t input = 0; input < view_.node.inputs.size(); ++input) {
      const MaybeDims& part = view_.input(input).dims;
      if (!part || part->size() != data_->size()) return std::nullopt;
      parts.push_back(&*part);
      length = math_.add(length, (*part)[*axis]);
    }
    if (trust_ == Trust::proof) parts = deciding_parts(parts);
    Exprs dims = *parts[0];
    for (size_t i = 0; i < dims.size(); ++i) {
      for (const Exprs* part : parts) {
        if (i == *axis || (*part)[i] == dims[i]) continue;
        if (trust_ == Trust::proof) {
          dims[i] = math_.unknown_size();
          break;
        }
        if ((*part)[i].number()) dims[i] = (*part)[i];
      }
    }
    dims[*axis] = length;
    return dims;
  }

  MaybeDims flatten() {
    const int64_t given = view_.integer("axis", 1);
    const int64_t axis = given < 0 ? given + std::ssize(*data_) : given;
    if (axis < 0 || axis > std::ssize(*data_)) return std::nullopt;
    return Exprs{math_.product({data_->begin(), data_->begin() + axis}),
                 math_.product({data_->begin() + axis, data_->end()})};
  }

  MaybeDims tile() {
    MaybeDims dims = view_.opset >= 6 ? sizes_in(1) : std::nullopt;
    if (!dims || dims->size() != data_->size()) return std::nullopt;
    for (size_t i = 0; i < dims->size(); ++i) (*dims)[i] = math_.multiply((*dims)[i], (*data_)[i]);
    return dims;
  }

  /// libonnx reads the sizes only if all are numbers.
  MaybeDims resize() {
    const MaybeDims& sizes = view_.input(3).items;
    if (!sizes || view_.text("keep_aspect_ratio_policy", "stretch") != "stretch" ||
        view_.text("coordinate_transformation_mode", "") == "tf_crop_and_resize" ||
        !std::ranges::all_of(*sizes, [&](Expr size) { return math_.is_nonnegative(size); })) {
      return std::nullopt;
    }
    const Attribute* axes = view_.node.attribute("axes");
    if (!axes) return sizes->size() == data_->size() ? sizes : std::nullopt;
    if (axes->integers.size() != sizes->size() || sizes->empty()) return std::nullopt;
    Exprs dims = *data_;
    for (size_t i = 0; i < sizes->size(); ++i) {
      const auto axis = normalized_axis(axes->integers[i], dims.size());
      if (!axis) return std::nullopt;
      dims[*axis] = (*sizes)[i];
    }
    return dims;
  }

  const NodeView& view_;
  Expressions& math_;
  Trust trust_;
  const MaybeDims& data_;
  std::string problem_;
};

}  // namespace

ShapeRuleResult apply_shape_rule(const NodeView& view, Expressions& expressions, Trust trust) {
  return ShapeRules(view, expressions, trust).apply();
}

}  // namespace tare
