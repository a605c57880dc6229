// Before: y = Relu(x), with a stack trace, an FX node and a namespace as metadata
// After:  y = Relu(x), with the namespace

#include "core/analysis/size/debug_info.h"
#include "core/rewrite/metadata_filter.h"

namespace tare {
namespace {

void run_strip_debug(const PassContext& context) {
  const std::string home = exposed_home_folder(context.model);
  filter_metadata(context, {.drops_key = is_debug_key,
                            .drops_doc = is_stack_trace,
                            .includes_interface = true,
                            .reason = "the exporter's debugging extras"});
  if (home.empty()) return;
  const bool gone = exposed_home_folder(context.model).empty();
  context.editor.record({.action = gone ? Change::Action::removed : Change::Action::skipped,
                         .subject = Change::Subject::metadata,
                         .graph = main_graph,
                         .name = "local paths",
                         .reason = "stack traces show the author's home folder, " + home});
  if (gone)
    context.editor.note("In the original, stack traces show the author's home folder, " + home +
                        ".");
}

}  // namespace

extern const Pass strip_debug_pass{
    .name = "strip-debug",
    .summary = "Remove the exporter's stack traces and debugging extras",
    .run = run_strip_debug,
    .finding = {"debug-metadata", "Debug metadata",
                "The exporter attached stack traces and extras to every node, to help with "
                "debugging the export; no runtime reads them."},
};

}  // namespace tare
