#include "core/pipeline/command_text.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/io/write/storage.h"
#include "core/pipeline/options.h"
#include "core/pipeline/recipe_file.h"
#include "core/pipeline/registry.h"

namespace tare {
namespace {

using Words = std::vector<std::string>;

bool is_control(char byte) {
  return static_cast<unsigned char>(byte) < ' ' || byte == '\x7F';
}

std::string shell_word(const std::string& word) {
  constexpr std::string_view plain =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,/:@%";
  if (!word.empty() && word.find_first_not_of(plain) == std::string::npos) return word;
  // A terminal acts on a control character that is pasted into it, whatever the quotes.
  const bool escapes = std::ranges::any_of(word, is_control);
  std::string text = escapes ? "$'" : "'";
  for (const char byte : word) {
    if (escapes && (is_control(byte) || byte == '\'' || byte == '\\')) {
      text += fmt::format("\\{:03o}", static_cast<int>(byte));
    } else {
      text += byte == '\'' ? "'\\''" : std::string(1, byte);
    }
  }
  return text + "'";
}

std::string path_word(const std::filesystem::path& path) {
  return path.string().starts_with('-') ? "./" + path.string() : path.string();
}

/// Escapes what --keep would take for a separator, for padding or for another flag.
std::string keep_word(std::string_view glob) {
  std::string word;
  for (size_t at = 0; at < glob.size(); ++at) {
    const bool is_outer = at == 0 || at + 1 == glob.size();
    if (glob[at] == '\\' && at + 1 < glob.size()) {
      word += glob[at++];
    } else if (glob[at] == ',' || (glob[at] == ' ' && is_outer) || (glob[at] == '-' && at == 0)) {
      word += '\\';
    }
    word += glob[at];
  }
  return word;
}

/// The names of `passes` that are not among `others`, with commas between.
std::string names_beyond(const std::vector<const Pass*>& passes,
                         const std::vector<const Pass*>& others) {
  std::vector<std::string_view> names;
  for (const Pass* pass : passes) {
    if (std::ranges::count(others, pass) == 0) names.push_back(pass->name);
  }
  return fmt::format("{}", fmt::join(names, ","));
}

/// The shortest way to ask for these passes.
Words pass_words(const std::vector<const Pass*>& passes, std::string_view unsaid_preset) {
  std::vector<Words> ways;
  if (!passes.empty()) ways.push_back({"--only", names_beyond(passes, {})});
  for (const Preset& preset : all_presets()) {
    Words& words = ways.emplace_back();
    const auto add = [&](const char* flag, const std::string& value) {
      if (!value.empty()) words.insert(words.end(), {flag, value});
    };
    if (preset.name != unsaid_preset) add("--preset", std::string(preset.name));
    add("--with", names_beyond(passes, preset.passes));
    add("--skip", names_beyond(preset.passes, passes));
  }
  return std::ranges::min(ways, {}, [](const Words& words) {
    return fmt::formatted_size("{}", fmt::join(words, " "));
  });
}

}  // namespace

std::string command_text(const Recipe& recipe, const Model& model,
                         const std::filesystem::path& target, const WriteOptions& options,
                         const InputWords& inputs) {
  Words words{"tare", "optimize", path_word(model.origin().path), "-o", path_word(target)};
  std::vector<const Pass*> passes = recipe.passes;
  // A budget brings that pass itself, on top of simplify.
  const bool is_budget = recipe.budget.is_set() && std::erase(passes, &find_pass("fit")) > 0;
  std::ranges::copy(pass_words(passes, is_budget ? "simplify" : default_preset),
                    std::back_inserter(words));
  if (is_budget && std::ranges::count(passes, Fidelity::lossy, &Pass::fidelity) > 0)
    words.insert(words.end(), {"--with", "fit"});
  if (recipe.budget.size) words.insert(words.end(), {"--max-size", recipe.budget.size->text()});
  if (recipe.budget.error)
    words.insert(words.end(), {"--max-error", fmt::to_string(*recipe.budget.error)});
  for (const Pass* pass : recipe.passes) {
    for (const PassOption& option : pass->options) {
      const auto chosen = recipe.options.find(option_key(*pass, option.name));
      if (chosen != recipe.options.end() && chosen->second != option.default_value &&
          !overruling_option(*pass, option, recipe.options))
        words.insert(words.end(), {"--set", chosen->first + "=" + chosen->second});
    }
  }
  if (recipe.target != &default_target())
    words.insert(words.end(), {"--target", std::string(recipe.target->name)});
  for (const std::string& glob : kept_names(recipe.keep, model)) {
    if (!glob.empty()) words.insert(words.end(), {"--keep", keep_word(glob)});
  }
  if (options.storage != StorageStyle::keep)
    words.insert(words.end(), {"--storage", std::string(storage_name(options.storage))});
  if (options.data_file_bytes)
    words.insert(words.end(), {"--data-file-size", size_text(*options.data_file_bytes)});
  if (!inputs.source.empty()) words.insert(words.end(), {"--inputs", path_word(inputs.source)});
  if (!inputs.images.empty()) words.insert(words.end(), {"--image", inputs.images});
  for (const auto& [name, size] : inputs.sizes)
    words.insert(words.end(), {"--dim", fmt::format("{}={}", name, size)});

  for (std::string& word : words) {
    // No argument can hold a zero byte. Only a name can have one, and names are globs.
    std::ranges::replace(word, '\0', '?');
    word = shell_word(word);
  }
  return fmt::format("{}", fmt::join(words, " "));
}

}  // namespace tare
