#include "core/rewrite/target.h"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <unordered_set>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/onnx/search_operators.h"
#include "core/rewrite/shadowing.h"
#include "core/rewrite/target_table.h"

namespace tare {

/// The name and the text of each file in resources/targets, from the build.
std::span<const std::pair<std::string_view, std::string_view>> built_in_target_files();

namespace {

std::optional<std::string_view> built_in_text(std::string_view name) {
  for (const auto& [each, text] : built_in_target_files()) {
    if (each == name) return text;
  }
  return std::nullopt;
}

/// Recipes point to their target, so it is kept. A file that was edited gives a new one.
const Target& target_from(const std::string& name, std::string_view text) {
  static std::mutex mutex;
  static std::map<std::pair<std::string, std::string>, Target> known;
  const std::lock_guard lock(mutex);
  const std::pair<std::string, std::string> key(name, text);
  if (!known.contains(key)) {
    auto table = std::make_shared<const TargetTable>(parse_target_table(text));
    known.emplace(key, Target{name, table->runtime_operators, true, table});
  }
  return known.at(key);
}

const Target& read_target(const std::filesystem::path& path) {
  constexpr uint64_t most_bytes = uint64_t{1} << 20;
  const SourceFilePtr file = SourceFile::open(path);
  try {
    if (file->size() > most_bytes) fail("it is far too large to be one");
    return target_from(std::filesystem::absolute(path),
                       file_payload({file, 0, file->size()})->read_all());
  } catch (const Error& error) {
    fail("cannot use the target {}: {}", path.string(), error.what());
  }
}

/// Every result is verified in ONNX Runtime, and should load in its older releases too. There,
/// these operators run for fewer types than the standard allows.
bool can_be_verified(std::string_view op_type, ElementType type) {
  using enum ElementType;
  static const std::map<std::string_view, std::vector<ElementType>> kernel_types{
      {"ConstantOfShape", {float32, float16, float64, int8, uint8, int32, int64, boolean}},
      {"Gelu", {float32, float16}},
      {"Gemm", {float32, float16, float64}},
      {"Trilu", {float32, float64, int64, boolean}},
  };
  const auto listed = kernel_types.find(op_type);
  return listed == kernel_types.end() || std::ranges::count(listed->second, type) > 0;
}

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

const TargetTable& Target::table() const {
  return *(own_table ? own_table : target_from(name, built_in_text(name).value()).own_table);
}

bool Target::runs(std::string_view op_type, ElementType type) const {
  if (!can_be_verified(op_type, type)) return false;
  if (!steers_passes) return true;
  const auto takes = [&](const OperatorForm& form) {
    const TypeSet input = form.inputs.empty() || !form.inputs[0] ? table().types : form.inputs[0];
    return ((input | (form.outputs.empty() ? 0 : form.outputs[0])) & type_bit(type)) != 0;
  };
  const auto listed = table().operators.find(op_type);
  return listed != table().operators.end() && std::ranges::any_of(listed->second, takes);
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
  static const Target onnx_runtime{"onnxruntime"};
  return onnx_runtime;
}

std::vector<std::string_view> target_names() {
  std::vector<std::string_view> names;
  for (const auto& [name, text] : built_in_target_files()) names.push_back(name);
  return names;
}

const Target& find_target(std::string_view name) {
  static const Target standard{"standard", false};
  for (const Target* target : {&default_target(), &standard}) {
    if (target->name == name) return *target;
  }
  if (const auto text = built_in_text(name)) return target_from(std::string(name), *text);
  if (name.find_first_of("/.") != std::string_view::npos) return read_target(name);
  fail<UsageError>("there is no target \"{}\"; choose from {}, or give the path of a .json file",
                   name, fmt::join(target_names(), ", "));
}

}  // namespace tare
