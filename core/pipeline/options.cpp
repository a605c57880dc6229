#include "core/pipeline/options.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/pipeline/registry.h"

namespace tare {
const PassOption* keep_list_option(const Pass& pass) {
  const auto found = std::ranges::find(pass.options, PassOption::Kind::names, &PassOption::kind);
  return found == pass.options.end() ? nullptr : &*found;
}

std::string option_key(const Pass& pass, std::string_view option) {
  return fmt::format("{}.{}", pass.name, option);
}

OptionValues parse_options(const std::vector<std::string>& assignments,
                           const std::vector<const Pass*>& passes) {
  OptionValues values;
  for (const std::string& text : assignments) {
    const size_t dot = text.find('.');
    const size_t equals = text.find('=');
    if (equals == std::string::npos || dot > equals)
      fail<UsageError>("an option is given as PASS.KEY=VALUE, and not as \"{}\"", text);
    const Pass& pass = find_pass(text.substr(0, dot));
    const std::string key = text.substr(0, equals);
    const auto option = std::ranges::find(pass.options, key.substr(dot + 1), &PassOption::name);
    if (option == pass.options.end())
      fail<UsageError>("there is no option {}; \"tare passes\" lists them", key);
    if (std::ranges::count(passes, &pass) == 0)
      fail<UsageError>("{} is set, but {} is not among the passes to run", key, pass.name);
    ParsedOptions().set(*option, key, values[key] = text.substr(equals + 1));
  }
  return values;
}

const PassOption* overruling_option(const Pass& pass, const PassOption& option,
                                    const OptionValues& chosen) {
  const auto other = std::ranges::find(pass.options, option.only_with.option, &PassOption::name);
  if (other == pass.options.end()) return nullptr;
  const auto set = chosen.find(option_key(pass, other->name));
  const std::string_view value = set == chosen.end() ? other->default_value : set->second;
  return value == option.only_with.choice ? nullptr : &*other;
}

void require_in_effect(const OptionValues& given, const OptionValues& chosen,
                       const std::vector<const Pass*>& passes) {
  for (const Pass* pass : passes) {
    for (const PassOption& option : pass->options) {
      const PassOption* other = overruling_option(*pass, option, chosen);
      if (other == nullptr || !given.contains(option_key(*pass, option.name))) continue;
      fail<UsageError>("{0}.{1} counts only with {0}.{2}={3}", pass->name, option.name, other->name,
                       option.only_with.choice);
    }
  }
}

ParsedOptions options_for(const Pass& pass, const OptionValues& chosen) {
  ParsedOptions parsed;
  for (const PassOption& option : pass.options) {
    const std::string key = option_key(pass, option.name);
    parsed.set(option, key,
               chosen.contains(key) ? chosen.at(key) : std::string(option.default_value));
  }
  return parsed;
}

}  // namespace tare
