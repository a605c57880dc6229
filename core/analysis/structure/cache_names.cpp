#include "core/analysis/structure/cache_names.h"

#include <cctype>
#include <set>
#include <vector>

namespace tare {
namespace {

/// The words and numbers of a name, in lower case.
std::vector<std::string> words_of(const std::string& name) {
  std::vector<std::string> words;
  unsigned char last = '_';
  for (const char each : name) {
    const auto letter = static_cast<unsigned char>(each);
    const bool starts = std::isalnum(last) == 0 ||
                        (std::isdigit(last) == 0) != (std::isdigit(letter) == 0) ||
                        (std::islower(last) != 0 && std::isupper(letter) != 0);
    last = letter;
    if (std::isalnum(letter) == 0) continue;
    if (starts) words.emplace_back();
    words.back() += static_cast<char>(std::tolower(letter));
  }
  return words;
}

}  // namespace

std::string cache_name(const std::string& name) {
  static const std::set<std::string_view> directions{
      "past",     "present", "cache",   "cached", "old",   "new", "prev",
      "previous", "next",    "updated", "in",     "input", "out", "output"};
  const std::vector<std::string> words = words_of(name);
  std::string rest;
  for (size_t i = 0; i < words.size(); ++i) {
    if (words[i] == "key" && i + 1 < words.size() && words[i + 1] == "values") {
      ++i;
    } else if (!directions.contains(words[i])) {
      rest += words[i] + ' ';
    }
  }
  return rest;
}

}  // namespace tare
