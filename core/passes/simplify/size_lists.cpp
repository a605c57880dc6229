// Before: pairs = Reshape(Concat([0], n, [0, 0]), [-1, 2]); back = Slice(pairs, in reverse);
//         pads = Reshape(Transpose(back), [-1]), as PyTorch puts the amounts of a Pad in order
// After:  pads = Concat([0, 0, 0], n)

#include <algorithm>

#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

/// The Concat whose elements a list only rearranges, through nodes that nothing else needs.
NodeId rearranged_concat(const Rewriter& rewriter, const Node& last) {
  constexpr int most_steps = 8;
  ValueId value = last.input(0);
  for (int step = 0; step < most_steps && value && rewriter.has_one_reader(value); ++step) {
    if (const NodeId concat = rewriter.producer(value, last.graph, {"Concat"})) return concat;
    const NodeId before = rewriter.producer(value, last.graph, Trait::layout);
    if (!before) break;
    value = rewriter.model.node(before).input(0);
  }
  return {};
}

void rebuild_list(Rewriter& rewriter, NodeId id, const NodeView& view) {
  const Facts& facts = rewriter.facts();
  const Fact& list = facts[view.node.output(0)];
  if (!list.items || list.numbers() || list.rank() != 1U || list.element != ElementType::int64 ||
      view.node.outputs.size() != 1 || !has_trait(view.node, Trait::layout))
    return;
  const NodeId concat = rearranged_concat(rewriter, view.node);
  if (!concat) return;
  const std::vector<ValueId> sources = rewriter.model.node(concat).inputs;
  const auto source_of = [&](Expr item) {
    return std::ranges::find_if(sources, [&](ValueId source) {
      return facts[source].rank() == 1U && facts[source].items == Exprs{item};
    });
  };
  const auto is_at_hand = [&](Expr item) {
    return item.number() || source_of(item) != sources.end();
  };
  if (!std::ranges::all_of(*list.items, is_at_hand) || !rewriter.may_reveal(id)) return;

  Rewrite rewrite(rewriter, id, "the list is put together in its final order");
  std::vector<ValueId> parts;
  std::vector<int64_t> numbers;
  const auto end_numbers = [&] {
    if (!numbers.empty()) parts.push_back(rewrite.integers(std::exchange(numbers, {})));
  };
  for (const Expr item : *list.items) {
    if (item.number()) {
      numbers.push_back(*item.number());
    } else {
      end_numbers();
      parts.push_back(*source_of(item));
    }
  }
  end_numbers();
  rewrite.replace(view.node.output(0),
                  rewrite.add("Concat", parts, {integer_attribute("axis", 0)}));
  rewrite.commit();
}

void run_size_lists(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.for_each_node(
      [&](NodeId id, const NodeView& view) { rebuild_list(rewriter, id, view); });
}

}  // namespace

extern const Pass size_lists_pass{
    .name = "size-lists",
    .summary = "Build a list of sizes in its final order, in place of rearranging it",
    .run = run_size_lists,
    .finding = {"rearranged-lists", "Rearranged lists of sizes",
                "The exporter lists these sizes in the framework's order, and then has nodes put "
                "them in ONNX's."},
};

}  // namespace tare
