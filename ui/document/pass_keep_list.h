// The names that one lossy pass leaves alone: its own option `keep`. Unlike the recipe's keep list,
// this does not stop the other passes from merging or folding those weights.
#pragma once

#include <map>
#include <set>

#include "core/pipeline/optimize.h"

namespace tare::ui {

class PassKeepList {
 public:
  PassKeepList(const Recipe& recipe, const Pass& pass);

  bool contains(std::string_view name) const;
  void add(std::string_view name);
  /// A pattern that matches one of `names` gives way to those of `others` that it matched too.
  void remove(const std::vector<std::string>& names, const std::vector<std::string>& others);
  /// The option's value.
  std::string text() const;

 private:
  /// Globs that match one name each, which may be thousands, are looked up and not tried in turn.
  std::set<std::string> exact_;
  std::vector<std::string> patterns_;
};

using PassKeepLists = std::map<const Pass*, PassKeepList>;

/// For each lossy pass of the recipe.
PassKeepLists pass_keep_lists(const Recipe& recipe);
bool is_kept(const PassKeepLists& keep_lists, const Pass& pass, std::string_view name);

}  // namespace tare::ui
