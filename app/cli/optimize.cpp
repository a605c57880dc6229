#include "core/pipeline/optimize.h"

#include "app/cli/commands.h"
#include "app/cli/values.h"
#include "core/base/error.h"
#include "core/io/writer.h"
#include "core/pipeline/options.h"
#include "core/report/optimize_report.h"

namespace tare::cli {
namespace {

OptimizeReport carry_out(const OptimizeArguments& arguments, const Snapshot& model,
                         const Outcome& outcome, const VerifyOptions& trial, Progress& progress) {
  OptimizeReport report{outcome, arguments.dry_run, outcome.plan.notes};
  if (arguments.verify && arguments.dry_run) {
    report.verification = verify(model, outcome, trial, progress);
  } else if (arguments.verify) {
    VerifiedSave result = save_verified(model, outcome, trial, progress);
    report.notes = std::move(result.notes);
    report.verification = std::move(result.verification);
  } else if (!arguments.dry_run) {
    report.notes = save(outcome.plan, progress);
  }
  return report;
}

}  // namespace

ExitStatus run_optimize(const OptimizeArguments& arguments, Console& console) {
  if (arguments.output.empty() && !arguments.dry_run) {
    fail<UsageError>("say where to write the result with -o OUT, or use --dry-run");
  }
  Recipe recipe{choose_passes(arguments.passes), {.globs = arguments.keep}};
  recipe.options = parse_options(arguments.options, recipe.passes);
  const Snapshot model = console.open(arguments.model);
  for (const std::string& glob : unmatched_globs(recipe.keep, *model)) {
    console.warn(fmt::format("--keep \"{}\" matches no weight or node", glob));
  }
  const VerifyOptions trial = verify_options(arguments.trial, *model);
  const std::filesystem::path target = arguments.output.empty()
                                           ? optimized_path(arguments.model)
                                           : std::filesystem::path(arguments.output);
  const Outcome outcome = optimize(model, recipe, target, console.progress());

  const OptimizeReport report = carry_out(arguments, model, outcome, trial, console.progress());
  if (report.verification && report.verification->verdict == Verification::Verdict::different) {
    fail("nothing was written. {}", summarize(*report.verification));
  }
  console.print(arguments.json ? to_json(report) : to_text(report));
  return done;
}

}  // namespace tare::cli
