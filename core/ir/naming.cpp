#include "core/ir/naming.h"

#include <algorithm>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include <fmt/format.h>

namespace tare {
namespace {

/// Hands out names that are not among the taken ones, nor handed out before.
class FreshNames {
 public:
  void reserve(const std::string& name) { taken_.insert(name); }
  bool empty() const { return taken_.empty(); }

  std::string after(const std::string& name) {
    size_t& suffix = last_suffix_[name];
    while (true) {
      std::string candidate = fmt::format("{}_{}", name, ++suffix);
      if (taken_.insert(candidate).second) return candidate;
    }
  }

 private:
  std::unordered_set<std::string> taken_;
  std::unordered_map<std::string, size_t> last_suffix_;
};

class ValueNameSettler {
 public:
  ValueNameSettler(ModelBuilder& builder, std::span<const ValueId> exposed)
      : builder_(builder),
        model_(builder.model()),
        exposed_(model_.value_limit()),
        suspects_(model_.graph_limit()),
        children_(model_.graph_limit()) {
    for (const ValueId value : exposed) {
      if (!model_.contains(value)) continue;
      exposed_[value.index] = true;
      holders_.try_emplace(model_.value(value).name);
    }
    for (ValueId value{0}; value.index < model_.value_limit(); ++value.index) {
      if (model_.contains(value) && holders_.contains(model_.value(value).name)) {
        suspects_[model_.value(value).graph.index].push_back(value);
      }
    }
  }

  void run() {
    const std::vector<GraphId> graphs = model_.graphs();
    for (const GraphId graph : graphs) {
      if (const GraphId parent = model_.graph(graph).parent)
        children_[parent.index].push_back(graph);
    }
    for (const GraphId graph : graphs) {
      if (!model_.graph(graph).parent) visit(graph);
    }
  }

 private:
  void visit(GraphId graph) {
    std::vector<std::vector<ValueId>*> entered;
    for (const ValueId value : suspects_[graph.index]) {
      const std::string name = model_.value(value).name;
      std::vector<ValueId>& holders = holders_.at(name);
      for (const ValueId holder : holders) {
        const bool clash = model_.value(holder).name == name && model_.value(value).name == name &&
                           (exposed_[holder.index] || exposed_[value.index]);
        if (clash) rename(attachment(holder) < attachment(value) ? holder : value);
      }
      if (model_.value(value).name != name) continue;
      holders.push_back(value);
      entered.push_back(&holders);
    }
    for (const GraphId child : children_[graph.index]) visit(child);
    for (std::vector<ValueId>* holders : entered) holders->pop_back();
  }

  /// How much depends on a value's name; the lesser of two gives way.
  int attachment(ValueId id) const {
    const Value& value = model_.value(id);
    const bool is_port = value.is_input || value.is_output();
    if (value.pinned || (is_port && value.graph == main_graph)) return 3;
    if (is_port) return 2;
    return exposed_[id.index] ? 0 : 1;
  }

  void rename(ValueId value) {
    if (fresh_.empty()) reserve_all_names();
    builder_.edit(value).name = fresh_.after(model_.value(value).name);
  }

  void reserve_all_names() {
    for (ValueId value{0}; value.index < model_.value_limit(); ++value.index) {
      if (model_.contains(value)) fresh_.reserve(model_.value(value).name);
    }
  }

  ModelBuilder& builder_;
  const Model& model_;
  std::vector<bool> exposed_;
  /// By graph, the values that have an exposed value's name.
  std::vector<std::vector<ValueId>> suspects_;
  std::vector<std::vector<GraphId>> children_;
  /// For each such name, the values that hold it in the graphs around the one being visited.
  std::unordered_map<std::string, std::vector<ValueId>> holders_;
  FreshNames fresh_;
};

}  // namespace

void settle_value_names(ModelBuilder& builder, std::span<const ValueId> exposed) {
  if (!exposed.empty()) ValueNameSettler(builder, exposed).run();
}

void settle_node_names(ModelBuilder& builder, std::span<const NodeId> added) {
  const Model& model = builder.model();
  std::set<GraphId> graphs;
  std::unordered_set<std::string> new_names;
  for (const NodeId node : added) {
    if (!model.contains(node) || model.node(node).name.empty()) continue;
    graphs.insert(model.node(node).graph);
    new_names.insert(model.node(node).name);
  }
  const std::unordered_set<NodeId> newcomers(added.begin(), added.end());
  for (const GraphId graph : graphs) {
    const std::vector<NodeId> nodes = model.nodes(graph);
    std::vector<NodeId> holders = nodes;
    std::erase_if(holders, [&](NodeId node) { return !new_names.contains(model.node(node).name); });
    std::ranges::stable_partition(holders, [&](NodeId node) { return !newcomers.contains(node); });
    FreshNames fresh;
    std::unordered_set<std::string> seen;
    for (const NodeId node : holders) {
      const std::string name = model.node(node).name;
      if (seen.insert(name).second || !newcomers.contains(node)) continue;
      if (fresh.empty()) {
        for (const NodeId each : nodes) fresh.reserve(model.node(each).name);
      }
      builder.edit(node).name = fresh.after(name);
    }
  }
}

}  // namespace tare
