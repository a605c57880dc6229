#include "core/ir/keep_list.h"

#include <algorithm>

#include "core/base/text.h"

namespace tare {
namespace {

bool matches_any(const std::vector<std::string>& globs, const std::string& name) {
  return !name.empty() && std::ranges::any_of(globs, [&](const std::string& glob) {
    return matches_glob(glob, name);
  });
}

}  // namespace

bool KeepList::keeps(const Model& model, NodeId node) const {
  if (empty()) return false;
  const Node& record = model.node(node);
  return nodes.contains(node) || matches_any(globs, record.name) ||
         std::ranges::any_of(record.outputs, [&](ValueId output) {
           return output &&
                  (values.contains(output) || matches_any(globs, model.value(output).name));
         });
}

bool KeepList::keeps(const Model& model, ValueId value) const {
  if (empty()) return false;
  const Value& record = model.value(value);
  if (record.producer) return keeps(model, record.producer);
  return values.contains(value) || matches_any(globs, record.name);
}

std::vector<std::string> unmatched_globs(const KeepList& keep, const Model& model) {
  std::vector<std::string> globs = keep.globs;
  const auto strike = [&](const std::string& name) {
    std::erase_if(globs, [&](const std::string& glob) { return matches_glob(glob, name); });
  };
  for (NodeId node{0}; node.index < model.node_limit() && !globs.empty(); ++node.index) {
    if (model.contains(node)) strike(model.node(node).name);
  }
  for (ValueId value{0}; value.index < model.value_limit() && !globs.empty(); ++value.index) {
    if (model.contains(value)) strike(model.value(value).name);
  }
  return globs;
}

}  // namespace tare
