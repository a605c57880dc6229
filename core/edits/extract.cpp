#include "core/edits/extract.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/edits/consistency.h"
#include "core/ir/queries.h"
#include "core/rewrite/pass.h"

namespace tare {

extern const Pass prune_pass;

namespace {

void require_distinct_main_values(const Model& model, const std::vector<ValueId>& values) {
  std::set<ValueId> seen;
  for (const ValueId value : values) {
    const Value& record = model.value(value);
    if (record.graph != main_graph)
      fail("\"{}\" is inside {}, not in the main graph.", record.name,
           graph_label(model, record.graph));
    if (!seen.insert(value).second) fail("\"{}\" is listed twice.", record.name);
  }
}

/// The declaration that the value has among `ports`, or else one of its inferred type.
ValueInfo port_for(const Model& model, const Types& types, const std::vector<ValueInfo>& ports,
                   ValueId value) {
  const auto declared = std::ranges::find(ports, value, &ValueInfo::value);
  return declared != ports.end() ? *declared
                                 : ValueInfo{value, interface_type(model, types, value)};
}

/// Adds the model's own inputs that are still read, or refuses if they should have been listed.
void add_needed_inputs(const Model& model, bool were_listed, std::vector<ValueInfo>& inputs) {
  std::vector<std::string> missing;
  for (const ValueInfo& old : *model.graph(main_graph).inputs) {
    const Value& value = model.value(old.value);
    if (!model.contains(old.value) || !value.is_used() ||
        std::ranges::count(inputs, old.value, &ValueInfo::value) > 0)
      continue;
    if (were_listed && !value.is_initializer()) missing.push_back("\"" + value.name + "\"");
    inputs.push_back(old);
  }
  if (!missing.empty())
    fail("The outputs also depend on {}, which must be among the inputs.",
         fmt::join(missing, ", "));
}

}  // namespace

Edit extract(const Snapshot& model, const std::vector<ValueId>& inputs,
             const std::vector<ValueId>& outputs, Progress& progress) {
  require_distinct_main_values(*model, inputs);
  require_distinct_main_values(*model, outputs);
  if (!model->header().trainings.empty())
    fail("A part cannot be cut out of a model that has training graphs.");
  const Types types = infer_types(*model, progress);
  const Graph& graph = model->graph(main_graph);

  std::vector<ValueInfo> new_outputs = outputs.empty() ? *graph.outputs : std::vector<ValueInfo>{};
  for (const ValueId output : outputs)
    new_outputs.push_back(port_for(*model, types, *graph.outputs, output));
  Editor editor(model);
  std::vector<ValueInfo> new_inputs;
  for (const ValueId input : inputs) {
    ValueInfo& port = new_inputs.emplace_back(port_for(*model, types, *graph.inputs, input));
    if (model->value(input).is_input && !model->value(input).is_initializer()) continue;
    require_editable(*model, input);
    port.value = editor.add_value(main_graph, model->value(input).name, port.type);
    editor.replace_uses(input, port.value);
    for (ValueInfo& output : new_outputs) {
      if (output.value == input) output.value = port.value;
    }
  }
  editor.set_outputs(main_graph, std::move(new_outputs));

  // The second run removes the defaults of inputs that the first left without readers.
  const PassContext context{prune_pass, editor, editor.model(), *model, default_target(), progress};
  prune_pass.run(context);
  add_needed_inputs(editor.model(), !inputs.empty(), new_inputs);
  editor.set_inputs(main_graph, std::move(new_inputs));
  prune_pass.run(context);
  return default_target().finish(std::move(editor));
}

std::vector<ValueId> find_values(const Model& model, const std::vector<std::string>& names) {
  std::unordered_map<std::string_view, ValueId> by_name;
  for (ValueId value{0}; value.index < model.value_limit(); ++value.index) {
    if (!model.contains(value)) continue;
    // An inner value is found only for the sake of saying why it will not do.
    const auto [place, is_new] = by_name.emplace(model.value(value).name, value);
    if (model.value(value).graph == main_graph) place->second = value;
  }
  std::vector<ValueId> values;
  for (const std::string& name : names) {
    const auto found = by_name.find(name);
    if (found == by_name.end()) fail("The model has no value named \"{}\".", name);
    values.push_back(found->second);
  }
  return values;
}

}  // namespace tare
