// Patterns for names: * stands for any text, ? for one character, and a backslash escapes.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace tare {

/// Splits "a, b*" at its commas. Escapes stay. Spaces around an item, and empty items, are dropped.
std::vector<std::string> split_names(std::string_view text);
std::string join_names(const std::vector<std::string>& globs);

/// The glob that matches this name and no other.
std::string glob_for(std::string_view name);

/// Many globs at once. A name is tried only on those whose plain start or end it shares, so a
/// thousand exact names cost no more than one.
class GlobIndex {
 public:
  /// The globs must outlive it.
  explicit GlobIndex(std::span<const std::string> globs);

  /// The positions of the globs that match. An empty name matches none.
  std::vector<size_t> matches(std::string_view name) const;

 private:
  /// By the length of a plain text, then by that text.
  using ByText = std::map<size_t, std::unordered_multimap<std::string, size_t>>;

  std::span<const std::string> globs_;
  ByText starts_;
  ByText ends_;
};

}  // namespace tare
