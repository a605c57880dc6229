#include <algorithm>

#include "core/base/error.h"
#include "core/edits/consistency.h"
#include "core/edits/hand_edits.h"
#include "core/ir/queries.h"

namespace tare {

Edit bypass_node(const Snapshot& model, NodeId node, Progress& progress) {
  require_editable(*model, node);
  const Node& record = model->node(node);
  const auto computed = std::ranges::find_if(
      record.inputs, [&](ValueId each) { return each && !is_weight(*model, each); });
  const ValueId input = computed == record.inputs.end() ? record.input(0) : *computed;
  const ValueId output = record.output(0);
  if (!input || !output) fail("The node has no input to pass on.");
  for (const ValueId each : record.outputs) {
    if (each) require_editable(*model, each);
    if (each && each != output && model->value(each).is_used()) {
      fail("Its output \"{}\" is used too, and nothing could stand in for it.",
           model->value(each).name);
    }
  }
  // Inference cannot vouch for custom readers, so the element type at least must stay.
  const Types types = infer_types(*model, progress);
  const ElementType given = types.of(input).element;
  const ElementType expected = types.of(output).element;
  if (given != expected && given != ElementType::undefined && expected != ElementType::undefined) {
    fail("The node turns {} into {}, which its readers expect.", type_name(given),
         type_name(expected));
  }

  Editor editor(model);
  const Value& source = model->value(input);
  if (!model->value(output).is_output()) {
    editor.replace_uses(output, input);
  } else if (source.producer && source.graph == record.graph && !source.is_output() &&
             !source.pinned) {
    editor.produce_instead(input, output);
  } else {
    editor.add_node(
        {.op_type = "Identity", .inputs = {input}, .outputs = {output}, .graph = record.graph},
        node, "keeps the output's name");
  }
  editor.remove_node(node, "bypassed");
  return finish_checked(*model, std::move(editor), progress);
}

}  // namespace tare
