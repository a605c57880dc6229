// Before: a = Transpose(x, [1, 0, 2]); b = Transpose(a, [0, 2, 1]);
//         c = Unsqueeze(b, [0]); y = Unsqueeze(c, [1])
// After:  b = Transpose(x, [1, 2, 0]); y = Unsqueeze(b, [0, 1])

#include <algorithm>
#include <numeric>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/passes/simplify/slices.h"
#include "core/rewrite/rewrite.h"
#include "core/rewrite/shape_targets.h"

namespace tare {
namespace {

using Axes = std::vector<int64_t>;

std::optional<Axes> permutation_of(const NodeView& view) {
  const Attribute* given = view.node.attribute("perm");
  const std::optional<size_t> rank = given ? given->integers.size() : view.input(0).rank();
  return rank ? transpose_order(view.node, *rank) : std::nullopt;
}

/// The axes that `outer` adds to or takes from the larger tensor, with those that `inner` names in
/// what is left of it.
Axes combined_axes(const Axes& outer, const Axes& inner, size_t rank) {
  Axes rest(rank);
  std::iota(rest.begin(), rest.end(), 0);
  std::erase_if(rest, [&](int64_t axis) { return std::ranges::count(outer, axis) > 0; });
  Axes all = outer;
  for (const int64_t axis : inner) all.push_back(rest[axis]);
  std::ranges::sort(all);
  return all;
}

class ChainJoiner {
 public:
  ChainJoiner(Rewriter& rewriter, NodeId second, NodeId first)
      : rewriter_(rewriter),
        nodes_{second, first},
        second_(rewriter.view(second)),
        first_(rewriter.view(first)),
        source_(first_.node.input(0)),
        result_(rewriter.facts()[second_.node.output(0)]) {}

  void transposes() {
    const auto inner = permutation_of(first_);
    auto order = permutation_of(second_);
    if (!inner || !order || inner->size() != order->size()) return;
    for (int64_t& axis : *order) axis = (*inner)[axis];
    if (std::ranges::is_sorted(*order)) return cancel();
    join("Transpose", {}, {integers_attribute("perm", *order)});
  }

  void reshapes() {
    const std::optional<Exprs>& from = first_.input(0).dims;
    if (from && from == result_.dims) return cancel();
    if (from && result_.dims && first_.node.op_type == second_.node.op_type &&
        join_axes(from->size(), result_.dims->size()))
      return;
    if (second_.node.is("Reshape") && target_ignores_input()) {
      return join("Reshape", {}, second_.node.attributes, second_.node.input(1));
    }
    const auto target =
        result_.dims && second_.opset >= 5 ? constant_target(from, *result_.dims) : std::nullopt;
    if (target && rewriter_.may_reveal(nodes_[0])) join("Reshape", {*target});
  }

  void slices() {
    if (step_along_one_axis(first_, second_)) return;
    if (auto joined = joined_slices(first_, second_))
      join("Slice", joined->lists, std::move(joined->attributes));
  }

 private:
  void cancel() {
    rewriter_.bypass(nodes_[0], source_, "it undoes " + node_label(rewriter_.model, nodes_[1]));
  }

  /// Puts one node in the place of both. It reads the source, then `operand` or the lists.
  void join(const std::string& op_type, const std::vector<Axes>& lists,
            std::vector<Attribute> attributes = {}, ValueId operand = {}) {
    if (!rewriter_.has_one_reader(first_.node.output(0))) return;
    Rewrite rewrite(
        rewriter_, nodes_[0],
        "one node does the work of " + first_.node.op_type + " and " + second_.node.op_type);
    std::vector<ValueId> inputs{source_};
    if (operand) inputs.push_back(operand);
    for (const Axes& list : lists) inputs.push_back(rewrite.integers(list));
    rewrite.remove(nodes_);
    rewrite.replace(second_.node.output(0), rewrite.add(op_type, inputs, std::move(attributes)));
    rewrite.commit();
  }

  bool join_axes(size_t from_rank, size_t to_rank) {
    const bool adds = second_.node.is("Unsqueeze");
    const auto middle_rank = second_.input(0).rank();
    if ((!adds && !second_.node.is("Squeeze")) || !middle_rank) return false;
    const auto outer = adds ? second_.axes(to_rank, 13) : first_.axes(from_rank, 13);
    const auto inner = (adds ? first_ : second_).axes(*middle_rank, 13);
    const size_t rank = std::max(from_rank, to_rank);
    if (!outer || !inner || outer->empty() || inner->empty() ||
        outer->size() + *middle_rank != rank)
      return false;
    const Axes axes = combined_axes(*outer, *inner, rank);
    if (second_.opset >= 13) {
      join(second_.node.op_type, {axes});
    } else {
      join(second_.node.op_type, {}, {integers_attribute("axes", axes)});
    }
    return true;
  }

  /// A 0 in a target refers to the input, which is about to be another.
  bool target_ignores_input() const {
    const auto target = second_.input(1).numbers();
    return second_.node.input(1) && (second_.integer("allowzero", 0) != 0 ||
                                     (target && std::ranges::count(*target, 0) == 0));
  }

  Rewriter& rewriter_;
  std::array<NodeId, 2> nodes_;
  NodeView second_;
  NodeView first_;
  ValueId source_;
  const Fact& result_;
};

void run_chains(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    const Node& node = view.node;
    const auto join_with = [&](NodeId first, void (ChainJoiner::*join)()) {
      if (first && context.model.node(first).input(0)) (ChainJoiner(rewriter, id, first).*join)();
    };
    const ValueId input = node.input(0);
    if (node.is("Transpose")) {
      join_with(rewriter.producer(input, node.graph, {"Transpose"}), &ChainJoiner::transposes);
    } else if (node.is("Slice")) {
      join_with(rewriter.producer(input, node.graph, {"Slice"}), &ChainJoiner::slices);
    } else if (has_trait(node, Trait::reshape)) {
      join_with(rewriter.producer(input, node.graph, Trait::reshape), &ChainJoiner::reshapes);
    }
  });
}

}  // namespace

extern const Pass chains_pass{
    .name = "chains",
    .summary = "Join chains of Reshape, Transpose, Squeeze, Unsqueeze and Slice",
    .run = run_chains,
    .finding = {"view-chains", "Chains of reshapes",
                "One node can do what each of these chains does; the exporter wrote a node for "
                "each indexing step in the source."},
};

}  // namespace tare
