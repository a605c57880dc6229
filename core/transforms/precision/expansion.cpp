#include "core/transforms/precision/expansion.h"

#include <optional>
#include <utility>

namespace tare {
namespace {

/// Names and notes keep the new nodes in the layer of the old one.
NodeInserter::Style style_after(const Model& model, const Node& old) {
  return {.name_prefix = old.name.empty() ? std::nullopt : std::optional(old.name + "_"),
          .notes = old.notes,
          .value_name = [result = model.value(old.output(0)).name](const std::string& op_type) {
            return result + "_" + op_type;
          }};
}

}  // namespace

Expansion::Expansion(Editor& editor, NodeId old)
    : NodeInserter(editor, old, style_after(editor.model(), editor.model().node(old))),
      id_(old),
      old_(editor.model().node(old)) {}

void Expansion::finish(Node last, std::string reason) {
  if (old_.is("Gemm") && old_.input(2)) {
    const ValueId product = insert(std::move(last))[0];
    last = {.op_type = "Add", .inputs = {product, old_.input(2)}};
  }
  last.outputs = {old_.output(0)};
  editor().record(Change::Action::changed, id_, std::move(reason));
  insert(std::move(last));
  editor().drop_node(id_);
}

}  // namespace tare
