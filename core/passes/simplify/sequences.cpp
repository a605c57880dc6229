// Before: parts = SplitToSequence(x, 4); a = SequenceAt(parts, 0); b = SequenceAt(parts, 1)
// After:  a, b = Split(x, [4, 4])

#include <algorithm>

#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

struct SequenceRead {
  NodeId node;
  int64_t position = 0;
};

/// The position that a SequenceAt reads, if it is known.
std::optional<int64_t> position_read_by(const NodeView& view) {
  const auto position = view.input(1).numbers();
  return position && position->size() == 1 ? std::optional(position->front()) : std::nullopt;
}

/// Empty unless all that is done with the sequence is to read known positions.
std::vector<SequenceRead> constant_reads(Rewriter& rewriter, const Node& maker) {
  const Value& sequence = rewriter.model.value(maker.output(0));
  if (sequence.is_output()) return {};
  std::vector<SequenceRead> reads;
  for (const Use& use : sequence.uses) {
    const ValueId item = rewriter.model.node(use.node).output(0);
    if (rewriter.producer(item, maker.graph, {"SequenceAt"}) != use.node) return {};
    const auto position = position_read_by(rewriter.view(use.node));
    if (!position || !rewriter.may_reveal(use.node)) return {};
    reads.push_back({use.node, *position});
  }
  return reads;
}

/// The length of each part of a SplitToSequence.
std::optional<std::vector<int64_t>> part_lengths(const NodeView& view) {
  constexpr int64_t most_parts = 1024;
  const Fact& split = view.input(1);
  auto given = view.node.input(1) ? split.numbers() : std::vector<int64_t>{1};
  if (!given || given->empty()) return std::nullopt;
  if (split.rank() == 1U) return given;
  const std::optional<Exprs>& dims = view.input(0).dims;
  const auto axis = dims ? normalized_axis(view.integer("axis", 0), dims->size()) : std::nullopt;
  const int64_t size = axis ? (*dims)[*axis].number().value_or(0) : 0;
  const int64_t each = given->front();
  if (split.rank() > 1U || size < 1 || each < 1 || size / each > most_parts) return std::nullopt;
  std::vector<int64_t> lengths(size / each, each);
  if (size % each != 0) lengths.push_back(size % each);
  return lengths;
}

void replace_by_split(Rewriter& rewriter, NodeId id, const NodeView& view,
                      const std::vector<SequenceRead>& reads) {
  const auto lengths = part_lengths(view);
  if (!lengths) return rewriter.editor.skip(id, "the lengths of its parts are not known");
  Rewrite rewrite(rewriter, id, "its parts are read at known positions, so a Split gives them");
  Node split{.op_type = "Split",
             .inputs = {view.node.input(0)},
             .attributes = {integer_attribute("axis", view.integer("axis", 0))}};
  if (view.opset < 13) {
    split.attributes.push_back(integers_attribute("split", *lengths));
  } else {
    split.inputs.push_back(rewrite.integers(*lengths));
  }
  rewrite.remove(id);
  std::vector<ValueId> parts = rewrite.add(std::move(split), lengths->size());
  for (const SequenceRead& read : reads) {
    const auto place = normalized_axis(read.position, parts.size());
    if (!place) return;
    const ValueId item = rewriter.model.node(read.node).output(0);
    rewrite.replace(item, parts[*place]);
    if (!rewriter.model.contains(parts[*place])) parts[*place] = item;
  }
  rewrite.commit();
}

/// Parts that lose the axis are what Gather gives.
void replace_by_gathers(Rewriter& rewriter, NodeId id, const NodeView& view,
                        const std::vector<SequenceRead>& reads) {
  const auto is_scalar = [&](const SequenceRead& read) {
    return rewriter.view(read.node).input(1).rank() == 0U;
  };
  if (!std::ranges::all_of(reads, is_scalar)) return;
  Rewrite rewrite(rewriter, id, "its parts are read at known positions, so Gather gives them");
  rewrite.remove(id);
  for (const SequenceRead& read : reads) {
    const Node& reader = rewriter.model.node(read.node);
    rewrite.insert_before(read.node);
    rewrite.name_after(read.node);
    rewrite.add({.op_type = "Gather",
                 .inputs = {view.node.input(0), reader.input(1)},
                 .outputs = reader.outputs,
                 .attributes = {integer_attribute("axis", view.integer("axis", 0))}});
  }
  rewrite.commit();
}

void replace_split_sequence(Rewriter& rewriter, NodeId id, const NodeView& view) {
  const std::vector<SequenceRead> reads = constant_reads(rewriter, view.node);
  if (reads.empty()) return;
  if (view.integer("keepdims", 1) != 0) return replace_by_split(rewriter, id, view, reads);
  // Beside given lengths the standard ignores `keepdims`, and ONNX Runtime does not always.
  if (!view.node.input(1)) replace_by_gathers(rewriter, id, view, reads);
}

/// The items of a sequence that is built from a list of values, or by appending them.
std::optional<std::vector<ValueId>> listed_items(const Rewriter& rewriter, ValueId sequence,
                                                 GraphId graph) {
  constexpr size_t most_appended = 256;
  std::vector<ValueId> appended;
  while (appended.size() < most_appended) {
    const NodeId id = rewriter.producer(sequence, graph,
                                        {"SequenceConstruct", "SequenceEmpty", "SequenceInsert"});
    if (!id) break;
    const Node& node = rewriter.model.node(id);
    if (!node.is("SequenceInsert")) {
      std::vector<ValueId> items = node.inputs;
      items.insert(items.end(), appended.rbegin(), appended.rend());
      return std::ranges::count(items, ValueId{}) == 0 ? std::optional(items) : std::nullopt;
    }
    if (node.input(2)) break;
    appended.push_back(node.input(1));
    sequence = node.input(0);
  }
  return std::nullopt;
}

void read_listed_items(Rewriter& rewriter, NodeId id, const NodeView& view) {
  const auto items = listed_items(rewriter, view.node.input(0), view.node.graph);
  if (!items || items->empty() || !rewriter.may_reveal(id)) return;
  if (view.node.is("SequenceAt")) {
    const auto position = position_read_by(view);
    if (const auto place = position ? normalized_axis(*position, items->size()) : std::nullopt)
      rewriter.bypass(id, (*items)[*place], "it reads what was put at that position");
    return;
  }
  if (view.integer("new_axis", 0) != 0) return;
  Rewrite rewrite(rewriter, id, "the items of its sequence are known, so it is a Concat");
  rewrite.replace(
      view.node.output(0),
      rewrite.add("Concat", *items, {integer_attribute("axis", view.integer("axis", 0))}));
  rewrite.commit();
}

void run_sequences(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.grant(context.spare_bytes);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    if (view.node.is("SplitToSequence")) {
      replace_split_sequence(rewriter, id, view);
    } else if (view.node.is("SequenceAt") || view.node.is("ConcatFromSequence")) {
      read_listed_items(rewriter, id, view);
    }
  });
}

}  // namespace

extern const Pass sequences_pass{
    .name = "sequences",
    .summary = "Replace a sequence that is read at known positions by Split, Gather or its items",
    .run = run_sequences,
    .finding = {"needless-sequences", "Needless sequences",
                "The source keeps these tensors in a list, which the exporter turned into a "
                "sequence although each position is known."},
};

}  // namespace tare
