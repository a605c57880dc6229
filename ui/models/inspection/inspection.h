// Turns the selection into what the inspector shows. Reads no weights.
#pragma once

#include "ui/document/document.h"
#include "ui/document/duplicate_scan.h"
#include "ui/models/inspection/properties.h"

namespace tare {
struct CostEstimate;
}

namespace tare::ui {

/// All that is known about the open model at one moment.
struct Knowledge {
  Snapshot model;
  /// These two may be null.
  std::shared_ptr<const Types> types;
  std::shared_ptr<const Copies> copies;
  /// Where the model was last saved, or else opened.
  std::filesystem::path path;

  /// "float32 batch×384", or nothing.
  QString type_text(ValueId value) const;
  /// A value's name as a link, with its type in the tooltip.
  Property value_link(QString name, ValueId value) const;
};

struct Inspection {
  /// "Node", "Weight", "Input".
  QString kind;
  QString title;
  Properties properties;
};

/// Whether it is an input of the model that has axes to fix or free.
bool has_editable_shape(const Model& model, ValueId id);

Inspection inspect(const Knowledge& known, const Selection& selection);

/// Empty unless a node is selected, and its time or its error is known.
PropertySection measured_section(const Document& document);

Inspection inspect_model(const Knowledge& known);
Inspection inspect_graph(const Knowledge& known, GraphId id);
Inspection inspect_node(const Knowledge& known, NodeId id);
Inspection inspect_value(const Knowledge& known, ValueId id);
/// Empty for anything but a node or the model.
PropertySection cost_section(const CostEstimate& estimate, const Selection& selection);

}  // namespace tare::ui
