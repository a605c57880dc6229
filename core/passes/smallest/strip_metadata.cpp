// Before: y = Relu(x), with a doc string and a namespace
// After:  y = Relu(x)

#include "core/rewrite/metadata_filter.h"

namespace tare {
namespace {

void run_strip_metadata(const PassContext& context) {
  const auto always = [](const std::string&) { return true; };
  filter_metadata(
      context, {.drops_key = always, .drops_doc = always, .reason = "notes that no runtime reads"});
}

}  // namespace

extern const Pass strip_metadata_pass{
    .name = "strip-metadata",
    .summary = "Remove all doc strings and metadata of nodes and values, layer names too",
    .run = run_strip_metadata,
    .finding = {"node-metadata", "Extras on nodes",
                "Exporters note on each node which module it came from and how; only viewers read "
                "this, to show layers."},
    .stage = Stage::finish,
};

}  // namespace tare
