#include <algorithm>

#include <fmt/format.h>

#include "app/cli/commands.h"
#include "core/base/text_table.h"

namespace tare::cli {
namespace {

/// "share|threshold", "16..256" or "LIST".
std::string allowed_values(const PassOption& option) {
  if (option.is_list()) return "LIST";
  if (option.kind == PassOption::Kind::text) return "TEXT";
  if (option.kind != PassOption::Kind::choice)
    return fmt::format("{:g}..{:g}", option.least, option.most);
  std::string choices(option.choices);
  std::ranges::replace(choices, ',', '|');
  return choices;
}

std::string passes_text() {
  TextTable table("lll");
  for (const Pass* pass : all_passes()) {
    table.add({std::string(pass->name), std::string(fidelity_name(pass->fidelity)),
               std::string(pass->summary) + (pass->file_size_only ? " (file size only)" : "")});
    for (const PassOption& option : pass->options) {
      const std::string fallback =
          option.default_value.empty() ? "" : fmt::format(" (default: {})", option.default_value);
      table.add({"", "",
                 fmt::format("  --set {}.{}={}{}", pass->name, option.name, allowed_values(option),
                             fallback)});
      table.add({"", "", fmt::format("      {}", option.summary)});
    }
  }
  return table.render();
}

bool has_pass(const Preset& preset, const Pass* pass) {
  return std::ranges::count(preset.passes, pass) > 0;
}

/// Its passes, as what it adds to the largest preset that it includes.
std::string contents_of(const Preset& preset) {
  const Preset* base = all_presets().data();
  const auto is_included = [&](const Pass* pass) { return has_pass(preset, pass); };
  for (const Preset& other : all_presets()) {
    if (other.passes.size() > base->passes.size() && other.passes.size() < preset.passes.size() &&
        std::ranges::all_of(other.passes, is_included))
      base = &other;
  }
  std::vector<std::string_view> names;
  for (const Pass* pass : preset.passes) {
    if (!has_pass(*base, pass)) names.push_back(pass->name);
  }
  return fmt::format("{}{}", base->passes.empty() ? "" : fmt::format("{}, and ", base->name),
                     fmt::join(names, ", "));
}

std::string presets_text() {
  TextTable table("ll");
  for (const Preset& preset : all_presets()) {
    table.add(
        {std::string(preset.name),
         std::string(preset.promise) + (preset.name == default_preset ? " (the default)" : "")});
    if (!preset.passes.empty()) table.add({"", contents_of(preset)});
  }
  return table.render();
}

}  // namespace

ExitStatus run_passes(Console& console) {
  console.print("Passes, in the order in which they run\n" + passes_text() + "\nPresets\n" +
                presets_text());
  return done;
}

}  // namespace tare::cli
