// The subcommand that optimizes many models, each on its own.

#include <algorithm>

#include "app/cli/commands.h"
#include "core/base/error.h"
#include "core/report/folder_report.h"

namespace tare::cli {
namespace {

using RowStatus = commands::FolderRow::Status;

}  // namespace

ExitStatus run_optimize_all(const OptimizeAllArguments& arguments, Console& console) {
  commands::FolderRequest request =
      folder_request({arguments.models.begin(), arguments.models.end()}, arguments.recipe,
                     arguments.output, arguments.variants);
  request.watch = [&console](const commands::FolderResult& so_far) {
    const auto row =
        std::ranges::find(so_far.rows, RowStatus::running, &commands::FolderRow::status);
    if (row != so_far.rows.end()) console.set_subject(row->destination.filename());
  };
  const commands::FolderResult result = run(request, console.progress());
  const bool has_saved = result.count(RowStatus::saved) > 0;
  if (has_saved) console.note_saved();
  for (const std::string& glob : result.unmatched)
    console.warn(fmt::format("--keep \"{}\" matches no weight or node", glob));
  const std::string report = arguments.output.json ? to_json(result) : to_text(result);
  if (result.is_complete()) {
    console.print(report);
    return done;
  }
  console.print_if_possible(report);
  const bool found_files = std::ranges::any_of(result.rows, &commands::FolderRow::needs_overwrite);
  const std::string message = fmt::format(
      "{} of {} results were not {}{}",
      result.count(RowStatus::failed) + result.count(RowStatus::cancelled),
      result.rows.size() - result.count(RowStatus::skipped), result.is_dry_run ? "made" : "saved",
      found_files ? ". Add --overwrite to replace the files that exist" : "");
  print_error(fmt::format("tare: {}\n", message));
  return has_saved ? some_failed : failed;
}

}  // namespace tare::cli
