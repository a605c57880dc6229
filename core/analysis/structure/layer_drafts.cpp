#include "core/analysis/structure/layer_drafts.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <unordered_map>
#include <utility>

#include "core/analysis/structure/layer_runs.h"
#include "core/analysis/structure/node_scopes.h"
#include "core/analysis/structure/regrouping.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

using Member = LayerDraft::Member;

/// Functions are nested under their callers only this deep, which bounds every recursion.
constexpr int deepest_call = 24;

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
    if (only.node && only.module.empty()) only.module = member.layer->layer.name;
    member = std::move(only);
  }
}

/// Gives each scope the position of its first operator that works, since tools move the others to
/// the start of the graph. Returns that position, if it has such an operator.
std::optional<uint32_t> order_by_work(const Plumbing& plumbing, LayerDraft& draft) {
  std::optional<uint32_t> first;
  for (Member& member : draft.members) {
    std::optional<uint32_t> position;
    if (is_kind(member, Layer::Kind::scope)) {
      position = order_by_work(plumbing, *member.layer);
    } else if (plumbing.role(member.node) == Plumbing::Role::work) {
      position = member.position;
    }
    if (!position) continue;
    member.position = *position;
    first = std::min(*position, first.value_or(*position));
  }
  sort_members(draft);
  return first;
}

/// What goes beside each operator. An empty id stands for the graph's own layer.
using Companions = std::unordered_map<NodeId, std::vector<Member>>;

void add_companions(Companions& companions, LayerDraft& draft) {
  const size_t count = draft.members.size();
  for (size_t i = 0; i < count; ++i) {
    LayerDraft* inner = draft.members[i].layer.get();
    if (inner && !inner->layer.owner) {
      add_companions(companions, *inner);
      continue;
    }
    const auto found = companions.find(inner ? inner->layer.owner : draft.members[i].node);
    if (found == companions.end()) continue;
    std::ranges::move(found->second, std::back_inserter(draft.members));
  }
  if (draft.members.size() > count) sort_members(draft);
}

class Drafter {
 public:
  Drafter(const Model& model, const Plumbing& plumbing, LayerDetail detail,
          const Progress& progress)
      : model_(model),
        plumbing_(plumbing),
        detail_(detail),
        positions_(model.node_limit()),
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
      positions_[nodes[i].index] = i;
      if (plumbing_.is_bundled(nodes[i])) continue;
      scope_draft(found, scopes, found.scope_of[i], i).members.push_back(draft_node(nodes[i], i));
    }
    collapse_scopes(*draft);
    if (draft->members.size() == 1 && is_kind(draft->members.front(), Layer::Kind::scope)) {
      const auto whole = std::move(draft->members.front().layer);
      draft->members = std::move(whole->members);
      if (kind == Layer::Kind::graph) draft->layer.type = whole->layer.name;
    }
    order_by_work(plumbing_, *draft);
    regroup(model_, plumbing_, detail_, *draft, progress_);
    // A badge must stay beside its host, and takes no room.
    if (detail_ == LayerDetail::picture) cut_into_runs(model_, nodes, *draft);
    add_plumbing(nodes, *draft);
    if (detail_ == LayerDetail::names) cut_into_runs(model_, nodes, *draft);
    return draft;
  }

  void add_plumbing(const std::vector<NodeId>& nodes, LayerDraft& draft) {
    Companions companions;
    for (const Plumbing::Bundle& bundle : plumbing_.bundles(draft.layer.graph)) {
      progress_.check();
      std::vector<Member>* members = &companions[bundle.host];
      LayerDraft* badge = nullptr;
      if (detail_ == LayerDetail::picture) {
        members->push_back({{}, draft_badge(bundle), positions_[bundle.nodes.front().index]});
        badge = members->back().layer.get();
        members = &badge->members;
      }
      for (NodeId node : bundle.nodes) members->push_back({node, nullptr, positions_[node.index]});
      if (badge) cut_into_runs(model_, nodes, *badge);
    }
    if (companions.empty()) return;
    add_companions(companions, draft);
    std::ranges::move(companions[NodeId{}], std::back_inserter(draft.members));
    sort_members(draft);
  }

  std::unique_ptr<LayerDraft> draft_badge(const Plumbing::Bundle& bundle) const {
    const Value& value = model_.value(bundle.value);
    const bool is_pair = bundle.role == Plumbing::Role::pair;
    const bool is_packed = plumbing_.packed_type(model_, bundle.value) != ElementType::undefined;
    const char* name = is_pair                             ? "Q/DQ"
                       : !plumbing_.is_fixed(bundle.value) ? "from shapes"
                       : is_packed                         ? "unpacking"
                                                           : "from constants";
    auto badge = new_draft(is_pair ? Layer::Kind::pair : Layer::Kind::side, name, value.graph,
                           layer_key(value.graph.index, std::hash<std::string>{}(value.name)));
    badge->layer.host = bundle.host;
    return badge;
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
    if (inner.size() == 2 && inner[1].layer->layer.name == "then_branch")
      std::swap(inner[0], inner[1]);
    const GraphId body = functions_.empty() ? GraphId{} : index_.callee(node);
    if (body && calls_[body.index] == 1 && !drafted_[body.index] && nesting_ <= deepest_call) {
      inner.push_back({{}, draft_function(body)});
    }
    --nesting_;
    return inner;
  }

  const Model& model_;
  const Plumbing& plumbing_;
  LayerDetail detail_;
  /// Of each operator, among those of its graph.
  std::vector<uint32_t> positions_;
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

void sort_members(LayerDraft& draft) {
  if (std::ranges::is_sorted(draft.members, {}, &Member::position)) return;
  std::ranges::stable_sort(draft.members, {}, &Member::position);
}

LayerDraft draft_layers(const Model& model, const Plumbing& plumbing, LayerDetail detail,
                        const Progress& progress) {
  return Drafter(model, plumbing, detail, progress).draft_model();
}

}  // namespace tare
