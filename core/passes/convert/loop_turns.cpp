#include "core/passes/convert/loop_turns.h"

#include <algorithm>
#include <unordered_map>

#include "core/ir/operator_traits.h"

namespace tare {
namespace {

using Scalar = std::optional<int64_t>;

/// The integers and truth values of one element that are known in one turn.
class TurnScalars {
 public:
  explicit TurnScalars(const Facts& facts) : facts_(facts) {}

  Scalar operator[](ValueId value) const {
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    const auto numbers = facts_[value].numbers();
    return numbers && numbers->size() == 1 ? Scalar(numbers->front()) : std::nullopt;
  }

  void set(ValueId value, Scalar scalar) {
    if (value && scalar) known_[value] = *scalar;
  }

  void run(const Node& node) {
    if (!node.is_standard() || !(*this)[node.input(0)]) return;
    const int64_t first = *(*this)[node.input(0)];
    const ElementType type = facts_[node.output(0)].element;
    if (node.is("Identity") || has_trait(node, Trait::reshape)) return set(node.output(0), first);
    if (node.is("Not")) return set(node.output(0), first == 0);
    if (node.is("Cast") && type == ElementType::boolean) return set(node.output(0), first != 0);
    if (node.is("Cast") && (type == ElementType::int64 || type == ElementType::int32))
      return set(node.output(0), if_small(first));
    if (const Scalar second = node.inputs.size() == 2 ? (*this)[node.input(1)] : std::nullopt)
      set(node.output(0), combined(node.op_type, first, *second));
  }

 private:
  /// Beyond int32, the type would decide where it wraps around.
  static Scalar if_small(int64_t number) {
    return std::in_range<int32_t>(number) ? Scalar(number) : std::nullopt;
  }

  static Scalar combined(const std::string& op, int64_t left, int64_t right) {
    if (op == "Less") return left < right;
    if (op == "LessOrEqual") return left <= right;
    if (op == "Greater") return left > right;
    if (op == "GreaterOrEqual") return left >= right;
    if (op == "Equal") return left == right;
    if (op == "And") return left != 0 && right != 0;
    if (op == "Or") return left != 0 || right != 0;
    if (!if_small(left) || !if_small(right)) return std::nullopt;
    if (op == "Add") return if_small(left + right);
    if (op == "Sub") return if_small(left - right);
    return op == "Mul" ? if_small(left * right) : std::nullopt;
  }

  const Facts& facts_;
  std::unordered_map<ValueId, int64_t> known_;
};

}  // namespace

std::optional<int64_t> count_turns(const Model& model, const NodeView& loop, GraphId body,
                                   int64_t most) {
  const TurnScalars outside(loop.facts);
  const Scalar limit = loop.node.input(0) ? outside[loop.node.input(0)] : INT64_MAX;
  if (!limit) return std::nullopt;
  // The condition, and then the carried values. Without a condition, the standard ignores the one
  // that the body returns, and ONNX Runtime does not.
  const bool has_condition = static_cast<bool>(loop.node.input(1));
  std::vector<Scalar> state{has_condition ? outside[loop.node.input(1)] : 1};
  for (size_t index = 2; index < loop.node.inputs.size(); ++index)
    state.push_back(outside[loop.node.input(index)]);

  const Graph& graph = model.graph(body);
  const std::vector<NodeId> nodes = model.nodes(body);
  int64_t turn = 0;
  for (; turn < *limit && turn <= most; ++turn) {
    if (!state[0] || (state[0] == 0 && !has_condition)) return std::nullopt;
    if (state[0] == 0) break;
    TurnScalars inside(loop.facts);
    inside.set((*graph.inputs)[0].value, turn);
    for (size_t index = 0; index < state.size(); ++index)
      inside.set((*graph.inputs)[index + 1].value, state[index]);
    for (const NodeId node : nodes) inside.run(model.node(node));
    for (size_t index = 0; index < state.size(); ++index)
      state[index] = inside[(*graph.outputs)[index].value];
  }
  return turn;
}

}  // namespace tare
