#include "app/cli/commands.h"
#include "core/report/duplicates_report.h"

namespace tare::cli {

ExitStatus run_duplicates(const DuplicatesArguments& arguments, Console& console) {
  const Snapshot model = console.open(arguments.model);
  const DuplicatesReport report{*model, find_duplicates(*model, console.progress())};
  console.print(arguments.json ? to_json(report) : to_text(report));
  return done;
}

}  // namespace tare::cli
