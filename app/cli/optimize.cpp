// The subcommands that write models.

#include <algorithm>

#include "app/cli/commands.h"
#include "core/base/error.h"
#include "core/io/write/destination_rules.h"
#include "core/io/write/report_file.h"
#include "core/report/combine_report.h"
#include "core/report/inspect_page.h"
#include "core/report/optimize_report.h"

namespace tare::cli {
namespace {

/// Freeing a deep graph takes a seventh of the run, and the process is about to end. But a source
/// that the save replaced may have a hidden link, which only its destructor removes.
void leave_unfreed(const Snapshot& model, commands::OptimizeResult result) {
  const auto is_in_place = [](const SourceFilePtr& file) { return file->is_at(file->path()); };
  const Origin& origin = model->origin();
  if (!is_in_place(origin.file) ||
      !std::ranges::all_of(origin.data_files, is_in_place, &DataFile::file))
    return;
  [[maybe_unused]] static const void* volatile kept = new std::pair(model, std::move(result));
}

/// Prints the result, or throws why it was not saved.
void show(const auto& result, bool json, Console& console) {
  for (const std::string& glob : result.unmatched)
    console.warn(fmt::format("--keep \"{}\" matches no weight or node", glob));
  const commands::SaveResult& save = result.save;
  if (save.saved()) console.note_saved();
  if (save.failure.empty()) return console.print(json ? to_json(result) : to_text(result));
  if (json || !save.verifications.empty())
    console.print_if_possible(json ? to_json(result) : to_text(result));
  if (save.status == commands::SaveResult::Status::needs_consent)
    fail("{}. Choose another name with -o, or add --overwrite", save.failure);
  throw Error(save.failure);
}

void check_page_target(const std::filesystem::path& page, const OptimizeArguments& arguments,
                       const Model& model, const Job& job, Progress& progress) {
  check_report_target(page, model.origin(), progress);
  require_unread(page, job.save.all_files_read());
  for (const std::string& other : {arguments.output.path, arguments.save_recipe.value_or("")}) {
    if (!other.empty() && same_entry(page, other))
      fail<UsageError>("--html names {}, which the command writes already", other);
  }
}

/// The model may be saved by now, so a failure is only a warning.
void write_page(const std::filesystem::path& page, const commands::OptimizeResult& result,
                Console& console) {
  const Snapshot& source = result.history.opened();
  try {
    const commands::InspectResult inspected =
        run(commands::InspectRequest{source}, console.progress());
    write_report(page, to_html(inspected, &result), source->origin(), console.progress());
    console.note_saved();
  } catch (const Error& error) {
    if (!console.has_saved()) throw;
    console.warn(fmt::format("the result is saved, but not the page: {}", error.what()));
  }
}

ExitStatus combine(Combination::Kind kind, const std::vector<Snapshot>& models, Job job,
                   const OutputArguments& output, Console& console) {
  job.save.verification = verify_options(output.trial, models);
  const char* usual = kind == Combination::Kind::merge ? "decoder_model_merged.onnx" : "shared";
  const commands::CombineRequest request{
      kind, models, job.recipe, output.path.empty() ? usual : output.path, job.storage, job.save};
  show(run(request, console.progress()), output.json, console);
  return done;
}

}  // namespace

ExitStatus run_optimize(const OptimizeArguments& arguments, Console& console) {
  const OutputArguments& output = arguments.output;
  RecipeArguments choices = arguments.recipe;
  choices.max_error = output.trial.max_error;
  Job job = prepare(choices, output);
  const Snapshot model = console.open(arguments.model);
  job.save.verification = verify_options(output.trial, {&model, 1});
  if (arguments.html)
    check_page_target(*arguments.html, arguments, *model, job, console.progress());
  commands::OptimizeResult result =
      run(commands::OptimizeRequest{.history = History(model),
                                    .recipe = job.recipe,
                                    .destination = output.path.empty()
                                                       ? optimized_path(arguments.model)
                                                       : std::filesystem::path(output.path),
                                    .storage = job.storage,
                                    .save = job.save,
                                    .recipe_file = arguments.save_recipe,
                                    .calibrates_on_all = output.no_verify},
          console.progress());
  if (arguments.save_recipe && result.save.failure.empty()) console.note_saved();
  if (!result.recipe_failure.empty())
    console.warn("the model is saved, but not the recipe: " + result.recipe_failure);
  if (result.save.saved()) console.note_saved();
  if (arguments.html && result.save.failure.empty()) write_page(*arguments.html, result, console);
  show(result, output.json, console);
  leave_unfreed(model, std::move(result));
  return done;
}

ExitStatus run_extract(const ExtractArguments& arguments, Console& console) {
  const commands::ExtractRequest request{console.open(arguments.model), arguments.inputs,
                                         arguments.outputs, arguments.output};
  show(run(request, console.progress()), false, console);
  return done;
}

ExitStatus run_merge_decoders(const MergeArguments& arguments, Console& console) {
  const Job job = prepare(arguments.recipe, arguments.output);
  return combine(Combination::Kind::merge,
                 {console.open(arguments.no_past), console.open(arguments.with_past)}, job,
                 arguments.output, console);
}

ExitStatus run_share(const ShareArguments& arguments, Console& console) {
  const Job job = prepare(arguments.recipe, arguments.output);
  return combine(Combination::Kind::share, console.open_all(arguments.models), job,
                 arguments.output, console);
}

}  // namespace tare::cli
