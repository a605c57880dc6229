#include "core/analysis/structure/node_scopes.h"

#include <algorithm>
#include <map>
#include <string_view>
#include <unordered_map>

namespace tare {
namespace {

constexpr uint32_t no_scope = UINT32_MAX;
constexpr uint32_t deepest_scope = 16;
/// How many producers and readers of an unscoped node are weighed against each other.
constexpr size_t neighbours_weighed = 8;

class ScopeFinder {
 public:
  ScopeFinder(const Model& model, std::span<const NodeId> nodes, const Progress& progress)
      : model_(model), nodes_(nodes) {
    result_.scopes.emplace_back();
    full_names_.emplace_back();
    for (NodeId node : nodes) {
      progress.check();
      result_.scope_of.push_back(stated_scope(model.node(node)));
    }
    const bool has_scopes = result_.scopes.size() > 1;
    if (has_scopes) {
      positions_.reserve(nodes_.size());
      for (size_t i = 0; i < nodes_.size(); ++i) positions_.emplace(nodes_[i], i);
      adopt_unscoped(progress);
    }
    std::ranges::replace(result_.scope_of, no_scope, 0U);
    if (has_scopes) adopt_detours(progress);
  }

  NodeScopes take() { return std::move(result_); }

 private:
  uint32_t stated_scope(const Node& node) {
    if (const std::string* path = node.extras->find("namespace")) {
      // PyTorch writes this for nodes that belong to no module.
      if (path->starts_with("_empty_nn_module_stack")) return no_scope;
      // Its last step is the operation, as in "view_2: aten.view.default".
      const bool names_operation = path->find(": ") != std::string::npos;
      if (!path->empty()) return names_operation ? folder_scope(*path) : scope_at(*path);
    }
    // TensorFlow joins the names of fused nodes with semicolons.
    return folder_scope(std::string_view(node.name).substr(0, node.name.find(';')));
  }

  uint32_t folder_scope(std::string_view path) {
    const size_t slash = path.rfind('/');
    return slash == std::string_view::npos ? no_scope : scope_at(path.substr(0, slash));
  }

  uint32_t scope_at(std::string_view path) {
    if (path == last_path_) return last_scope_;
    last_path_ = path;
    uint32_t scope = 0;
    while (!path.empty() && result_.scopes[scope].depth < deepest_scope) {
      const std::string_view step = path.substr(0, path.find('/'));
      path.remove_prefix(std::min(path.size(), step.size() + 1));
      if (!step.empty() && !step.starts_with(": ")) scope = child(scope, step);
    }
    return last_scope_ = scope;
  }

  /// A step is "name", or "parent.name: package.Class". A mere number keeps its parent's name.
  uint32_t child(uint32_t parent, std::string_view step) {
    const auto [entry, added] = children_.try_emplace({parent, step}, result_.scopes.size());
    if (!added) return entry->second;

    std::string_view name = step.substr(0, step.find(": "));
    std::string_view type = step.substr(std::min(step.size(), name.size() + 2));
    const std::string_view outer = full_names_[parent];
    full_names_.push_back(name);
    if (!type.empty() && name.size() > outer.size() + 1 && name.starts_with(outer) &&
        name[outer.size()] == '.' &&
        name.find_first_not_of("0123456789", outer.size() + 1) != std::string_view::npos) {
      name.remove_prefix(outer.size() + 1);
    }
    type.remove_prefix(type.rfind('.') + 1);
    result_.scopes.push_back(
        {std::string(name), std::string(type), parent, result_.scopes[parent].depth + 1});
    return entry->second;
  }

  uint32_t shared_scope(uint32_t left, uint32_t right) const {
    if (left == no_scope || right == no_scope) return std::min(left, right);
    while (left != right) {
      uint32_t& later = left > right ? left : right;
      later = result_.scopes[later].parent;
    }
    return left;
  }

  uint32_t scope_of(NodeId node) const {
    const auto found = positions_.find(node);
    return found == positions_.end() ? no_scope : result_.scope_of[found->second];
  }

  std::vector<uint32_t> reader_scopes(size_t position) const {
    std::vector<uint32_t> scopes;
    for (ValueId output : model_.node(nodes_[position]).outputs) {
      if (!output) continue;
      for (const Use& use : model_.value(output).uses) scopes.push_back(scope_of(use.node));
    }
    return distinct(std::move(scopes));
  }

  std::vector<uint32_t> producer_scopes(size_t position) const {
    std::vector<uint32_t> scopes;
    for (ValueId input : model_.node(nodes_[position]).inputs) {
      if (input) scopes.push_back(scope_of(model_.value(input).producer));
    }
    return distinct(std::move(scopes));
  }

  static std::vector<uint32_t> distinct(std::vector<uint32_t> scopes) {
    std::erase(scopes, no_scope);
    std::ranges::sort(scopes);
    scopes.erase(std::unique(scopes.begin(), scopes.end()), scopes.end());
    return scopes;
  }

  void adopt_unscoped(const Progress& progress) {
    std::vector<size_t> unscoped;
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (result_.scope_of[i] == no_scope) unscoped.push_back(i);
    }
    for (auto i = unscoped.rbegin(); i != unscoped.rend(); ++i) {
      progress.check();
      for (uint32_t reader : reader_scopes(*i)) {
        result_.scope_of[*i] = shared_scope(result_.scope_of[*i], reader);
      }
    }
    for (size_t i : unscoped) {
      progress.check();
      const uint32_t between = scope_between(producer_scopes(i), reader_scopes(i));
      if (between != no_scope) result_.scope_of[i] = between;
    }
  }

  /// A scripted function's nodes are named as if they were at the top, wherever it is called. So
  /// nodes at the top that lead from a scope back into it join that scope.
  void adopt_detours(const Progress& progress) {
    std::vector<uint32_t> before = result_.scope_of;
    std::vector<uint32_t> after = result_.scope_of;
    // Scopes are numbered as they first occur, so the greatest is the latest.
    for (size_t i = 0; i < nodes_.size(); ++i) {
      if (result_.scope_of[i] != 0) continue;
      progress.check();
      for (ValueId input : model_.node(nodes_[i]).inputs) {
        const auto source =
            input ? positions_.find(model_.value(input).producer) : positions_.end();
        if (source != positions_.end()) before[i] = std::max(before[i], before[source->second]);
      }
    }
    for (size_t i = nodes_.size(); i-- > 0;) {
      if (result_.scope_of[i] != 0) continue;
      progress.check();
      after[i] = no_scope;
      for (ValueId output : model_.node(nodes_[i]).outputs) {
        if (!output) continue;
        if (model_.value(output).is_output()) after[i] = 0;
        for (const Use& use : model_.value(output).uses) {
          const auto reader = positions_.find(use.node);
          after[i] = shared_scope(after[i], reader == positions_.end() ? 0 : after[reader->second]);
        }
      }
      if (after[i] != no_scope) result_.scope_of[i] = shared_scope(before[i], after[i]);
    }
  }

  uint32_t scope_between(const std::vector<uint32_t>& producers,
                         const std::vector<uint32_t>& readers) const {
    uint32_t best = no_scope;
    for (size_t p = 0; p < std::min(producers.size(), neighbours_weighed); ++p) {
      for (size_t r = 0; r < std::min(readers.size(), neighbours_weighed); ++r) {
        const uint32_t shared = shared_scope(producers[p], readers[r]);
        if (best == no_scope || result_.scopes[shared].depth > result_.scopes[best].depth) {
          best = shared;
        }
      }
    }
    return best;
  }

  const Model& model_;
  std::span<const NodeId> nodes_;
  NodeScopes result_;
  std::vector<std::string_view> full_names_;
  std::map<std::pair<uint32_t, std::string_view>, uint32_t> children_;
  std::unordered_map<NodeId, size_t> positions_;
  std::string_view last_path_;
  uint32_t last_scope_ = 0;
};

}  // namespace

NodeScopes find_node_scopes(const Model& model, std::span<const NodeId> nodes,
                            const Progress& progress) {
  return ScopeFinder(model, nodes, progress).take();
}

}  // namespace tare
