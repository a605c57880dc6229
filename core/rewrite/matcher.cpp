#include "core/rewrite/matcher.h"

#include <algorithm>
#include <cmath>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/tensor/numbers.h"

namespace tare::match {

struct Shape {
  enum class Kind : uint8_t { any, scalar, op, either };

  Kind kind = Kind::any;
  std::string_view op_type;
  std::optional<double> number;
  std::vector<Pattern> parts;
};

namespace {

/// Backtracks: each step calls `rest` to match what follows, and undoes itself if that fails.
class Search {
 public:
  using Rest = std::function<bool()>;

  Search(const Rewriter& rewriter, GraphId graph) : rewriter_(rewriter), graph_(graph) {}

  bool value(const Shape& shape, ValueId id, const Rest& rest) {
    if (!id) return false;
    const auto [bound, is_new] = found.values.emplace(&shape, id);
    if (!is_new) return bound->second == id && rest();
    if (unbound(shape, id, rest)) return true;
    found.values.erase(&shape);
    return false;
  }

  Match found;

 private:
  bool unbound(const Shape& shape, ValueId id, const Rest& rest) {
    switch (shape.kind) {
      case Shape::Kind::any:
        return rest();
      case Shape::Kind::scalar:
        return is_scalar(id, shape.number) && rest();
      case Shape::Kind::either:
        return std::ranges::any_of(shape.parts,
                                   [&](const Pattern& choice) { return value(*choice, id, rest); });
      case Shape::Kind::op:
        break;
    }
    const NodeId node = rewriter_.producer(id, graph_, {shape.op_type});
    if (!node) return false;
    const bool is_new = std::ranges::count(found.nodes, node) == 0;
    if (is_new) found.nodes.push_back(node);
    std::vector<ValueId> given = rewriter_.model.node(node).inputs;
    if (inputs(shape.parts, given, rest)) return true;
    std::ranges::reverse(given);
    if (has_trait(rewriter_.model.node(node), Trait::commutative) &&
        inputs(shape.parts, given, rest))
      return true;
    if (is_new) found.nodes.pop_back();
    return false;
  }

  bool inputs(std::span<const Pattern> shapes, std::span<const ValueId> ids, const Rest& rest) {
    if (shapes.empty()) return rest();
    return !ids.empty() && value(*shapes[0], ids[0],
                                 [&] { return inputs(shapes.subspan(1), ids.subspan(1), rest); });
  }

  bool is_scalar(ValueId id, std::optional<double> number) const {
    const TensorPtr tensor = constant_tensor(rewriter_.model, id);
    if (!tensor || !is_numeric(*tensor) || tensor->count() != 1) return false;
    if (!number) return true;
    const double given = read_numbers(*tensor)[0];
    // Every float type holds 0.5, 1, 2 and 3 exactly, and a negative number to the power of 1.999
    // is NaN.
    if (2 * *number == std::round(2 * *number)) return given == *number;
    const double rounding = bit_width(tensor->type) > 16           ? 2e-7
                            : tensor->type == ElementType::float16 ? 5e-4
                                                                   : 4e-3;
    return std::abs(given - *number) <= rounding * std::abs(*number);
  }

  const Rewriter& rewriter_;
  GraphId graph_;
};

Pattern make(Shape shape) {
  return std::make_shared<const Shape>(std::move(shape));
}

}  // namespace

Pattern any() {
  return make({});
}
Pattern scalar(double value) {
  return make({.kind = Shape::Kind::scalar, .number = value});
}
Pattern any_scalar() {
  return make({.kind = Shape::Kind::scalar});
}
Pattern op(std::string_view type, std::vector<Pattern> inputs) {
  return make({.kind = Shape::Kind::op, .op_type = type, .parts = std::move(inputs)});
}
Pattern either(std::vector<Pattern> choices) {
  return make({.kind = Shape::Kind::either, .parts = std::move(choices)});
}

Pattern product(const Pattern& a, const Pattern& b, const Pattern& c) {
  return either({op("Mul", {op("Mul", {a, b}), c}), op("Mul", {op("Mul", {a, c}), b}),
                 op("Mul", {op("Mul", {b, c}), a})});
}

ValueId Match::operator[](const Pattern& pattern) const {
  const auto found = values.find(pattern.get());
  return found == values.end() ? ValueId{} : found->second;
}

std::optional<Match> find(const Rewriter& rewriter, const Pattern& pattern, NodeId root) {
  const Node& node = rewriter.model.node(root);
  Search search(rewriter, node.graph);
  if (!search.value(*pattern, node.output(0), [] { return true; })) return std::nullopt;
  // A constant of higher rank than the data would add axes to the result.
  size_t least_rank = 0;
  for (const auto& [shape, value] : search.found.values) {
    if (shape->kind == Shape::Kind::any)
      least_rank = std::max(least_rank, rewriter.facts()[value].rank().value_or(0));
  }
  for (const auto& [shape, value] : search.found.values) {
    if (shape->kind == Shape::Kind::scalar &&
        constant_tensor(rewriter.model, value)->dims.size() > least_rank)
      return std::nullopt;
  }
  return std::move(search.found);
}

}  // namespace tare::match
