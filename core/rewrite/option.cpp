#include "core/rewrite/option.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/base/globs.h"

namespace tare {

void ParsedOptions::set(const PassOption& option, std::string_view key, const std::string& text) {
  Parsed& parsed = values_[option.name] = {.kind = option.kind, .number = NAN};
  if (option.is_list() || option.kind == PassOption::Kind::text) {
    parsed.names = option.is_list() ? split_names(text) : Names{text};
    return;
  }
  // Unlike std::stod, this does not follow the desktop's decimal separator.
  const char* end = text.data() + text.size();
  const bool is_number = std::from_chars(text.data(), end, parsed.number).ptr == end;
  if (option.kind == PassOption::Kind::choice) {
    const Names choices = split_names(option.choices);
    parsed.choice = std::ranges::find(choices, text) - choices.begin();
    if (parsed.choice == choices.size())
      fail<UsageError>("{} takes one of {}, and not \"{}\"", key, option.choices, text);
    return;
  }
  const bool must_be_whole = option.kind == PassOption::Kind::integer;
  const bool is_whole = text.find_first_not_of("-0123456789") == std::string::npos;
  if (!is_number || (must_be_whole && !is_whole) ||
      !(parsed.number >= option.least && parsed.number <= option.most)) {
    fail<UsageError>("{} takes a {}number from {} to {}, and not \"{}\"", key,
                     must_be_whole ? "whole " : "", option.least, option.most, text);
  }
}

Names ParsedOptions::names_of(PassOption::Kind kind) const {
  for (const auto& [name, parsed] : values_) {
    if (parsed.kind == kind) return parsed.names;
  }
  return {};
}

}  // namespace tare
