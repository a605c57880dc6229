#include "core/ir/keep_list.h"

#include <algorithm>

#include "core/base/globs.h"
#include "core/ir/replacements.h"

namespace tare {
namespace {

/// Also those that have been removed, since something else may stand for them now.
Successors named_by(const KeepList& list, const Model& model) {
  Successors named{{list.nodes.begin(), list.nodes.end()},
                   {list.values.begin(), list.values.end()}};
  const GlobIndex globs(list.globs);
  for (NodeId id{0}; id.index < model.node_limit(); ++id.index) {
    const Node& node = model.node(id);
    if (!globs.matches(node.name).empty() || std::ranges::count(list.operators, node.op_type) > 0)
      named.nodes.push_back(id);
  }
  for (ValueId id{0}; id.index < model.value_limit(); ++id.index) {
    if (!globs.matches(model.value(id).name).empty()) named.values.push_back(id);
  }
  std::erase_if(named.values, [&](ValueId id) { return id.index >= model.value_limit(); });
  for (const ValueId value : named.values) {
    if (const NodeId producer = model.value(value).producer) named.nodes.push_back(producer);
  }
  return named;
}

}  // namespace

Kept::Kept(const Model& model, const KeepList& list) {
  if (list.empty()) return;
  nodes_.resize(model.node_limit() + 1);
  values_.resize(model.value_limit());
  Successors kept = follow_replacements(model, named_by(list, model));
  for (const ValueId value : kept.values) {
    values_[value.index] = true;
    if (const NodeId producer = model.value(value).producer) kept.nodes.push_back(producer);
  }
  for (const NodeId node : kept.nodes) {
    nodes_[node.index] = true;
    for (const ValueId output : model.node(node).outputs) {
      if (output) values_[output.index] = true;
    }
  }
}

Kept& Kept::operator|=(const Kept& other) {
  if (empty()) return *this = other;
  for (size_t i = 0; i < other.nodes_.size(); ++i) nodes_[i] = nodes_[i] || other.nodes_[i];
  for (size_t i = 0; i < other.values_.size(); ++i) values_[i] = values_[i] || other.values_[i];
  return *this;
}

KeepList unmatched(const KeepList& list, const Model& model) {
  KeepList rest{.operators = list.operators};
  const GlobIndex globs(list.globs);
  std::vector<bool> is_matched(list.globs.size());
  const auto strike = [&](const std::string& name) {
    for (const size_t position : globs.matches(name)) is_matched[position] = true;
  };
  for (NodeId node{0}; node.index < model.node_limit(); ++node.index) {
    strike(model.node(node).name);
    std::erase(rest.operators, model.node(node).op_type);
  }
  for (ValueId value{0}; value.index < model.value_limit(); ++value.index)
    strike(model.value(value).name);
  for (size_t position = 0; position < is_matched.size(); ++position) {
    if (!is_matched[position]) rest.globs.push_back(list.globs[position]);
  }
  return rest;
}

}  // namespace tare
