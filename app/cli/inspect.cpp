#include "app/cli/commands.h"
#include "app/cli/values.h"
#include "core/report/inspect_report.h"

namespace tare::cli {

ExitStatus run_inspect(const InspectArguments& arguments, Console& console) {
  const InputSizes sizes = parse_sizes(arguments.dims);
  const Snapshot model = console.open(arguments.model);
  require_open_dimensions(*model, sizes);
  const InspectReport report = inspect(model, sizes, console.progress());
  console.print(arguments.json ? to_json(report) : to_text(report));
  return done;
}

}  // namespace tare::cli
