// The record of what an Editor did and what a pass left alone. Previews, reports, undo labels
// and the graph's highlights are all made from it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "core/ir/ids.h"

namespace tare {

class Loss;

struct Change {
  enum class Action : uint8_t { removed, added, changed, moved, skipped };
  enum class Subject : uint8_t { node, weight, value, function, value_info, opset, metadata };

  Action action = Action::changed;
  Subject subject = Subject::node;
  /// What it happened to, where that is a node or a value. A Constant node has both.
  NodeId node;
  ValueId value;
  GraphId graph;
  std::string name;
  /// A clause such as "same bytes as fc1.weight".
  std::string reason;
  /// The size of the weight, if it is one.
  uint64_t bytes = 0;
  /// For a weight that is now stored in another form: by how much its elements shrank.
  int64_t saved_bytes = 0;
  /// For a weight whose values changed: how much.
  std::shared_ptr<const Loss> loss;
};

/// The reason for removing what a rewrite left over.
inline constexpr const char* left_over_reason = "nothing reads it any more";

/// "removed", "skipped".
std::string_view action_name(Change::Action action);
/// "node", "weight", "value info".
std::string_view subject_name(Change::Subject subject);

}  // namespace tare
