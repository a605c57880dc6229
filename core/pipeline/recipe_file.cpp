#include "core/pipeline/recipe_file.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <optional>
#include <set>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "core/base/error.h"
#include "core/base/globs.h"
#include "core/base/json_input.h"
#include "core/io/write/report_file.h"
#include "core/ir/replacements.h"
#include "core/pipeline/options.h"
#include "core/pipeline/registry.h"

namespace tare {
namespace {

using ReadJson = nlohmann::json;
using WrittenJson = nlohmann::ordered_json;

/// A node without a name is kept through an output.
std::string name_to_keep(const Model& model, NodeId id) {
  const Node& node = model.node(id);
  const auto output = std::ranges::find_if(node.outputs, &ValueId::operator bool);
  return !node.name.empty() || output == node.outputs.end() ? node.name : model.value(*output).name;
}

WrittenJson option_json(const PassOption& option, const std::string& value) {
  const bool is_number =
      option.kind == PassOption::Kind::integer || option.kind == PassOption::Kind::real;
  WrittenJson number = is_number ? WrittenJson::parse(value, nullptr, false) : WrittenJson();
  return number.is_number() ? number : WrittenJson(value);
}

/// JSON cannot hold bytes that are not UTF-8. Names are globs, in which a star stands for them.
std::string dump_with_stars(const WrittenJson& json) {
  constexpr std::string_view replacement = "\xEF\xBF\xBD";
  std::string text = json.dump(2, ' ', false, WrittenJson::error_handler_t::replace);
  for (size_t at = 0; (at = text.find(replacement, at)) != std::string::npos;)
    text.erase(at + 1, replacement.size() - 1)[at] = '*';
  return text;
}

/// Tools write one number as 21, 21.0 or "21". Empty for what is neither a number nor a string.
std::optional<std::string> scalar_text(const ReadJson& value) {
  if (value.is_string()) return value.get<std::string>();
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.is_number() ? std::optional(value.dump()) : std::nullopt;
}

int64_t check_version(const ReadJson& json) {
  if (!json.contains("version"))
    fail("the key \"version\" is missing; a recipe starts with \"version\": {}", recipe_version);
  const std::string text = scalar_text(json["version"]).value_or("");
  const char* end = text.data() + text.size();
  int64_t version = 0;
  if (std::from_chars(text.data(), end, version).ptr != end || version < 1)
    fail("\"version\" must be a whole number from 1");
  if (version > recipe_version) {
    fail("its \"version\" is {}, and this Tare reads up to {}. It needs a newer Tare", version,
         recipe_version);
  }
  return version;
}

std::vector<std::string> strings_under(const ReadJson& json, const char* key) {
  if (!json.contains(key)) return {};
  const ReadJson& list = json[key];
  if (!list.is_array() || !std::all_of(list.begin(), list.end(), std::mem_fn(&ReadJson::is_string)))
    fail(R"("{}" must be a list of strings, such as ["a", "b"])", key);
  return list.get<std::vector<std::string>>();
}

std::vector<const Pass*> passes_in(const ReadJson& json) {
  if (!json.contains("passes")) fail("the key \"passes\" is missing");
  try {
    return choose_passes({.preset = "none", .with = strings_under(json, "passes")});
  } catch (const UsageError& error) {
    fail("in \"passes\", {}", error.what());
  }
}

OptionValues options_in(const ReadJson& json, const std::vector<const Pass*>& passes) {
  if (!json.contains("options")) return {};
  constexpr std::string_view example = R"({"opset.version": 21})";
  if (!json["options"].is_object()) fail("\"options\" must be an object, such as {}", example);
  OptionValues values;
  for (const auto& [key, value] : json["options"].get_ref<const ReadJson::object_t&>()) {
    if (key.find('.') == std::string::npos || key.find('=') != std::string::npos)
      fail(R"(in "options", the key "{}" is not PASS.KEY as in {})", key, example);
    const std::optional<std::string> text = scalar_text(value);
    if (!text) fail(R"(in "options", "{}" must be a number or a string)", key);
    try {
      values.merge(parse_options({fmt::format("{}={}", key, *text)}, passes));
    } catch (const UsageError& error) {
      fail(R"(in "options", "{}": {})", key, error.what());
    }
  }
  return values;
}

const Target& target_in(const ReadJson& json) {
  if (!json.contains("target")) return default_target();
  try {
    return find_target(scalar_text(json["target"]).value_or(""));
  } catch (const UsageError& error) {
    fail("in \"target\", {}", error.what());
  }
}

Budget budget_in(const ReadJson& json) {
  Budget budget;
  try {
    if (json.contains("max_size"))
      budget.size = SizeLimit::parse(scalar_text(json["max_size"]).value_or(""));
  } catch (const UsageError& error) {
    fail("in \"max_size\", {}", error.what());
  }
  if (!json.contains("max_error")) return budget;
  const std::string text = scalar_text(json["max_error"]).value_or("");
  const char* end = text.data() + text.size();
  double& error = budget.error.emplace(-1);
  if (std::from_chars(text.data(), end, error).ptr != end || !(error >= 0 && error < INFINITY))
    fail("\"max_error\" must be a number from 0");
  return budget;
}

/// In version 1, a quantizing pass without a form put every weight behind DequantizeLinear, and
/// `attention` fused no rotary embeddings.
void state_forms_of_version_one(Recipe& recipe) {
  for (const Pass* pass : recipe.passes) {
    if (pass->name == "int8" || pass->name == "int4")
      recipe.options.try_emplace(option_key(*pass, "form"), "dequantize");
    if (pass->name == "attention") recipe.options.try_emplace(option_key(*pass, "rotary"), "keep");
  }
}

}  // namespace

std::vector<std::string> kept_names(const KeepList& keep, const Model& model) {
  std::vector<std::string> globs = keep.globs;
  std::set<std::string> listed(globs.begin(), globs.end());
  const auto add = [&](const std::string& name) {
    if (!name.empty() && listed.insert(glob_for(name)).second) globs.push_back(glob_for(name));
  };
  const Successors pointed = follow_replacements(
      model, {{keep.nodes.begin(), keep.nodes.end()}, {keep.values.begin(), keep.values.end()}});
  for (const NodeId node : pointed.nodes) add(name_to_keep(model, node));
  for (const ValueId value : pointed.values) add(model.value(value).name);
  return globs;
}

std::string recipe_json(const Recipe& recipe, const Model& model) {
  WrittenJson passes = WrittenJson::array();
  WrittenJson options = WrittenJson::object();
  for (const Pass* pass : recipe.passes) {
    passes.push_back(pass->name);
    for (const PassOption& option : pass->options) {
      const auto chosen = recipe.options.find(option_key(*pass, option.name));
      if (chosen != recipe.options.end() && !overruling_option(*pass, option, recipe.options))
        options[chosen->first] = option_json(option, chosen->second);
    }
  }
  WrittenJson json{{"version", recipe_version},
                   {"target", recipe.target->name},
                   {"passes", passes},
                   {"options", options},
                   {"keep", kept_names(recipe.keep, model)}};
  for (const Pass* pass : recipe.declined) {
    if (recipe.target->steers_passes) json["declined"].push_back(pass->name);
  }
  if (recipe.budget.size) json["max_size"] = recipe.budget.size->text();
  if (recipe.budget.error) json["max_error"] = *recipe.budget.error;
  return dump_with_stars(json) + "\n";
}

Recipe parse_recipe(std::string_view json) {
  const ReadJson root = parse_json(json);
  if (!root.is_object()) fail(R"(it must be a JSON object with "version" and "passes")");
  // A newer recipe may have keys of its own, which is then not the thing to tell.
  if (root.contains("version")) check_version(root);
  constexpr std::array<std::string_view, 8> keys{"version", "target",   "passes",    "options",
                                                 "keep",    "max_size", "max_error", "declined"};
  for (const auto& entry : root.get_ref<const ReadJson::object_t&>()) {
    if (std::ranges::count(keys, entry.first) == 0)
      fail("there is no key \"{}\"; choose from {}", entry.first, fmt::join(keys, ", "));
  }
  const int64_t version = check_version(root);
  Recipe recipe{passes_in(root), {.globs = strings_under(root, "keep")}};
  recipe.options = options_in(root, recipe.passes);
  require_in_effect(recipe.options, recipe.options, recipe.passes);
  recipe.target = &target_in(root);
  for (const std::string& name : strings_under(root, "declined"))
    recipe.declined.push_back(&find_pass(name));
  recipe.budget = budget_in(root);
  if (version == 1) state_forms_of_version_one(recipe);
  refuse_repeated_keys(json);
  return recipe;
}

void write_recipe(const std::filesystem::path& path, const Recipe& recipe, const Model& model,
                  Progress& progress) {
  write_report(path, recipe_json(recipe, model), model.origin(), progress);
}

Recipe read_recipe(const std::filesystem::path& path) {
  constexpr uint64_t most_bytes = uint64_t{16} << 20;
  const SourceFilePtr file = SourceFile::open(path);
  try {
    if (file->size() > most_bytes) fail("it is far too large to be one");
    return parse_recipe(file_payload({file, 0, file->size()})->read_all());
  } catch (const Error& error) {
    fail("cannot use the recipe {}: {}", path.string(), error.what());
  }
}

}  // namespace tare
