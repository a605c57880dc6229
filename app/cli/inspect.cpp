// The subcommands that only read models.

#include "app/cli/commands.h"
#include "core/io/write/report_file.h"
#include "core/report/check_report.h"
#include "core/report/diff_report.h"
#include "core/report/duplicates_report.h"
#include "core/report/inspect_page.h"

namespace tare::cli {

ExitStatus run_inspect(const InspectArguments& arguments, Console& console) {
  const InputSizes sizes = commands::parse_sizes(arguments.dims);
  const Snapshot model = console.open(arguments.model);
  Progress& progress = console.progress();
  if (arguments.html) check_report_target(*arguments.html, model->origin(), progress);
  const commands::InspectResult result = run(commands::InspectRequest{model, sizes}, progress);
  if (arguments.html) {
    write_report(*arguments.html, to_html(result), model->origin(), progress);
    console.note_saved();
  }
  console.print(arguments.json ? to_json(result) : to_text(result));
  return done;
}

ExitStatus run_check(const CheckArguments& arguments, Console& console) {
  const Target& target = find_target(arguments.target);
  const commands::CheckResult result =
      run(commands::CheckRequest{console.open(arguments.model), &target, !arguments.no_cures},
          console.progress());
  console.print(arguments.json ? to_json(result) : to_text(result));
  return result.worst() == Effect::fails ? different : done;
}

ExitStatus run_diff(const DiffArguments& arguments, Console& console) {
  const commands::DiffResult result =
      run(commands::DiffRequest{console.open(arguments.left), console.open(arguments.right)},
          console.progress());
  console.print(arguments.json ? to_json(result) : to_text(result));
  return result.diff.differences.empty() ? done : different;
}

ExitStatus run_duplicates(const DuplicatesArguments& arguments, Console& console) {
  const commands::DuplicatesResult result =
      run(commands::DuplicatesRequest{console.open_all(arguments.models)}, console.progress());
  console.print(arguments.json ? to_json(result) : to_text(result));
  return done;
}

}  // namespace tare::cli
