#include <algorithm>

#include <fmt/format.h>

#include "app/cli/commands.h"
#include "core/base/text_table.h"

namespace tare::cli {

ExitStatus run_passes(Console& console) {
  TextTable passes("lll");
  for (const Pass* pass : all_passes()) {
    passes.add({std::string(pass->name), std::string(fidelity_name(pass->fidelity)),
                std::string(pass->summary) + (pass->file_size_only ? " (file size only)" : "")});
    for (const PassOption& option : pass->options) {
      passes.add({"", "",
                  fmt::format("--set {}.{}={}: {}", pass->name, option.name, option.default_value,
                              option.summary)});
    }
  }
  TextTable presets("ll");
  const Preset* previous = all_presets().data();
  for (const Preset& preset : all_presets()) {
    presets.add(
        {std::string(preset.name),
         std::string(preset.promise) + (preset.name == default_preset ? " (the default)" : "")});
    std::vector<std::string_view> names;
    for (const Pass* pass : preset.passes) {
      if (std::ranges::count(previous->passes, pass) == 0) names.push_back(pass->name);
    }
    const std::string base =
        previous->passes.empty() ? "" : fmt::format("{}, and ", previous->name);
    if (!names.empty()) presets.add({"", fmt::format("{}{}", base, fmt::join(names, ", "))});
    previous = &preset;
  }
  console.print("Passes, in the order in which they run\n" + passes.render() + "\nPresets\n" +
                presets.render());
  return done;
}

}  // namespace tare::cli
