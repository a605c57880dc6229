#include "core/rewrite/target.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "core/base/error.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/onnx/search_operators.h"
#include "core/rewrite/shadowing.h"

namespace tare {
namespace {

void declare_captures(Editor& editor, GraphId graph) {
  const Model& model = editor.model();
  std::vector<ValueInfo> infos = *model.graph(graph).value_infos;
  std::unordered_set<ValueId> declared;
  for (const ValueInfo& info : infos) declared.insert(info.value);
  for (const ValueId value : captured_values(model, graph)) {
    if (declared.contains(value)) continue;
    if (Shared<Type> type = known_type(model, value)) infos.push_back({value, std::move(type)});
  }
  editor.set_value_infos(graph, std::move(infos));
}

}  // namespace

bool Target::runs(std::string_view op_type, ElementType type) const {
  const auto listed = kernel_types.find(op_type);
  return listed == kernel_types.end() || std::ranges::count(listed->second, type) > 0;
}

bool Target::counts_capture(const Model& model, ValueId value, GraphId reader) const {
  for (; value && reader && reader != model.value(value).graph;
       reader = model.graph(reader).parent) {
    if (is_search_subgraph(model, reader)) return true;
  }
  return false;
}

NodeId Target::uneven_capture(const Model& model, GraphId home,
                              std::span<const GraphId> readers) const {
  std::map<std::pair<uint32_t, NodeId>, std::set<GraphId>> reached_by_depth;
  for (GraphId graph : readers) {
    for (; graph && graph != home; graph = model.graph(graph).parent) {
      if (is_search_subgraph(model, graph))
        reached_by_depth[{model.graph(graph).depth, model.graph(graph).owner}].insert(graph);
    }
  }
  for (const auto& [place, reached] : reached_by_depth) {
    if (reached.size() != model.node(place.second).subgraphs().size()) return place.second;
  }
  return {};
}

bool Target::is_captured_unevenly(const Model& model, ValueId value) const {
  return model.contains(value) &&
         uneven_capture(model, model.value(value).graph, reading_graphs(model, {&value, 1}));
}

bool Target::has_uneven_captures(const Model& model) const {
  return std::ranges::any_of(search_nodes(model), [&](NodeId owner) {
    const std::vector<GraphId> graphs = model.node(owner).subgraphs();
    const std::vector<ValueId> first = captured_values(model, graphs[0]);
    return std::ranges::any_of(
        graphs, [&](GraphId graph) { return captured_values(model, graph) != first; });
  });
}

KeepList Target::fragile_parts(const Model& model, const Kept& requested,
                               Progress& progress) const {
  return find_shadowing(model, requested, progress);
}

Edit Target::finish(Editor editor) const {
  for (const NodeId search :
       editor.has_edits() ? search_nodes(editor.model()) : std::vector<NodeId>{}) {
    for (const GraphId graph : editor.model().node(search).subgraphs())
      declare_captures(editor, graph);
  }
  return std::move(editor).finish();
}

const Target& default_target() {
  using enum ElementType;
  static const Target onnx_runtime{
      .name = "onnxruntime",
      .kernel_types = {
          {"ConstantOfShape", {float32, float16, float64, int8, uint8, int32, int64, boolean}},
          {"Gelu", {float32, float16}},
          {"Gemm", {float32, float16, float64}},
          {"Trilu", {float32, float64, int64, boolean}},
      }};
  return onnx_runtime;
}

const Target& find_target(std::string_view name) {
  static const Target standard{"standard", default_target().kernel_types, false};
  for (const Target* target : {&default_target(), &standard}) {
    if (target->name == name) return *target;
  }
  fail<UsageError>("there is no target \"{}\"; choose onnxruntime or standard", name);
}

}  // namespace tare
