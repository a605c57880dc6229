#include "app/cli/commands.h"
#include "app/cli/values.h"
#include "core/io/write/report_file.h"
#include "core/report/inspect_page.h"

namespace tare::cli {

ExitStatus run_inspect(const InspectArguments& arguments, Console& console) {
  const InputSizes sizes = parse_sizes(arguments.dims);
  const Snapshot model = console.open(arguments.model);
  require_open_dimensions(*model, sizes);
  Progress& progress = console.progress();
  if (arguments.html) check_report_target(*arguments.html, model->origin(), progress);
  const InspectReport report = inspect(model, sizes, progress);
  if (arguments.html) {
    write_report(*arguments.html, to_html(report), model->origin(), progress);
    console.note_saved();
  }
  console.print(arguments.json ? to_json(report) : to_text(report));
  return done;
}

}  // namespace tare::cli
