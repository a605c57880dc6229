#include "core/passes/attention/formulas.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/analysis/size/patterns.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/rewrite/target.h"
#include "core/tensor/numbers.h"

namespace tare::attention {
namespace {

/// Masks are a few dozen nodes deep, and the stack is not as deep as a graph is long.
constexpr int deepest_formula = 64;

using Numbers = std::span<const double>;

struct Arithmetic {
  size_t inputs;
  double (*apply)(Numbers);
};

const Arithmetic* find_arithmetic(std::string_view op) {
  static const std::map<std::string_view, Arithmetic> table{
      {"Cast", {1, [](Numbers x) { return x[0]; }}},
      {"Neg", {1, [](Numbers x) { return -x[0]; }}},
      {"Sqrt", {1, [](Numbers x) { return std::sqrt(x[0]); }}},
      {"Reciprocal", {1, [](Numbers x) { return 1 / x[0]; }}},
      {"Not", {1, [](Numbers x) -> double { return x[0] == 0; }}},
      {"CastLike", {1, [](Numbers x) { return x[0]; }}},
      {"Add", {2, [](Numbers x) { return x[0] + x[1]; }}},
      {"Sub", {2, [](Numbers x) { return x[0] - x[1]; }}},
      {"Mul", {2, [](Numbers x) { return x[0] * x[1]; }}},
      {"Div", {2, [](Numbers x) { return x[0] / x[1]; }}},
      {"Pow", {2, [](Numbers x) { return std::pow(x[0], x[1]); }}},
      {"And", {2, [](Numbers x) -> double { return x[0] != 0 && x[1] != 0; }}},
      {"Or", {2, [](Numbers x) -> double { return x[0] != 0 || x[1] != 0; }}},
      {"Equal", {2, [](Numbers x) -> double { return x[0] == x[1]; }}},
      {"Less", {2, [](Numbers x) -> double { return x[0] < x[1]; }}},
      {"LessOrEqual", {2, [](Numbers x) -> double { return x[0] <= x[1]; }}},
      {"Greater", {2, [](Numbers x) -> double { return x[0] > x[1]; }}},
      {"GreaterOrEqual", {2, [](Numbers x) -> double { return x[0] >= x[1]; }}},
      {"Where", {3, [](Numbers x) { return x[0] != 0 ? x[1] : x[2]; }}},
  };
  const auto found = table.find(op);
  return found == table.end() ? nullptr : &found->second;
}

bool is_index_type(ElementType type) {
  return type == ElementType::int64 || type == ElementType::int32;
}

/// What a tensor of this type holds for a result, or NaN if that is not certain.
double stored_as(ElementType type, double value) {
  const auto overflowing = [&](double limit) {
    return std::abs(value) > limit ? value * std::numeric_limits<double>::infinity() : value;
  };
  constexpr double uncertain = std::numeric_limits<double>::quiet_NaN();
  switch (type) {
    case ElementType::float64:
      return value;
    case ElementType::float32:
      return static_cast<float>(overflowing(std::numeric_limits<float>::max()));
    case ElementType::float16:
      return overflowing(65519);
    case ElementType::boolean:
      return value != 0 ? 1 : 0;
    default:
      if (is_index_type(type)) return std::abs(value) <= INT32_MAX ? std::trunc(value) : uncertain;
      return value == 0 || value == 1 ? value : uncertain;
  }
}

/// A whole number is also a level line.
MaybeFormula as_line(const MaybeFormula& formula) {
  if (!formula || !formula->levels) return formula;
  const std::optional<double> number = formula->number();
  if (!number || std::abs(*number) > INT32_MAX) return std::nullopt;
  return Formula{.offset = static_cast<int64_t>(*number)};
}

Formula without_idle_slopes(Formula formula) {
  std::erase_if(formula.slopes,
                [](const auto& each) { return each.second.step == 0 || each.second.extent == 1; });
  return formula;
}

/// The axes, counted from the last, that are not known to be 1, with their sizes.
std::vector<std::pair<size_t, Expr>> long_axes(const Exprs& dims) {
  std::vector<std::pair<size_t, Expr>> axes;
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (dims[axis] != 1) axes.emplace_back(dims.size() - 1 - axis, dims[axis]);
  }
  return axes;
}

double first_number(const Tensor& tensor) {
  double first = 0;
  read_numbers(tensor, 0, {&first, 1});
  return first;
}

}  // namespace

std::optional<double> Formula::number() const {
  return levels && (*levels)[0] == (*levels)[1] ? std::optional((*levels)[0]) : std::nullopt;
}

MaybeFormula pointwise(std::span<const MaybeFormula> operands,
                       const std::function<double(std::span<const double>)>& function) {
  MaybeFormula result;
  std::array<std::vector<double>, 2> sides;
  for (const MaybeFormula& operand : operands) {
    if (!operand || !operand->levels) return std::nullopt;
    sides[0].push_back((*operand->levels)[0]);
    sides[1].push_back((*operand->levels)[1]);
    if (operand->number()) continue;
    if (!result) result = operand;
    if (result->offset != operand->offset || result->slopes != operand->slopes) return std::nullopt;
    result->may_be_short |= operand->may_be_short;
  }
  const std::array levels{function(sides[0]), function(sides[1])};
  if (std::isnan(levels[0]) || std::isnan(levels[1])) return std::nullopt;
  if (!result || levels[0] == levels[1]) return Formula::uniform(levels[0]);
  result->levels = levels;
  return result;
}

MaybeFormula Formulas::of(ValueId value, GraphId reader) {
  if (!value || depth_ >= deepest_formula ||
      default_target().counts_capture(model_, value, reader)) {
    return std::nullopt;
  }
  if (const auto found = known_.find(value); found != known_.end()) return found->second;
  ++depth_;
  MaybeFormula formula = derive(value);
  --depth_;
  if (formula) formula = without_idle_slopes(std::move(*formula));
  return known_[value] = formula;
}

MaybeFormula Formulas::derive(ValueId value) {
  const std::optional<Exprs>& items = facts_[value].items;
  if (items && !items->empty() &&
      std::ranges::count(*items, items->front()) == std::ssize(*items)) {
    const auto number = items->front().number();
    return number ? Formula::uniform(static_cast<double>(*number))
                  : Formula{.offset = items->front()};
  }
  if (const TensorPtr tensor = constant_tensor(model_, value)) return of_tensor(*tensor);

  const NodeId producer = model_.value(value).producer;
  if (!producer) return std::nullopt;
  const Node& node = model_.node(producer);
  if (!node.is_standard() || std::ranges::any_of(node.attributes, &Attribute::is_reference))
    return std::nullopt;
  return of_node({node, opset_version(model_, node.graph).value_or(0), facts_});
}

MaybeFormula Formulas::of_tensor(const Tensor& tensor) const {
  if (!is_numeric(tensor) || tensor.count() == 0) return std::nullopt;
  if (tensor.count() == 1) return Formula::uniform(first_number(tensor));

  const std::optional<Pattern> pattern = find_pattern(tensor, progress_);
  if (!pattern) return std::nullopt;
  if (pattern->kind == Pattern::Kind::uniform) return Formula::uniform(first_number(tensor));
  const Exprs dims(tensor.dims.begin(), tensor.dims.end());
  if (pattern->kind == Pattern::Kind::range) {
    const auto axes = long_axes(dims);
    if (axes.size() != 1 || !is_index_type(tensor.type)) return std::nullopt;
    return Formula{pattern->start, {{axes[0].first, {pattern->step, axes[0].second}}}};
  }
  const double value = first_number(*make_tensor(tensor.type, {}, memory_payload(pattern->value)));
  MaybeFormula table = triangle(value, dims, pattern->upper, pattern->diagonal);
  if (table) table->is_table = table->offset == 0 && dims.back() == dims.end()[-2];
  return table;
}

MaybeFormula Formulas::of_node(const NodeView& view) {
  const Node& node = view.node;
  const std::string& op = node.op_type;
  const Fact& output = facts_[node.output(0)];
  const auto input = [&](size_t index) { return of(node.input(index), node.graph); };

  if (op == "ConstantOfShape") {
    const Attribute* fill = node.attribute("value");
    return fill && !fill->tensors.empty() ? of_tensor(*fill->tensors[0]) : Formula::uniform(0);
  }
  const Arithmetic* arithmetic = find_arithmetic(op);
  static const std::set<std::string_view> others{"Expand", "Identity", "Range", "Slice", "Trilu"};
  const bool has_rule = arithmetic || has_trait(node, Trait::reshape) || others.contains(op);
  MaybeFormula first = has_rule ? input(0) : std::nullopt;
  if (!first) return std::nullopt;

  if (op == "Identity" || op == "Expand") return first;
  if (op == "Slice") return sliced(view, *first);
  if (op == "Range") {
    MaybeFormula line = as_line(first);
    if (!line || !is_index_type(output.element) || output.rank() != 1 ||
        view.input(2).items != Exprs{1}) {
      return std::nullopt;
    }
    line->slopes[0] = {1, output.dims->front()};
    return line;
  }
  if (op == "Trilu") {
    const MaybeFormula diagonal = node.input(1) ? as_line(input(1)) : Formula{};
    if (!first->number() || !output.dims || !diagonal) return std::nullopt;
    return triangle(*first->number(), *output.dims, view.integer("upper", 1) != 0,
                    diagonal->offset);
  }
  if (!arithmetic) return reshaped(view, *first);

  std::vector<MaybeFormula> operands{first};
  while (operands.size() < arithmetic->inputs) operands.push_back(input(operands.size()));
  if (MaybeFormula result = pointwise(
          operands, [&](Numbers x) { return stored_as(output.element, arithmetic->apply(x)); })) {
    return result;
  }
  if (!is_index_type(view.input(0).element)) return std::nullopt;
  if (op == "Cast" && is_index_type(output.element)) return as_line(first);
  if (operands.size() != 2 || !as_line(operands[0]) || !as_line(operands[1])) return std::nullopt;
  return of_lines(op, *as_line(operands[0]), *as_line(operands[1]));
}

MaybeFormula Formulas::reshaped(const NodeView& view, Formula formula) const {
  if (formula.slopes.empty()) return formula;
  const std::optional<Exprs>& to = facts_[view.node.output(0)].dims;
  if (!view.input(0).dims || !to) return std::nullopt;
  const auto before = long_axes(*view.input(0).dims);
  const auto after = long_axes(*to);
  if (before.size() != after.size()) return std::nullopt;

  std::map<size_t, Formula::Slope> moved;
  for (size_t i = 0; i < before.size(); ++i) {
    if (before[i].second != after[i].second) return std::nullopt;
    const auto slope = formula.slopes.find(before[i].first);
    if (slope != formula.slopes.end()) moved[after[i].first] = slope->second;
  }
  formula.slopes = std::move(moved);
  return formula;
}

MaybeFormula Formulas::sliced(const NodeView& view, Formula formula) {
  if (formula.slopes.empty()) return formula;
  const auto slices = view.slice_axes();
  if (!slices) return std::nullopt;
  for (const SliceAxis& slice : *slices) {
    const size_t axis = *view.input(0).rank() - 1 - slice.axis;
    const auto found = formula.slopes.find(axis);
    if (found == formula.slopes.end()) continue;
    Formula::Slope& slope = found->second;
    if (slice.step != 1 || !math_.is_nonnegative(slice.start) ||
        !math_.at_most(slice.start, slice.end)) {
      return std::nullopt;
    }
    const bool is_open = slice.end.number().value_or(0) >= INT64_MAX / 2;
    const Expr end = is_open || math_.at_most(slope.extent, slice.end) ? slope.extent : slice.end;
    if (!math_.at_most(end, slope.extent)) {
      // Beyond its table, a causal mask has too few columns for the scores and the model fails.
      if (!formula.is_table || !slope.extent.number() || (axis == 0 && slice.start != 0))
        return std::nullopt;
      formula.may_be_short = true;
    }
    formula.offset = math_.add(formula.offset, math_.multiply(slice.start, slope.step));
    slope.extent = math_.subtract(end, slice.start);
  }
  return formula;
}

MaybeFormula Formulas::triangle(double value, const Exprs& dims, bool upper, Expr diagonal) const {
  if (dims.size() < 2) return std::nullopt;
  const Formula lower{diagonal, {{0, {-1, dims.back()}}, {1, {1, dims.end()[-2]}}}};
  return with_levels(upper ? negated(lower) : lower, 0, value);
}

MaybeFormula Formulas::of_lines(std::string_view op, Formula left, Formula right) const {
  const bool compares = op.starts_with("Less") || op.starts_with("Greater");
  if (!compares && op != "Add" && op != "Sub") return std::nullopt;
  if (op.starts_with("Less")) std::swap(left, right);
  if (op != "Add") right = negated(std::move(right));

  left.offset = math_.add(left.offset, right.offset);
  for (const auto& [axis, slope] : right.slopes) {
    Formula::Slope& sum = left.slopes.try_emplace(axis, 0, slope.extent).first->second;
    if (sum.extent != slope.extent || std::abs(sum.step + slope.step) > INT32_MAX)
      return std::nullopt;
    sum.step += slope.step;
  }
  if (!compares) return left;
  if (!op.ends_with("OrEqual")) left.offset = math_.subtract(left.offset, 1);
  return with_levels(std::move(left), 0, 1);
}

Formula Formulas::negated(Formula line) const {
  line.offset = math_.multiply(line.offset, -1);
  for (auto& [axis, slope] : line.slopes) slope.step = -slope.step;
  return line;
}

Formula Formulas::with_levels(Formula line, double negative, double otherwise) const {
  const auto last = line.slopes.find(0);
  if (last != line.slopes.end() && last->second.step > 0) {
    line = negated(std::move(line));
    line.offset = math_.subtract(line.offset, 1);
    std::swap(negative, otherwise);
  }
  line.levels = {negative, otherwise};
  return line;
}

}  // namespace tare::attention
