#include "core/edits/consistency.h"

#include <algorithm>
#include <set>

#include "core/base/error.h"
#include "core/ir/queries.h"
#include "core/ir/validate.h"
#include "core/rewrite/target.h"

namespace tare {
namespace {

/// The declared type with what the edit changed, and with its own names for the rest.
Type updated_declaration(const Type& declared, const Type& before, const Type& after) {
  Type result = after;
  const auto rank = [](const Type& type) { return type.shape ? std::ssize(*type.shape) : -1; };
  if (after.kind == Type::Kind::unknown) result = {declared.kind, declared.element};
  if (!result.shape && declared.shape) result.shape = Shape(declared.shape->size());
  if (rank(declared) != rank(after) || rank(before) != rank(after)) return result;
  for (ptrdiff_t axis = 0; axis < rank(after); ++axis) {
    if ((*before.shape)[axis] == (*after.shape)[axis])
      (*result.shape)[axis] = (*declared.shape)[axis];
  }
  return result;
}

void update_declarations(Editor& editor, const Types& before, const Types& after) {
  const Model& model = editor.model();
  const auto update = [&](std::vector<ValueInfo>& infos) {
    bool changed = false;
    for (ValueInfo& info : infos) {
      if (!model.contains(info.value) || !info.type) continue;
      if (describe(before.of(info.value)) == describe(after.of(info.value))) continue;
      info.type = updated_declaration(*info.type, before.of(info.value), after.of(info.value));
      editor.set_type(info.value, info.type);
      changed = true;
    }
    return changed;
  };
  for (const GraphId graph : model.graphs()) {
    if (auto infos = *model.graph(graph).value_infos; update(infos))
      editor.set_value_infos(graph, infos);
    if (auto infos = *model.graph(graph).outputs; update(infos)) editor.set_outputs(graph, infos);
    if (graph == main_graph) continue;
    if (auto infos = *model.graph(graph).inputs; update(infos)) editor.set_inputs(graph, infos);
  }
}

}  // namespace

void require_editable(const Model& model, NodeId node) {
  if (!model.contains(node)) fail("The node is no longer in the model.");
  if (!model.graph(model.node(node).graph).editable) fail("Training graphs cannot be edited.");
}

void require_editable(const Model& model, ValueId value) {
  if (!model.contains(value)) fail("The value is no longer in the model.");
  const Value& record = model.value(value);
  if (record.pinned || !model.graph(record.graph).editable) {
    fail("A quantization annotation or a training graph refers to \"{}\" by name.", record.name);
  }
}

void require_no_new_problem(const Model& model, const Types& before, const Types& after) {
  std::set<NodeId> known;
  for (const InferenceProblem& problem : before.problems()) known.insert(problem.node);
  for (const InferenceProblem& problem : after.problems()) {
    if (known.contains(problem.node)) continue;
    fail("That would break the {} node \"{}\": {}", model.node(problem.node).op_type,
         node_label(model, problem.node), problem.message);
  }
}

Edit finish_checked(const Model& before, Editor editor, Progress& progress) {
  const InferenceOptions options{Trust::names};
  const Types old_types = infer_types(before, progress, options);
  const Types new_types = infer_types(editor.model(), progress, options);
  require_no_new_problem(editor.model(), old_types, new_types);
  update_declarations(editor, old_types, new_types);
  Edit edit = default_target().finish(std::move(editor));
  if (default_target().has_uneven_captures(*edit.model) &&
      !default_target().has_uneven_captures(before)) {
    fail("The subgraphs of the search operator would no longer read the same outer values.");
  }
  validate(*edit.model);
  return edit;
}

Shared<Type> interface_type(const Model& model, const Types& types, ValueId value) {
  const Type& type = types.of(value);
  if (type.kind == Type::Kind::unknown || (type.kind == Type::Kind::tensor && !type.shape)) {
    fail(
        "The type and rank of \"{}\" cannot be inferred, and an input or output must declare them.",
        model.value(value).name);
  }
  return type;
}

}  // namespace tare
