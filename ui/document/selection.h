// What the views point at: the selection, and what a preview would change.
#pragma once

#include <string>
#include <unordered_map>
#include <variant>

#include "core/ir/change.h"
#include "core/ir/model.h"

namespace tare::ui {

/// With nothing selected, the inspector shows the model itself.
using Selection = std::variant<std::monostate, NodeId, ValueId, GraphId>;

/// Whether the model has what is selected. True for no selection.
bool exists(const Model& model, const Selection& selection);
/// What stands in a later snapshot for something of an earlier one; nothing if it was only removed.
Selection successor_of(const Model& model, const Selection& selection);
/// The selected value, or the selected node's first output; otherwise an empty id.
ValueId result_of(const Model& model, const Selection& selection);

struct Mark {
  /// Removed, changed or, in a comparison, added.
  Change::Action action = Change::Action::removed;
  std::string reason;
  /// It tells of the target: "removed" will not run, and "changed" may not run well.
  bool is_finding = false;
};

/// The nodes and values of the open model that the preview touches.
struct Marks {
  std::unordered_map<NodeId, Mark> nodes;
  std::unordered_map<ValueId, Mark> values;
  /// They show how it differs from another model, and not what a preview would do.
  bool compared = false;
  /// They show what the target will not take.
  bool are_findings = false;
};

}  // namespace tare::ui
