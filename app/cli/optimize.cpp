#include "core/pipeline/optimize.h"

#include "app/cli/commands.h"
#include "core/base/error.h"
#include "core/io/writer.h"
#include "core/report/optimize_report.h"

namespace tare::cli {

ExitStatus run_optimize(const OptimizeArguments& arguments, Console& console) {
  if (arguments.output.empty() && !arguments.dry_run) {
    fail<UsageError>("say where to write the result with -o OUT, or use --dry-run");
  }
  const Recipe recipe{choose_passes(arguments.passes), {.globs = arguments.keep}};
  const Snapshot model = console.open(arguments.model);
  for (const std::string& glob : unmatched_globs(recipe.keep, *model)) {
    console.warn(fmt::format("--keep \"{}\" matches no weight or node", glob));
  }
  const std::filesystem::path target = arguments.output.empty()
                                           ? optimized_path(arguments.model)
                                           : std::filesystem::path(arguments.output);
  const Outcome outcome = optimize(model, recipe, target, console.progress());

  const OptimizeReport report{
      outcome, arguments.dry_run,
      arguments.dry_run ? outcome.plan.notes : save(outcome.plan, console.progress())};
  console.print(arguments.json ? to_json(report) : to_text(report));
  return done;
}

}  // namespace tare::cli
