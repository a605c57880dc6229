// Options that list names: globs separated by commas, in which a backslash escapes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tare {

/// Escapes stay, for matches_glob(). Spaces around an item, and empty items, are dropped.
std::vector<std::string> split_names(std::string_view text);
std::string join_names(const std::vector<std::string>& globs);

/// The glob that matches this name and no other.
std::string glob_for(std::string_view name);

}  // namespace tare
