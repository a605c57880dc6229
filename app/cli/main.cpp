// Declares the command line, and turns errors into exit statuses.

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "app/cli/commands.h"
#include "app/cli/manual.h"
#include "core/base/error.h"
#include "core/base/os/allocator.h"
#include "core/base/os/scratch_folder.h"
#include "core/base/os/signals.h"
#include "core/base/os/terminal.h"
#include "core/base/text.h"
#include "core/base/version.h"
#include "core/io/write/writer.h"

namespace tare::cli {
namespace {

using Command = std::function<ExitStatus(Console&)>;

/// Adds a subcommand, and returns it with the arguments that its options fill in.
template <typename Arguments>
std::pair<CLI::App*, Arguments*> add_command(CLI::App& app, Command& chosen, const char* name,
                                             const char* summary,
                                             ExitStatus (*run)(const Arguments&, Console&)) {
  auto arguments = std::make_shared<Arguments>();
  CLI::App* command = app.add_subcommand(name, summary);
  command->callback([&chosen, arguments, run] {
    chosen = [arguments, run](Console& console) { return run(*arguments, console); };
  });
  return {command, arguments.get()};
}

void add_model(CLI::App* command, std::string& path, const char* name = "MODEL") {
  command->add_option(name, path, "An .onnx file")->required()->type_name("");
}

void add_models(CLI::App* command, std::vector<std::string>& paths) {
  command->add_option("MODEL", paths, ".onnx files, or folders of them")->required()->type_name("");
}

CLI::Option* add_list(CLI::App* command, const char* flag, std::vector<std::string>& items,
                      const char* item_name, const char* help) {
  return command->add_option(flag, items, help)
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name(item_name);
}

void add_json(CLI::App* command, bool& json) {
  command->add_flag("--json", json, "Print one JSON object and nothing else");
}

void add_trial(CLI::App* command, TrialArguments& trial) {
  command->add_option("--runtime", trial.runtime, "Another ONNX Runtime library to run models with")
      ->type_name("PATH");
  command
      ->add_option("--inputs", trial.input_files,
                   "A file, INPUT=FILE, or a folder with a sample in each file; other inputs are "
                   "generated")
      ->allow_extra_args(false)
      ->type_name("PATH");
  command
      ->add_option("--image", trial.images,
                   "How pixels become numbers: unit (default), imagenet, clip, signed or raw")
      ->type_name("SPEC");
  add_list(command, "--dim", trial.dims, "NAME=N", "The size of a dimension of generated inputs");
}

void add_verification(CLI::App* command, TrialArguments& trial) {
  add_trial(command, trial);
  command
      ->add_option("--max-error", trial.max_error,
                   "The error to allow: 0.01 is hard to notice, and 0.1 shows")
      ->type_name("X");
  command
      ->add_option("--tolerance", trial.tolerance,
                   "The difference to allow in each element, absolute and relative")
      ->type_name("X");
  command
      ->add_option("--measure", trial.measures, "Take an output's error as scores, noise or labels")
      ->allow_extra_args(false)
      ->type_name("OUTPUT=KIND");
  command->add_flag("--by-node", trial.by_node, "Rank the nodes by the error that arises there");
}

void declare_verify(CLI::App& app, Command& chosen) {
  const auto [command, given] =
      add_command(app, chosen, "verify",
                  "Run two models on the same inputs and compare their outputs", run_verify);
  add_model(command, given->left, "A");
  add_model(command, given->right, "B");
  add_verification(command, given->trial);
  add_json(command, given->json);
}

void declare_run(CLI::App& app, Command& chosen) {
  const auto [command, given] = add_command(
      app, chosen, "run", "Run a model, and show or write its outputs or inner values", run_model);
  add_model(command, given->model);
  add_trial(command, given->trial);
  add_list(command, "--values", given->values, "NAMES",
           "The values to take (default: the outputs)");
  command->add_option("-o,--output", given->output, "Write them as arrays for NumPy")
      ->type_name("OUT.npz");
  add_json(command, given->json);
}

void declare_profile(CLI::App& app, Command& chosen) {
  const auto [command, given] =
      add_command(app, chosen, "profile", "Measure where a model's time goes, by node and by layer",
                  run_profile);
  add_model(command, given->model);
  command->add_option("OTHER", given->other, "A second model, to set beside it")->type_name("");
  add_trial(command, given->trial);
  command
      ->add_option("--threads", given->threads, "How many threads to run on (default: all cores)")
      ->check(CLI::Range(1, 1024).description(""))
      ->type_name("N");
  add_json(command, given->json);
}

void add_target(CLI::App* command, auto& target) {
  command
      ->add_option("--target", target,
                   fmt::format("What the model must run on: {}, or a .json file (default: {})",
                               fmt::join(target_names(), ", "), default_target().name))
      ->type_name("NAME");
}

void add_recipe(CLI::App* command, RecipeArguments& given) {
  CLI::Option* preset =
      command->add_option("--preset", given.passes.preset, "The passes to run (default: lossless)")
          ->type_name("NAME");
  CLI::Option* only =
      add_list(command, "--only", given.passes.only, "PASSES", "Run just these passes");
  command->add_option("--recipe", given.file, "Take passes, options and kept names from a file")
      ->type_name("FILE")
      ->excludes(preset, only);
  add_target(command, given.target);
  add_list(command, "--with", given.passes.with, "PASSES", "Run these passes too");
  add_list(command, "--skip", given.passes.skip, "PASSES", "Leave these passes out");
  // Not split here, since a name may hold an escaped comma.
  command->add_option("--keep", given.keep, "Leave the weights and nodes of these names alone")
      ->allow_extra_args(false)
      ->type_name("GLOB");
  command->add_option("--set", given.options, "Give a pass an option")
      ->allow_extra_args(false)
      ->type_name("PASS.KEY=VALUE");
}

void add_storage(CLI::App* command, OutputArguments& given) {
  command->add_option("--storage", given.storage, "Where the weights go (default: as they are)")
      ->type_name("keep|embedded|external");
}

void add_output(CLI::App* command, OutputArguments& given, const char* name, const char* help) {
  command->add_option("-o,--output", given.path, help)->type_name(name);
  command
      ->add_option("--data-file-size", given.data_file_size,
                   "Split the weights into files of at most this size, such as 500MB or 1GiB")
      ->type_name("SIZE");
  CLI::Option* no_verify =
      command->add_flag("--no-verify", given.no_verify, "Save a lossy result without running it");
  command
      ->add_flag(
          "--verify", given.verify,
          "Run the original and the result, and write nothing if they differ (default if lossy)")
      ->excludes(no_verify);
  add_verification(command, given.trial);
  for (const char* flag : {"--tolerance", "--by-node"})
    command->get_option(flag)->excludes(no_verify);
  command->add_flag("--overwrite", given.overwrite, "Let a lossy result replace its source");
  command->add_flag("--dry-run", given.dry_run, "Report the exact result, and write no model");
  add_json(command, given.json);
}

void declare_optimize(CLI::App& app, Command& chosen) {
  const auto [command, given] = add_command(
      app, chosen, "optimize", "Write a smaller model that computes the same", run_optimize);
  add_model(command, given->model);
  add_recipe(command, given->recipe);
  command
      ->add_option("--max-size", given->recipe.max_size,
                   "Give the best model of at most this size, such as 100MB or 25%")
      ->type_name("SIZE");
  command
      ->add_option("--html", given->html, "Also write a page with the curve of size against error")
      ->type_name("FILE");
  command
      ->add_option("--shape", given->recipe.shapes,
                   "Fix or open an input's dimensions; each is a number, a name or ?")
      ->allow_extra_args(false)
      ->type_name("INPUT=D,D,...");
  command->add_option("--save-recipe", given->save_recipe, "Also write these choices as a recipe")
      ->type_name("FILE");
  add_storage(command, given->output);
  add_output(command, given->output, "OUT", "Where to write it; may be MODEL itself");
}

void declare_optimize_all(CLI::App& app, Command& chosen) {
  const auto [command, given] = add_command(
      app, chosen, "optimize-all",
      "Optimize and verify each model of a folder, or write its variants", run_optimize_all);
  add_models(command, given->models);
  CLI::Option* variants = command->add_flag(
      "--variants", given->variants,
      "Write NAME_fp16, NAME_quantized, NAME_q4 and NAME_q4f16, for Transformers.js");
  add_recipe(command, given->recipe);
  command
      ->add_option("--max-size", given->recipe.max_size,
                   "Give each model at most this size, such as 100MB or 25%")
      ->type_name("SIZE");
  add_storage(command, given->output);
  add_output(command, given->output, "FOLDER", "Where to write them (default: beside each model)");
  command->get_option("--overwrite")->description("Replace files that exist");
  command->get_option("--verify")->description("Verify in a dry run too");
  command->get_option("--no-verify")->description("Save the results without running them");
  for (const char* flag : {"--preset", "--only", "--with", "--skip", "--recipe", "--max-size"})
    variants->excludes(command->get_option(flag));
}

void declare_merge_decoders(CLI::App& app, Command& chosen) {
  const auto [command, given] =
      add_command(app, chosen, "merge-decoders",
                  "Join a decoder without and with past into one model", run_merge_decoders);
  add_model(command, given->no_past, "NO_PAST");
  add_model(command, given->with_past, "WITH_PAST");
  add_recipe(command, given->recipe);
  add_storage(command, given->output);
  add_output(command, given->output, "OUT", "Where to write it");
}

void declare_share(CLI::App& app, Command& chosen) {
  const auto [command, given] =
      add_command(app, chosen, "share",
                  "Write models with one data file that holds each weight once", run_share);
  add_models(command, given->models);
  add_recipe(command, given->recipe);
  add_output(command, given->output, "FOLDER", "Where to write them; may be their own folder");
}

void declare_extract(CLI::App& app, Command& chosen) {
  const auto [command, given] = add_command(
      app, chosen, "extract", "Write the part between chosen values as a new model", run_extract);
  add_model(command, given->model);
  add_list(command, "--inputs", given->inputs, "NAMES",
           "Where the part begins (default: the model's inputs)");
  add_list(command, "--outputs", given->outputs, "NAMES",
           "Where it ends (default: the model's outputs)");
  command->add_option("-o,--output", given->output, "Where to write it")
      ->required()
      ->type_name("OUT");
}

void declare_inspect(CLI::App& app, Command& chosen) {
  const auto [command, given] = add_command(
      app, chosen, "inspect", "Say what is in a model, why it is so large, and what could be saved",
      run_inspect);
  add_model(command, given->model);
  add_list(command, "--dim", given->dims, "NAME=N", "An input size for the estimate of memory");
  command->add_option("--html", given->html, "Also write the report as one page with charts")
      ->type_name("FILE");
  add_json(command, given->json);
}

void declare_check(CLI::App& app, Command& chosen) {
  const auto [command, given] = add_command(
      app, chosen, "check", "List what a runtime will not take, and what cures it", run_check);
  add_model(command, given->model);
  add_target(command, given->target);
  command->add_flag("--no-cures", given->no_cures, "Do not try which passes would help");
  add_json(command, given->json);
}

void declare_diff(CLI::App& app, Command& chosen) {
  const auto [command, given] = add_command(
      app, chosen, "diff", "List the nodes and weights in which two models differ", run_diff);
  add_model(command, given->left, "A");
  add_model(command, given->right, "B");
  add_json(command, given->json);
}

void declare_duplicates(CLI::App& app, Command& chosen) {
  const auto [command, given] = add_command(
      app, chosen, "duplicates", "List the weights that are stored more than once", run_duplicates);
  add_models(command, given->models);
  add_json(command, given->json);
}

ExitStatus complain(std::string_view message, ExitStatus status) {
  print_error(fmt::format("tare: {}\n", printable(message)));
  if (status == wrong_usage) print_error("Run \"tare --help\" for the usage.\n");
  return status;
}

/// Scripts take a failure to mean that no file has changed.
ExitStatus run_command(const Command& command) {
  Console console;
  remove_abandoned_scratch();
  try {
    return command(console);
  } catch (const std::exception& error) {
    if (!console.has_saved()) throw;
    console.warn(fmt::format("the result is saved, but after that: {}", error.what()));
    return done;
  }
}

ExitStatus run(int argc, char** argv) {
  CLI::App app("Inspect and optimize ONNX models.", "tare");
  app.set_version_flag("--version", fmt::format("tare {}", version()));
  app.require_subcommand(0, 1);
  app.footer(
      "Exit status: 0 done, 1 refused or failed with no file changed, 2 wrong usage, "
      "3 the models differ or the target will not run it, 4 a failing disk left a save half done, "
      "5 optimize-all saved some models and not others.");

  Command chosen;
  declare_optimize(app, chosen);
  declare_optimize_all(app, chosen);
  declare_inspect(app, chosen);
  declare_check(app, chosen);
  declare_duplicates(app, chosen);
  declare_verify(app, chosen);
  declare_profile(app, chosen);
  declare_run(app, chosen);
  declare_diff(app, chosen);
  declare_extract(app, chosen);
  declare_merge_decoders(app, chosen);
  declare_share(app, chosen);
  app.add_subcommand("passes", "List the passes and presets")->callback([&] {
    chosen = run_passes;
  });

  // For packaging, and thus not in the help.
  const auto add_generator = [&](const char* flag, std::string (*generate)(const CLI::App&)) {
    app.add_flag_callback(flag,
                          [&app, &chosen, generate] {
                            chosen = [&app, generate](Console& console) {
                              console.print(generate(app));
                              return done;
                            };
                          })
        ->group("");
  };
  add_generator("--man-page", man_page);
  add_generator("--bash-completion", bash_completion);

  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return done;
  } catch (const CLI::ParseError& error) {
    return complain(error.what(), wrong_usage);
  }
  if (!chosen) {
    print_error(app.help());
    return wrong_usage;
  }
  return run_command(chosen);
}

}  // namespace
}  // namespace tare::cli

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape): only without memory
  using namespace tare::cli;
  tare::tune_allocator();
  tare::survive_file_size_limit();
  tare::survive_closed_streams();
  try {
    return run(argc, argv);
  } catch (const tare::UsageError& error) {
    return complain(error.what(), wrong_usage);
  } catch (const tare::PartlySaved& error) {
    return complain(error.what(), partly_saved);
  } catch (const tare::Cancelled&) {
    return complain("cancelled; nothing was written", failed);
  } catch (const std::bad_alloc&) {
    return complain("out of memory", failed);
  } catch (const std::exception& error) {
    return complain(error.what(), failed);
  }
}
