// merge-decoders and share, which differ only in their plan.

#include "core/pipeline/combine.h"

#include <algorithm>

#include "app/cli/commands.h"
#include "app/cli/values.h"
#include "core/base/error.h"
#include "core/report/combine_report.h"

namespace tare::cli {
namespace {

ExitStatus finish(const Combination& combination, const OutputArguments& arguments,
                  const VerifyOptions& trial, Console& console) {
  require_storable(combination.outcomes[0].plan);
  CombineReport report{combination, {.notes = combination.notes}};
  if (!arguments.dry_run) {
    report.result =
        save_combination(combination, console.progress(), arguments.verify ? &trial : nullptr);
  } else if (arguments.verify) {
    report.result.verifications = verify_combination(combination, trial, console.progress());
  }
  for (size_t index = 0; index < report.result.verifications.size(); ++index) {
    const Verification& found = report.result.verifications[index];
    if (found.verdict != Verification::Verdict::different) continue;
    fail("nothing was written. Compared with {}: {}",
         combination.sources[index]->origin().path.filename().string(), summarize(found));
  }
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
  return finish(
      plan_merge(models[0], models[1], job.recipe, target, console.progress(), job.storage),
      arguments.output, trial, console);
}

ExitStatus run_share(const ShareArguments& arguments, Console& console) {
  const Job job = prepare(arguments.recipe, arguments.output);
  const std::vector<Snapshot> models = console.open_all(arguments.models);
  warn_of_unmatched(job.recipe.keep, models, console);
  const VerifyOptions trial = verify_options(arguments.output.trial, models);
  const std::filesystem::path folder =
      arguments.output.path.empty() ? "shared" : std::filesystem::path(arguments.output.path);
  return finish(plan_share(models, job.recipe, folder, console.progress(), job.storage),
                arguments.output, trial, console);
}

}  // namespace tare::cli
