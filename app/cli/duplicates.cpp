#include "app/cli/commands.h"
#include "core/report/duplicates_report.h"

namespace tare::cli {

ExitStatus run_duplicates(const DuplicatesArguments& arguments, Console& console) {
  DuplicatesReport report{console.open_all(arguments.models)};
  report.groups = find_duplicates_across(report.models, console.progress());
  console.print(arguments.json ? to_json(report) : to_text(report));
  return done;
}

}  // namespace tare::cli
