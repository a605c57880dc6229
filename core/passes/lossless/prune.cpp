// Before: dead = Exp(x); y = Relu(x), with a weight, a function and an opset that nothing uses
// After:  y = Relu(x)

#include <algorithm>
#include <map>
#include <set>

#include "core/analysis/structure/liveness.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

using Domains = std::set<std::string, std::less<>>;

void prune_graph(const PassContext& context, const Liveness& liveness, GraphId graph) {
  const Model& model = context.model;
  const auto why_unneeded = [&](ValueId weight) {
    return model.value(weight).uses.empty() ? "nothing reads it" : "only unreachable nodes read it";
  };
  for (const ValueId weight : model.initializers(graph)) {
    if (!liveness.needs(weight)) context.editor.remove_weight(weight, why_unneeded(weight));
  }
  for (const NodeId node : model.nodes(graph)) {
    if (!liveness.needs(node)) context.editor.remove_node(node, "no output depends on it");
  }
}

void record_kept_dead(const PassContext& context) {
  const Liveness unaided(context.model);
  for (const GraphId graph : context.model.graphs()) {
    for (const ValueId weight : context.model.initializers(graph)) {
      if (!unaided.needs(weight)) context.kept(weight);
    }
    for (const NodeId node : context.model.nodes(graph)) {
      if (!unaided.needs(node)) context.kept(node);
    }
  }
}

void prune_value_infos(const PassContext& context, GraphId graph) {
  const Model& model = context.model;
  const std::vector<ValueInfo>& infos = *model.graph(graph).value_infos;
  std::optional<std::vector<ValueId>> captured;
  const auto is_unused = [&](const ValueInfo& info) {
    if (!info.value) return true;
    if (!model.contains(info.value) || model.value(info.value).graph == graph) return false;
    if (!captured) captured = captured_values(model, graph);
    return !std::ranges::binary_search(*captured, info.value);
  };
  if (std::ranges::none_of(infos, is_unused)) return;

  std::vector<ValueInfo> used;
  for (const ValueInfo& info : infos) {
    if (!is_unused(info)) {
      used.push_back(info);
      continue;
    }
    context.editor.record({.action = Change::Action::removed,
                           .subject = Change::Subject::value_info,
                           .graph = graph,
                           .name = info.value ? model.value(info.value).name : *info.stray_name,
                           .reason = "it describes a value that the graph does not have"});
  }
  context.editor.set_value_infos(graph, std::move(used));
}

/// Returns whether any went.
bool prune_imports(Editor& editor, GraphId graph, const Domains& used, std::vector<Opset>& opsets) {
  const auto is_unused = [&](const Opset& opset) {
    return !opset.key().empty() && !used.contains(opset.key());
  };
  // Without any import, a model does not load.
  if (std::ranges::all_of(opsets, is_unused)) return false;
  return std::erase_if(opsets, [&](const Opset& opset) {
           if (!is_unused(opset)) return false;
           editor.record({.action = Change::Action::removed,
                          .subject = Change::Subject::opset,
                          .graph = graph,
                          .name = std::string(opset.key()),
                          .reason = "no node is of this domain"});
           return true;
         }) > 0;
}

void prune_opsets(const PassContext& context) {
  const Model& model = context.model;
  // Runtimes inline functions, so the model imports what they use too.
  Domains anywhere;
  std::map<GraphId, Domains> by_root;
  for (const GraphId graph : model.graphs()) {
    Domains& own = by_root[root_graph(model, graph)];
    for (const NodeId node : model.nodes(graph)) {
      if (model.node(node).is_standard()) continue;
      own.insert(model.node(node).domain);
      anywhere.insert(model.node(node).domain);
    }
  }
  std::vector<Function> functions = model.functions();
  bool changed = false;
  for (Function& function : functions) {
    anywhere.insert(function.domain.value_or(""));
    changed |=
        prune_imports(context.editor, function.body, by_root[function.body], function.opsets);
  }
  if (changed) context.editor.set_functions(std::move(functions));
  Header header = model.header();
  if (prune_imports(context.editor, main_graph, anywhere, header.opsets)) {
    context.editor.set_header(std::move(header));
  }
}

void run_prune(const PassContext& context) {
  const Model& model = context.model;
  Kept kept = context.requested;
  kept |= context.fragile;
  if (!kept.empty()) record_kept_dead(context);
  const Liveness liveness(model, kept);
  std::unordered_set<GraphId> uncalled;
  for (const Function& function : model.functions()) {
    if (!liveness.needs(function.body)) uncalled.insert(function.body);
  }
  for (const GraphId graph : model.graphs()) {
    context.progress.check();
    if (liveness.needs(graph)) prune_graph(context, liveness, graph);
  }
  if (!uncalled.empty()) context.editor.remove_functions(uncalled, "nothing calls it");
  for (const GraphId graph : model.graphs()) {
    if (model.graph(graph).editable) prune_value_infos(context, graph);
  }
  prune_opsets(context);
}

}  // namespace

extern const Pass prune_pass{
    .name = "prune",
    .summary = "Remove the nodes, weights, functions and imports that no output needs",
    .run = run_prune,
    .finding = {"unused-weights", "Unused weights and nodes",
                "No output depends on these; exporters and graph editors leave them behind when an "
                "output or a branch is dropped."},
    .tidies = true,
};

}  // namespace tare
