#include "app/cli/manual.h"

#include <CLI/App.hpp>
#include <fmt/format.h>

#include "core/base/version.h"
#include "core/pipeline/registry.h"

namespace tare::cli {
namespace {

std::vector<const CLI::App*> commands_of(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App*) { return true; });
}

std::vector<const CLI::Option*> options_of(const CLI::App& app, bool positional) {
  return app.get_options([positional](const CLI::Option* option) {
    return option->get_positional() == positional && !option->get_group().empty();
  });
}

std::vector<std::string> flags_of(const CLI::Option& option) {
  std::vector<std::string> flags;
  for (const std::string& name : option.get_snames()) flags.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) flags.push_back("--" + name);
  return flags;
}

bool takes_value(const CLI::Option& option) {
  return option.get_expected_min() > 0;
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char letter : text) {
    escaped += letter == '-' ? "\\-" : letter == '\\' ? "\\e" : std::string(1, letter);
  }
  return escaped;
}

std::string man_entry(std::string_view term, std::string_view text) {
  return fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(text));
}

std::string man_command(const CLI::App& command) {
  std::string usage = "tare " + command.get_name();
  for (const CLI::Option* argument : options_of(command, true))
    usage += " " + argument->get_name() + (argument->get_expected_max() > 1 ? "..." : "");
  std::string text = fmt::format(".SS {}\n{}.\n", roff(usage), roff(command.get_description()));
  for (const CLI::Option* option : options_of(command, false)) {
    if (option == command.get_help_ptr()) continue;
    text += man_entry(fmt::format("{} {}", fmt::join(flags_of(*option), ", "),
                                  takes_value(*option) ? option->get_type_name() : ""),
                      option->get_description());
  }
  return text;
}

/// The words that an option takes, or none if it takes a file or anything.
std::vector<std::string> words_for(const CLI::Option& option) {
  const std::string kind = option.get_type_name();
  std::vector<std::string> words;
  if (option.check_lname("target")) {
    for (const std::string_view name : target_names()) words.emplace_back(name);
  }
  if (option.check_lname("preset")) {
    for (const Preset& preset : all_presets()) words.emplace_back(preset.name);
  } else if (kind.find('|') != std::string::npos) {
    words = CLI::detail::split(kind, '|');
  }
  for (const Pass* pass : all_passes()) {
    if (kind == "PASSES") words.emplace_back(pass->name);
    if (!option.check_lname("set")) continue;
    for (const PassOption& each : pass->options)
      words.push_back(fmt::format("{}.{}=", pass->name, each.name));
  }
  return words;
}

}  // namespace

std::string man_page(const CLI::App& app) {
  std::string text = fmt::format(
      ".TH TARE 1 \"\" \"Tare {}\"\n.SH NAME\ntare \\- inspect and optimize ONNX models\n"
      ".SH SYNOPSIS\n\\fBtare\\fR COMMAND [OPTION]...\n.br\n\\fBtare\\-gui\\fR [MODEL]...\n"
      ".SH COMMANDS\n",
      version());
  for (const CLI::App* command : commands_of(app)) text += man_command(*command);
  text += ".SH PRESETS\n";
  for (const Preset& preset : all_presets()) text += man_entry(preset.name, preset.promise);
  text += ".SH PASSES\n";
  for (const Pass* pass : all_passes()) {
    text +=
        man_entry(pass->name, fmt::format("{} ({})", pass->summary, fidelity_name(pass->fidelity)));
    for (const PassOption& option : pass->options) {
      text +=
          man_entry(fmt::format("--set {}.{}={}", pass->name, option.name, option.default_value),
                    option.summary);
    }
  }
  return text + ".SH EXIT STATUS\n" + roff(app.get_footer()) + "\n";
}

std::string bash_completion(const CLI::App& app) {
  std::vector<std::string> commands{"--help", "--version"};
  std::string values;
  std::string flags;
  for (const CLI::App* command : commands_of(app)) {
    commands.push_back(command->get_name());
    std::vector<std::string> all;
    for (const CLI::Option* option : options_of(*command, false)) {
      for (const std::string& flag : flags_of(*option)) {
        all.push_back(flag);
        const std::vector<std::string> words = words_for(*option);
        if (words.empty()) continue;
        values += fmt::format("    '{} {}') words='{}' ;;\n", command->get_name(), flag,
                              fmt::join(words, " "));
      }
    }
    flags +=
        fmt::format("    '{} '*' -'*) words='{}' ;;\n", command->get_name(), fmt::join(all, " "));
  }
  return fmt::format(R"sh(# shellcheck shell=bash
# Where this offers nothing, bash offers files.
_tare() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  local listed=${{word%"${{word##*,}}"}}
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}  esac
  case "${{COMP_WORDS[1]}} . $word" in
{}  esac
  if ((COMP_CWORD == 1)); then words='{}'; fi
  mapfile -t COMPREPLY < <(compgen -P "$listed" -W "$words" -- "${{word##*,}}")
  if [[ ${{COMPREPLY[0]:-}} == *= ]]; then compopt -o nospace 2>/dev/null; fi
}}
complete -o default -F _tare tare
)sh",
                     values, flags, fmt::join(commands, " "));
}

}  // namespace tare::cli
