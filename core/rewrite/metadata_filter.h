// Removes doc strings and metadata entries from nodes, weights and declarations, for strip-debug
// and strip-metadata. The model's own metadata, such as its licence or labels, always stays.
#pragma once

#include <functional>
#include <string>

#include "core/rewrite/pass.h"

namespace tare {

struct MetadataFilter {
  std::function<bool(const std::string& key)> drops_key;
  std::function<bool(const std::string& doc)> drops_doc;
  /// Whether the extras of graphs, and of the model's inputs and outputs, are filtered too.
  bool includes_interface = false;
  std::string reason;
};

/// Records one change for each key, with its count and size.
void filter_metadata(const PassContext& context, const MetadataFilter& filter);

}  // namespace tare
