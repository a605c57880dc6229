#include "core/edits/extract.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include <fmt/ranges.h>

#include "core/base/error.h"
#include "core/edits/consistency.h"
#include "core/edits/port_types.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/rewrite/inlining.h"
#include "core/rewrite/rewrite.h"

namespace tare {

extern const Pass prune_pass;

namespace {

void require_distinct(const Model& model, const std::vector<ValueId>& values) {
  std::set<ValueId> seen;
  for (const ValueId value : values) {
    if (!seen.insert(value).second) fail("\"{}\" is listed twice.", model.value(value).name);
  }
}

/// The graph that sees all of these values.
GraphId innermost_graph(const Model& model, const std::vector<ValueId>& values) {
  GraphId innermost = main_graph;
  for (const ValueId value : values) {
    const Value& record = model.value(value);
    const std::string place = graph_label(model, record.graph);
    if (root_graph(model, record.graph) != main_graph)
      fail("\"{}\" is inside {}. Inline that first.", record.name, place);
    if (encloses(model, innermost, record.graph)) {
      innermost = record.graph;
    } else if (!encloses(model, record.graph, innermost)) {
      fail("\"{}\" is inside {}, and another value inside {}. A part can lie in only one of them.",
           record.name, place, graph_label(model, innermost));
    }
  }
  return innermost;
}

PassContext pruning_context(Editor& editor, Progress& progress) {
  return {prune_pass, editor, editor.model(), editor.base(), default_target(), progress};
}

/// Copies a nested graph, and those around it, into the main graph. The inputs of a loop's body
/// become inputs of the model.
Copies lift_to_main_graph(Editor& editor, GraphId graph, const Types& types, Progress& progress) {
  const Model& model = editor.base();
  std::vector<GraphId> chain;
  for (; graph != main_graph; graph = model.graph(graph).parent) chain.insert(chain.begin(), graph);
  if (chain.empty()) return {};
  const PassContext context = pruning_context(editor, progress);
  Rewriter rewriter(context);
  const NodeId place = model.graph(chain[0]).owner;
  std::vector<ValueInfo> inputs = *model.graph(main_graph).inputs;
  std::map<GraphId, Copies> lifted_inputs;
  for (const GraphId each : chain) {
    for (const ValueInfo& input : *model.graph(each).inputs) {
      const Shared<Type> type = evident_type(model, types, input.value);
      inputs.push_back({editor.add_value(main_graph, model.value(input.value).name, type), type});
      lifted_inputs[each][input.value] = inputs.back().value;
    }
  }
  editor.set_inputs(main_graph, std::move(inputs));
  Rewrite rewrite(rewriter, place, "");
  rewrite.name_after({});
  Copies copies;
  for (const GraphId each : chain) {
    // Only now, because the copy of the graph around it holds a whole Loop with inputs of its own.
    copies.merge(lifted_inputs[each]);
    copies = copy_graph_before(rewrite, editor, place, each, "", std::move(copies));
  }
  if (const std::string& reason = rewrite.objection(Growth::any); !reason.empty())
    fail("The part cannot be taken out of {}: {}.", graph_label(model, chain[0]), reason);
  rewrite.commit(Growth::any);
  return copies;
}

/// Where inference leaves a type or a rank open, runs the model as far as those values.
void complete_by_running(Editor& editor, const std::vector<ValueInfo*>& ports, Progress& progress) {
  std::vector<ValueInfo> open;
  for (const ValueInfo* port : ports) {
    if (!is_complete_port(*port->type) && !editor.model().value(port->value).is_input &&
        std::ranges::count(open, port->value, &ValueInfo::value) == 0)
      open.push_back(*port);
  }
  if (open.empty()) return;
  Editor probe = editor;
  probe.set_outputs(main_graph, open);
  prune_pass.run(pruning_context(probe, progress));
  std::vector<ValueInfo> inputs = *probe.model().graph(main_graph).inputs;
  std::erase_if(inputs,
                [&](const auto& input) { return !probe.model().value(input.value).is_used(); });
  probe.set_inputs(main_graph, std::move(inputs));
  const std::vector<Type> types =
      observed_output_types(default_target().finish(std::move(probe)).model, progress);
  for (ValueInfo* port : ports) {
    const auto found = std::ranges::find(open, port->value, &ValueInfo::value);
    if (found == open.end() || types[found - open.begin()].kind == Type::Kind::unknown) continue;
    port->type = types[found - open.begin()];
    if (is_complete_port(*port->type)) {
      editor.note(fmt::format("The rank of \"{}\" is the one that it had on generated inputs.",
                              editor.model().value(port->value).name));
    }
  }
}

/// A runtime needs the type of an input, and can do without the rest.
void report_incomplete_ports(Editor& editor) {
  const Model& model = editor.model();
  for (const auto& ports : {model.graph(main_graph).inputs, model.graph(main_graph).outputs}) {
    for (const ValueInfo& port : *ports) {
      if (is_complete_port(*port.type)) continue;
      const Value& value = model.value(port.value);
      const bool has_type = port.type->kind != Type::Kind::unknown;
      if (!has_type && value.is_input)
        fail("The type of \"{}\" is not known, and an input must declare it.", value.name);
      editor.note(
          fmt::format("The {} of \"{}\" is not known. ONNX Runtime does without it, but ONNX's "
                      "checker does not.",
                      has_type ? "rank" : "type", value.name));
    }
  }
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
  require_distinct(*model, inputs);
  require_distinct(*model, outputs);
  if (!model->header().trainings.empty())
    fail("A part cannot be cut out of a model that has training graphs.");
  std::vector<ValueId> ends = inputs;
  ends.insert(ends.end(), outputs.begin(), outputs.end());
  const GraphId home = innermost_graph(*model, ends);
  if (outputs.empty()) {
    for (const ValueInfo& output : *model->graph(home).outputs) ends.push_back(output.value);
  }

  const Types types = infer_types(*model, progress);
  Editor editor(model);
  const Copies copies = lift_to_main_graph(editor, home, types, progress);
  std::vector<ValueInfo> new_inputs;
  std::vector<ValueInfo> new_outputs;
  for (size_t index = 0; index < ends.size(); ++index) {
    const ValueId value = ends[index];
    const bool is_input = index < inputs.size();
    const auto& own = is_input ? model->graph(main_graph).inputs : model->graph(main_graph).outputs;
    const auto declared = std::ranges::find(*own, value, &ValueInfo::value);
    (is_input ? new_inputs : new_outputs)
        .push_back(declared != own->end()
                       ? *declared
                       : ValueInfo{copies.contains(value) ? copies.at(value) : value,
                                   evident_type(*model, types, value)});
  }
  std::vector<ValueInfo*> ports;
  for (auto* list : {&new_inputs, &new_outputs}) {
    for (ValueInfo& port : *list) ports.push_back(&port);
  }
  complete_by_running(editor, ports, progress);

  for (ValueInfo& port : new_inputs) {
    const ValueId input = port.value;
    const Value& value = editor.model().value(input);
    if (value.is_input && !value.is_initializer()) continue;
    require_editable(editor.model(), input);
    port.value = editor.add_value(main_graph, value.name, port.type);
    editor.replace_uses(input, port.value);
    for (ValueInfo& output : new_outputs) {
      if (output.value == input) output.value = port.value;
    }
  }
  editor.set_outputs(main_graph, std::move(new_outputs));

  // The second run removes the defaults of inputs that the first left without readers.
  const PassContext context = pruning_context(editor, progress);
  prune_pass.run(context);
  add_needed_inputs(editor.model(), !inputs.empty(), new_inputs);
  editor.set_inputs(main_graph, std::move(new_inputs));
  prune_pass.run(context);
  report_incomplete_ports(editor);
  return default_target().finish(std::move(editor));
}

std::vector<ValueId> find_values(const Model& model, const std::vector<std::string>& names,
                                 Namesakes namesakes) {
  std::unordered_multimap<std::string_view, ValueId> by_name;
  for (ValueId value{0}; value.index < model.value_limit(); ++value.index) {
    if (model.contains(value)) by_name.emplace(model.value(value).name, value);
  }
  std::vector<ValueId> values;
  for (const std::string& name : names) {
    // By the name in full. The graph's label may be left out, or cut short at the front.
    std::multimap<std::string, ValueId> found;
    for (size_t start = 0; found.empty();) {
      const std::string_view graph =
          std::string_view(name).substr(0, std::max<size_t>(start, 1) - 1);
      for (auto [each, end] = by_name.equal_range(std::string_view(name).substr(start));
           each != end; ++each) {
        const GraphId home = model.value(each->second).graph;
        const std::string label = graph_label(model, home);
        if (home == main_graph && start == 0) {
          found = {{name, each->second}};
          break;
        }
        if (label.ends_with(graph))
          found.emplace(fmt::format("\"{}:{}\"", label, each->first), each->second);
      }
      start = name.find(':', start) + 1;
      if (start == 0 && found.empty()) fail("The model has no value named \"{}\".", name);
    }
    if (found.size() > 1 && namesakes == Namesakes::refused) {
      fail("Several graphs have a value \"{}\". Choose one of {}.", name,
           fmt::join(std::views::keys(found), ", "));
    }
    values.push_back(found.begin()->second);
  }
  return values;
}

}  // namespace tare
