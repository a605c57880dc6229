#include "core/base/globs.h"

#include <fmt/format.h>

#include "core/base/text.h"

namespace tare {

std::vector<std::string> split_names(std::string_view text) {
  std::vector<std::string> globs;
  std::string item;
  size_t without_spaces = 0;
  for (size_t i = 0; i <= text.size(); ++i) {
    if (i == text.size() || text[i] == ',') {
      if (without_spaces > 0) globs.push_back(item.substr(0, without_spaces));
      item.clear();
      without_spaces = 0;
    } else if (text[i] == ' ') {
      if (!item.empty()) item += ' ';
    } else {
      if (text[i] == '\\' && i + 1 < text.size()) item += text[i++];
      item += text[i];
      without_spaces = item.size();
    }
  }
  return globs;
}

std::string join_names(const std::vector<std::string>& globs) {
  return fmt::format("{}", fmt::join(globs, ","));
}

std::string glob_for(std::string_view name) {
  std::string glob;
  for (size_t i = 0; i < name.size(); ++i) {
    const bool is_outer_space = name[i] == ' ' && (i == 0 || i + 1 == name.size());
    if (is_outer_space || std::string_view("*?\\,").find(name[i]) != std::string_view::npos)
      glob += '\\';
    glob += name[i];
  }
  return glob;
}

GlobIndex::GlobIndex(std::span<const std::string> globs) : globs_(globs) {
  for (size_t position = 0; position < globs.size(); ++position) {
    const std::string& glob = globs[position];
    std::vector<std::string> plain(1);
    for (size_t i = 0; i < glob.size(); ++i) {
      if (glob[i] == '*' || glob[i] == '?') {
        plain.emplace_back();
      } else {
        plain.back() += glob[glob[i] == '\\' && i + 1 < glob.size() ? ++i : i];
      }
    }
    const bool by_start = plain.front().size() >= plain.back().size();
    const std::string& text = by_start ? plain.front() : plain.back();
    (by_start ? starts_ : ends_)[text.size()].emplace(text, position);
  }
}

std::vector<size_t> GlobIndex::matches(std::string_view name) const {
  std::vector<size_t> found;
  for (const ByText* side : {&starts_, &ends_}) {
    for (const auto& [length, texts] : *side) {
      if (name.empty() || length > name.size()) break;
      const std::string text(name.substr(side == &starts_ ? 0 : name.size() - length, length));
      for (auto [each, end] = texts.equal_range(text); each != end; ++each) {
        if (matches_glob(globs_[each->second], name)) found.push_back(each->second);
      }
    }
  }
  return found;
}

}  // namespace tare
