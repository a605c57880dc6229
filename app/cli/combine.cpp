// merge-decoders and share, which differ only in their plan.

#include "core/pipeline/combine.h"

#include "app/cli/commands.h"
#include "app/cli/values.h"
#include "core/base/error.h"
#include "core/io/write/destination_rules.h"
#include "core/report/combine_report.h"

namespace tare::cli {
namespace {

ExitStatus finish(const Combination& combination, const OutputArguments& arguments, const Job& job,
                  const VerifyOptions& trial, Console& console) {
  CombineReport report{combination, {.notes = combination.notes}, arguments.dry_run};
  CombinedSave& result = report.result;
  const std::string error = refusal_of([&] {
    require_storable(combination.outcomes[0].plan);
    if (!arguments.dry_run) {
      for (const Outcome& outcome : combination.outcomes)
        require_unread(outcome.plan, job.files_read);
      result = save_combination(combination, console.progress(),
                                arguments.verify ? &trial : nullptr, job.overwrite);
    } else if (arguments.verify) {
      result.verifications = verify_combination(combination, trial, console.progress());
      result.refusal = difference_among(combination, result.verifications);
    }
  });
  if (!error.empty()) result.refusal = error;
  if (!result.refusal.empty()) {
    if (arguments.json) console.print_if_possible(to_json(report));
    throw Error(result.refusal);
  }
  if (result.saved) console.note_saved();
  console.print(arguments.json ? to_json(report) : to_text(report));
  return done;
}

}  // namespace

ExitStatus run_merge_decoders(const MergeArguments& arguments, Console& console) {
  const Job job = prepare(arguments.recipe, arguments.output);
  const std::vector<Snapshot> models{console.open(arguments.no_past),
                                     console.open(arguments.with_past)};
  warn_of_unmatched(job.recipe.keep, models, console);
  const VerifyOptions trial = verify_options(arguments.output.trial, models);
  const std::filesystem::path target = arguments.output.path.empty()
                                           ? "decoder_model_merged.onnx"
                                           : std::filesystem::path(arguments.output.path);
  if (!arguments.output.dry_run) check_target_early(job, target, *models[0]);
  return finish(
      plan_merge(models[0], models[1], job.recipe, target, console.progress(), job.storage),
      arguments.output, job, trial, console);
}

ExitStatus run_share(const ShareArguments& arguments, Console& console) {
  const Job job = prepare(arguments.recipe, arguments.output);
  const std::vector<Snapshot> models = console.open_all(arguments.models);
  warn_of_unmatched(job.recipe.keep, models, console);
  const VerifyOptions trial = verify_options(arguments.output.trial, models);
  const std::filesystem::path folder =
      arguments.output.path.empty() ? "shared" : std::filesystem::path(arguments.output.path);
  return finish(plan_share(models, job.recipe, folder, console.progress(), job.storage),
                arguments.output, job, trial, console);
}

}  // namespace tare::cli
