#include "ui/document/spared_names.h"

#include <algorithm>

#include "core/base/text.h"
#include "core/base/globs.h"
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

SparedNames::SparedNames(const Recipe& recipe, const Pass& pass) {
  for (std::string& glob : split_names(option_value(recipe, pass, "keep"))) {
    if (glob_for(without_escapes(glob)) == glob) {
      exact_.insert(std::move(glob));
    } else {
      patterns_.push_back(std::move(glob));
    }
  }
}

bool SparedNames::contains(std::string_view name) const {
  return exact_.contains(glob_for(name)) ||
         std::ranges::any_of(patterns_,
                             [&](const std::string& glob) { return matches_glob(glob, name); });
}

void SparedNames::add(std::string_view name) {
  if (!contains(name)) exact_.insert(glob_for(name));
}

void SparedNames::remove(const std::vector<std::string>& names,
                         const std::vector<std::string>& others) {
  const SparedNames before = *this;
  std::erase_if(patterns_, [&](const std::string& glob) {
    return std::ranges::any_of(names,
                               [&](const std::string& name) { return matches_glob(glob, name); });
  });
  for (const std::string& other : others) {
    if (before.contains(other)) add(other);
  }
  for (const std::string& name : names) exact_.erase(glob_for(name));
}

std::string SparedNames::text() const {
  std::vector<std::string> globs = patterns_;
  globs.insert(globs.end(), exact_.begin(), exact_.end());
  return join_names(globs);
}

SparedByPass spared_by_pass(const Recipe& recipe) {
  SparedByPass spared;
  for (const Pass* pass : recipe.passes) {
    if (pass->fidelity == Fidelity::lossy) spared.try_emplace(pass, recipe, *pass);
  }
  return spared;
}

bool is_spared(const SparedByPass& spared, const Pass& pass, std::string_view name) {
  const auto found = spared.find(&pass);
  return found != spared.end() && found->second.contains(name);
}

}  // namespace tare::ui
