// Recognizes what exporters leave in a model for debugging.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/ir/model.h"

namespace tare {

/// Only known keys count. `namespace` does not, since it gives the layers.
bool is_debug_key(std::string_view key);
/// Whether a doc string is a Python stack trace, as the TorchScript exporter writes them.
bool is_stack_trace(std::string_view doc);
/// The stack trace among these extras, or null.
const std::string* stack_trace(const Extras& extras);

struct SourceLocation {
  std::string file;
  int line = 0;
  /// The whole trace that it comes from.
  std::string trace;
};

/// The innermost frame of the node's stack trace that is not inside PyTorch itself.
std::optional<SourceLocation> source_location(const Node& node);
/// The first home folder that a stack trace in the model shows, such as "/home/ada"; or "".
std::string exposed_home_folder(const Model& model);

}  // namespace tare
