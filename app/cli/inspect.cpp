#include "app/cli/commands.h"
#include "core/report/inspect_report.h"

namespace tare::cli {

ExitStatus run_inspect(const ReportArguments& arguments, Console& console) {
  const Snapshot model = console.open(arguments.model);
  const InspectReport report{*model};
  console.print(arguments.json ? to_json(report) : to_text(report));
  return done;
}

}  // namespace tare::cli
