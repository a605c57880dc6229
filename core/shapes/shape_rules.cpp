#include <algorithm>
#include <set>

#include <fmt/format.h>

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
    static const std::set<std::string_view> broadcasting{
        "Add",   "Sub", "Mul",   "Div",  "Pow",     "Mod",         "And",
        "Or",    "Xor", "Equal", "Less", "Greater", "LessOrEqual", "GreaterOrEqual",
        "Where", "Max", "Min",   "Sum",  "Mean"};
    const std::string& op = view_.node.op_type;
    if (broadcasting.contains(op)) return view_.opset >= 7 ? elementwise() : std::nullopt;
    if (op == "Reshape") return reshape();
    if (op == "ConstantOfShape") return sizes_in(0);
    if (op == "Range") return range();
    if (!data_) return std::nullopt;
    if (op == "MatMul") return matmul();
    if (op == "Einsum") return einsum();
    if (op == "Expand") return broadcast(data_, sizes_in(1));
    if (op == "Slice") return slice();
    if (op == "Concat") return concat();
    if (op == "Flatten") return flatten();
    if (op == "Tile") return tile();
    if (op == "Resize") return resize();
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

  MaybeDims reshape() {
    MaybeDims dims = view_.opset >= 5 ? list_in(1) : std::nullopt;
    if (!dims) return std::nullopt;
    const bool zero_copies = view_.integer("allowzero", 0) == 0;
    for (size_t i = 0; i < dims->size(); ++i) {
      Expr& dim = (*dims)[i];
      if (dim == 0 && zero_copies) {
        dim = data_ && i < data_->size() ? (*data_)[i] : math_.unknown_size();
      } else if (dim != -1 && !math_.is_nonnegative(dim)) {
        dim = math_.unknown_size();
      }
    }
    const auto rest = std::ranges::find(*dims, Expr(-1));
    if (std::ranges::count(*dims, Expr(-1)) > 1) return std::nullopt;
    if (rest != dims->end()) {
      *rest = 1;
      *rest =
          data_ ? math_.divide(math_.product(*data_), math_.product(*dims)) : math_.unknown_size();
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
      } else {
        dim = math_.unknown_size();
      }
    }
    return dims;
  }

  MaybeDims concat() {
    const auto axis = normalized_axis(view_.integer("axis", 1), data_->size());
    if (!axis) return std::nullopt;
    Exprs dims = *data_;
    for (size_t input = 1; input < view_.node.inputs.size(); ++input) {
      const MaybeDims& other = view_.input(input).dims;
      if (!other || other->size() != dims.size()) return std::nullopt;
      for (size_t i = 0; i < dims.size(); ++i) {
        if (i == *axis) {
          dims[i] = math_.add(dims[i], (*other)[i]);
        } else if ((*other)[i].number()) {
          dims[i] = (*other)[i];
        } else if (trust_ == Trust::proof && !dims[i].number() && dims[i] != (*other)[i]) {
          // Runtimes do not look at the other sizes of an input that is empty.
          dims[i] = math_.unknown_size();
        }
      }
    }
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
