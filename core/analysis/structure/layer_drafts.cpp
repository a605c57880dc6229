#include "core/analysis/structure/layer_drafts.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "core/analysis/structure/layer_runs.h"
#include "core/analysis/structure/node_scopes.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

using Member = LayerDraft::Member;

/// Functions are nested under their callers only this deep, which bounds every recursion.
constexpr int deepest_call = 24;
/// The fewest operators that make an input preparation, and the fewest in the layers beside it.
constexpr size_t least_preparation = 5;
constexpr size_t least_prepared = 120;

/// Replaces each scope that has a single member by that member.
void collapse_scopes(LayerDraft& draft) {
  for (Member& member : draft.members) {
    if (!is_kind(member, Layer::Kind::scope)) continue;
    collapse_scopes(*member.layer);
    if (member.layer->members.size() != 1) continue;
    Member only = std::move(member.layer->members.front());
    if (is_kind(only, Layer::Kind::scope)) {
      only.layer->layer.name.insert(0, member.layer->layer.name + "/");
    }
    member = std::move(only);
  }
}

void collect_operators(const LayerDraft& draft, std::unordered_set<NodeId>& nodes) {
  for (const Member& member : draft.members) {
    if (member.layer && !is_kind(member, Layer::Kind::holder)) {
      collect_operators(*member.layer, nodes);
    } else {
      nodes.insert(member.layer ? member.layer->layer.owner : member.node);
    }
  }
}

/// The direct operators that work only on what enters the layer, and read no real weight.
std::unordered_set<NodeId> find_preparation(const Model& model, const LayerDraft& draft) {
  std::unordered_set<NodeId> rest;
  collect_operators(draft, rest);
  std::unordered_set<NodeId> found;
  for (const Member& member : draft.members) {
    const auto is_later_work = [&](ValueId input) {
      return input && (rest.contains(model.value(input).producer) ||
                       weight_bytes(model, input) > small_tensor_bytes);
    };
    if (!member.node || std::ranges::any_of(model.node(member.node).inputs, is_later_work))
      continue;
    rest.erase(member.node);
    found.insert(member.node);
  }
  return found;
}

/// Exports often compute masks and positions in dozens of loose operators, which would fill the
/// first screen of a model that is otherwise in layers. Returns the number of operators.
size_t group_preparation(const Model& model, LayerDraft& draft) {
  size_t direct = 0;
  size_t nested = 0;
  for (Member& member : draft.members) {
    if (is_kind(member, Layer::Kind::scope)) {
      nested += group_preparation(model, *member.layer);
    } else {
      ++direct;
    }
  }
  if (direct < least_preparation || nested < std::max(least_prepared, 2 * direct)) {
    return direct + nested;
  }
  const std::unordered_set<NodeId> found = find_preparation(model, draft);
  if (found.size() < least_preparation) return direct + nested;

  auto group =
      new_draft(Layer::Kind::preparation, "input preparation", draft.layer.graph, draft.layer.key);
  for (Member& member : std::exchange(draft.members, {})) {
    (found.contains(member.node) ? group->members : draft.members).push_back(std::move(member));
  }
  const uint32_t position = group->members.front().position;
  draft.members.insert(std::ranges::lower_bound(draft.members, position, {}, &Member::position),
                       {{}, std::move(group), position});
  return direct + nested;
}

class Drafter {
 public:
  Drafter(const Model& model, const Progress& progress)
      : model_(model),
        progress_(progress),
        index_(model),
        calls_(model.graph_limit()),
        drafted_(model.graph_limit()) {
    for (const Function& function : model.functions()) functions_.emplace(function.body, &function);
    if (functions_.empty()) return;
    for (GraphId graph : model.graphs()) {
      for (NodeId node : model.nodes(graph)) {
        if (const GraphId body = index_.callee(model.node(node))) ++calls_[body.index];
      }
    }
  }

  LayerDraft draft_model() {
    auto root = draft_graph(Layer::Kind::model, {}, main_graph);
    auto shared = new_draft(Layer::Kind::functions, "Functions", {}, 0);
    for (const bool called_once : {false, true}) {
      for (const Function& function : model_.functions()) {
        if (drafted_[function.body.index] || (calls_[function.body.index] == 1) != called_once) {
          continue;
        }
        shared->members.push_back({{}, draft_function(function.body)});
      }
    }
    cut_into_runs(model_, {}, *shared);
    if (!shared->members.empty()) root->members.push_back({{}, std::move(shared)});
    for (GraphId graph : model_.graphs()) {
      if (drafted_[graph.index]) continue;
      root->members.push_back(
          {{}, draft_graph(Layer::Kind::graph, graph_label(model_, graph), graph)});
    }
    return std::move(*root);
  }

 private:
  std::unique_ptr<LayerDraft> draft_function(GraphId body) {
    return draft_graph(Layer::Kind::function, functions_.at(body)->name.value_or(""), body);
  }

  std::unique_ptr<LayerDraft> draft_graph(Layer::Kind kind, std::string name, GraphId graph) {
    drafted_[graph.index] = true;
    auto draft = new_draft(kind, std::move(name), graph, graph.index);
    std::vector<NodeId> nodes = model_.nodes(graph);
    std::erase_if(nodes, [&](NodeId node) { return is_weight_node(model_, node); });

    const NodeScopes found = find_node_scopes(model_, nodes, progress_);
    std::vector<LayerDraft*> scopes(found.scopes.size());
    scopes.front() = draft.get();
    for (uint32_t i = 0; i < nodes.size(); ++i) {
      progress_.check();
      scope_draft(found, scopes, found.scope_of[i], i).members.push_back(draft_node(nodes[i], i));
    }
    collapse_scopes(*draft);
    if (draft->members.size() == 1 && is_kind(draft->members.front(), Layer::Kind::scope)) {
      const auto whole = std::move(draft->members.front().layer);
      draft->members = std::move(whole->members);
    }
    group_preparation(model_, *draft);
    cut_into_runs(model_, nodes, *draft);
    return draft;
  }

  static LayerDraft& scope_draft(const NodeScopes& found, std::vector<LayerDraft*>& drafts,
                                 uint32_t index, uint32_t position) {
    if (drafts[index]) return *drafts[index];
    const NodeScopes::Scope& scope = found.scopes[index];
    LayerDraft& parent = scope_draft(found, drafts, scope.parent, position);
    const uint64_t identity = std::hash<std::string>{}(scope.name + '/' + scope.type);
    auto draft = new_draft(Layer::Kind::scope, scope.name, parent.layer.graph,
                           layer_key(parent.layer.key, identity));
    draft->layer.type = scope.type;
    drafts[index] = draft.get();
    parent.members.push_back({{}, std::move(draft), position});
    return *drafts[index];
  }

  Member draft_node(NodeId id, uint32_t position) {
    const Node& node = model_.node(id);
    std::vector<Member> inner = draft_inner_graphs(node);
    if (inner.empty()) return {id, nullptr, position};
    auto holder = new_draft(Layer::Kind::holder, node_label(model_, id), node.graph, id.index);
    holder->layer.type = node.op_type;
    holder->layer.owner = id;
    holder->members = std::move(inner);
    return {{}, std::move(holder), position};
  }

  std::vector<Member> draft_inner_graphs(const Node& node) {
    std::vector<Member> inner;
    ++nesting_;
    for (const Attribute& attribute : node.attributes) {
      for (GraphId graph : attribute.graphs) {
        inner.push_back({{}, draft_graph(Layer::Kind::graph, attribute.name, graph)});
      }
    }
    const GraphId body = functions_.empty() ? GraphId{} : index_.callee(node);
    if (body && calls_[body.index] == 1 && !drafted_[body.index] && nesting_ <= deepest_call) {
      inner.push_back({{}, draft_function(body)});
    }
    --nesting_;
    return inner;
  }

  const Model& model_;
  const Progress& progress_;
  FunctionIndex index_;
  std::unordered_map<GraphId, const Function*> functions_;
  std::vector<uint32_t> calls_;
  std::vector<bool> drafted_;
  int nesting_ = 0;
};

}  // namespace

uint64_t layer_key(uint64_t outer, uint64_t inner) {
  const uint64_t mixed = (outer ^ (outer >> 29)) * 0x9e3779b97f4a7c15ULL + inner + 1;
  return (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93ULL;
}

std::unique_ptr<LayerDraft> new_draft(Layer::Kind kind, std::string name, GraphId graph,
                                      uint64_t identity) {
  auto draft = std::make_unique<LayerDraft>();
  draft->layer.kind = kind;
  draft->layer.name = std::move(name);
  draft->layer.graph = graph;
  draft->layer.key = layer_key(static_cast<uint64_t>(kind), identity);
  return draft;
}

bool is_kind(const LayerDraft::Member& member, Layer::Kind kind) {
  return member.layer && member.layer->layer.kind == kind;
}

LayerDraft draft_layers(const Model& model, const Progress& progress) {
  return Drafter(model, progress).draft_model();
}

}  // namespace tare
