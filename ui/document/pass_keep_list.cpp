#include "ui/document/pass_keep_list.h"

#include <algorithm>

#include "core/base/globs.h"
#include "core/base/text.h"
#include "core/pipeline/options.h"
#include "ui/document/pass_text.h"

namespace tare::ui {
namespace {

std::string without_escapes(std::string_view glob) {
  std::string name;
  for (size_t at = 0; at < glob.size(); ++at) {
    if (glob[at] == '\\' && at + 1 < glob.size()) ++at;
    name += glob[at];
  }
  return name;
}

}  // namespace

PassKeepList::PassKeepList(const Recipe& recipe, const Pass& pass) {
  const PassOption* option = keep_list_option(pass);
  if (option == nullptr) return;
  for (std::string& glob : split_names(option_value(recipe, pass, option->name))) {
    if (glob_for(without_escapes(glob)) == glob) {
      exact_.insert(std::move(glob));
    } else {
      patterns_.push_back(std::move(glob));
    }
  }
}

bool PassKeepList::contains(std::string_view name) const {
  return exact_.contains(glob_for(name)) ||
         std::ranges::any_of(patterns_,
                             [&](const std::string& glob) { return matches_glob(glob, name); });
}

void PassKeepList::add(std::string_view name) {
  if (!contains(name)) exact_.insert(glob_for(name));
}

void PassKeepList::remove(const std::vector<std::string>& names,
                          const std::vector<std::string>& others) {
  const PassKeepList before = *this;
  std::erase_if(patterns_, [&](const std::string& glob) {
    return std::ranges::any_of(names,
                               [&](const std::string& name) { return matches_glob(glob, name); });
  });
  for (const std::string& other : others) {
    if (before.contains(other)) add(other);
  }
  for (const std::string& name : names) exact_.erase(glob_for(name));
}

std::string PassKeepList::text() const {
  std::vector<std::string> globs = patterns_;
  globs.insert(globs.end(), exact_.begin(), exact_.end());
  return join_names(globs);
}

PassKeepLists pass_keep_lists(const Recipe& recipe) {
  PassKeepLists keep_lists;
  for (const Pass* pass : recipe.passes) {
    if (pass->fidelity == Fidelity::lossy) keep_lists.try_emplace(pass, recipe, *pass);
  }
  return keep_lists;
}

bool is_kept(const PassKeepLists& keep_lists, const Pass& pass, std::string_view name) {
  const auto found = keep_lists.find(&pass);
  return found != keep_lists.end() && found->second.contains(name);
}

}  // namespace tare::ui
