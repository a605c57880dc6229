#include "core/transforms/name_lists.h"

#include <fmt/format.h>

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

}  // namespace tare
