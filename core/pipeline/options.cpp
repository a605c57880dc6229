#include "core/pipeline/options.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/pipeline/registry.h"

namespace tare {
namespace {

bool offers(const PassOption& option, std::string_view value) {
  return value.find(',') == std::string::npos && !option.choices.empty() &&
         fmt::format(",{},", option.choices).find(fmt::format(",{},", value)) != std::string::npos;
}

void require_valid(const std::string& key, const PassOption& option, const std::string& value) {
  if (option.kind == PassOption::Kind::text) return;
  if (option.kind == PassOption::Kind::choice) {
    if (!offers(option, value))
      fail<UsageError>("{} takes one of {}, and not \"{}\"", key, option.choices, value);
    return;
  }
  const bool whole = option.kind == PassOption::Kind::integer;
  double number = NAN;
  const char* end = value.data() + value.size();
  const bool parsed = std::from_chars(value.data(), end, number).ptr == end &&
                      (!whole || value.find_first_not_of("-0123456789") == std::string::npos);
  if (!parsed || !(number >= option.least && number <= option.most)) {
    fail<UsageError>("{} takes a {}number from {} to {}, and not \"{}\"", key,
                     whole ? "whole " : "", option.least, option.most, value);
  }
}

}  // namespace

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
    require_valid(key, *option, values[key] = text.substr(equals + 1));
  }
  return values;
}

const PassOption* overruling_option(const Pass& pass, const PassOption& option,
                                    const OptionValues& chosen) {
  for (const PassOption& other : pass.options) {
    const auto set = chosen.find(option_key(pass, other.name));
    const std::string_view value = set == chosen.end() ? other.default_value : set->second;
    if (offers(other, option.name) && value != option.name) return &other;
  }
  return nullptr;
}

void require_in_effect(const OptionValues& given, const OptionValues& chosen,
                       const std::vector<const Pass*>& passes) {
  for (const Pass* pass : passes) {
    for (const PassOption& option : pass->options) {
      const PassOption* other = overruling_option(*pass, option, chosen);
      if (other == nullptr || !given.contains(option_key(*pass, option.name))) continue;
      fail<UsageError>("{0}.{1} counts only with {0}.{2}={1}", pass->name, option.name,
                       other->name);
    }
  }
}

OptionValues options_for(const Pass& pass, const OptionValues& chosen) {
  OptionValues values;
  for (const PassOption& option : pass.options) {
    const std::string key = option_key(pass, option.name);
    std::string& value = values[std::string(option.name)] =
        chosen.contains(key) ? chosen.at(key) : std::string(option.default_value);
    require_valid(key, option, value);
  }
  return values;
}

}  // namespace tare
