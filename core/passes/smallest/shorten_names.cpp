// Before: /layers.0/MatMul_output_0 = MatMul(input, layers.0.weight),
//         in a node named /layers.0/MatMul
// After:  a = MatMul(input, b), in a node without a name

#include <algorithm>
#include <unordered_set>

#include <fmt/format.h>

#include "core/base/text.h"
#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

/// "a" to "Z", then "aa" and so on. Names stay C identifiers, as the format asks.
std::string nth_name(size_t index) {
  constexpr std::string_view letters =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
  constexpr size_t initials = 52;
  std::string name{letters[index % initials]};
  for (index /= initials; index > 0; index /= letters.size())
    name += letters[--index % letters.size()];
  return name;
}

bool is_inner_name(const Model& model, ValueId id) {
  const Value& value = model.value(id);
  const Graph& graph = model.graph(value.graph);
  if (value.pinned || !graph.editable) return false;
  if (!value.is_input && !value.is_output()) return true;
  // Callers know a model's ports by name, and custom operators may know their subgraphs' so.
  return value.graph != main_graph && (!graph.owner || model.node(graph.owner).is_standard());
}

void report_names(const PassContext& context, const char* what, size_t count, const char* outcome) {
  if (count == 0) return;
  context.editor.record({.subject = Change::Subject::metadata,
                         .graph = main_graph,
                         .name = fmt::format("{} names", what),
                         .reason = fmt::format("{} {}", counted(count, "name"), outcome)});
}

void shorten_value_names(const PassContext& context) {
  const Model& model = context.model;
  std::unordered_set<std::string> taken;
  std::vector<ValueId> values;
  for (ValueId id{0}; id.index < model.value_limit(); ++id.index) {
    if (!model.contains(id)) continue;
    if (model.value(id).name.size() <= 6) taken.insert(model.value(id).name);
    if (is_inner_name(model, id) && !context.kept(id)) values.push_back(id);
  }
  // The names that are spelled out most often get the shortest.
  std::ranges::stable_sort(values, std::greater(),
                           [&](ValueId id) { return model.value(id).uses.size(); });
  size_t next = 0;
  size_t renamed = 0;
  for (const ValueId id : values) {
    while (taken.contains(nth_name(next))) ++next;
    if (nth_name(next).size() >= model.value(id).name.size()) continue;
    context.editor.rename(id, nth_name(next++));
    ++renamed;
  }
  report_names(context, "value", renamed, "shortened");
}

void run_shorten_names(const PassContext& context) {
  shorten_value_names(context);
  size_t removed = 0;
  for (const NodeId node : editable_nodes(context.model)) {
    // A runtime may find a compiled partition by its node's name.
    const Node& record = context.model.node(node);
    if (record.name.empty() || record.op_type == "EPContext" || context.requested.has(node))
      continue;
    context.editor.rename(node, "");
    ++removed;
  }
  report_names(context, "node", removed, "removed");
}

}  // namespace

extern const Pass shorten_names_pass{
    .name = "shorten-names",
    .summary = "Give inner values the shortest names, and nodes none",
    .run = run_shorten_names,
    .finding = {"long-names", "Long names",
                "Exporters name each node and value by its whole module path, and every reader "
                "spells that name out again; without them, viewers lose the layers."},
    .stage = Stage::finish,
};

}  // namespace tare
