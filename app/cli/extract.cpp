#include "core/edits/extract.h"

#include "app/cli/commands.h"
#include "core/io/write/writer.h"
#include "core/report/optimize_report.h"

namespace tare::cli {

ExitStatus run_extract(const ExtractArguments& arguments, Console& console) {
  const Snapshot model = console.open(arguments.model);
  const Edit part = extract(model, find_values(*model, arguments.inputs),
                            find_values(*model, arguments.outputs), console.progress());
  Outcome outcome{.model = part.model, .plan = plan_write(part.model, arguments.output)};
  outcome.before = measure(plan_write(model, arguments.output));
  outcome.before.file_bytes = model->origin().file_bytes();
  outcome.after = measure(outcome.plan);
  const OptimizeReport report{outcome, false, save(outcome.plan, console.progress())};
  console.note_saved();
  console.print(to_text(report));
  return done;
}

}  // namespace tare::cli
