#include "app/cli/commands.h"
#include "core/report/diff_report.h"

namespace tare::cli {

ExitStatus run_diff(const DiffArguments& arguments, Console& console) {
  const Snapshot left = console.open(arguments.left);
  const Snapshot right = console.open(arguments.right);
  const DiffReport report{*left, *right, diff_models(*left, *right, console.progress())};
  console.print(arguments.json ? to_json(report) : to_text(report));
  return report.diff.differences.empty() ? done : different;
}

}  // namespace tare::cli
