// Opens the dialog of each hand edit that needs one.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ui/document/document.h"

class QWidget;

namespace tare::ui {

/// For a node or a value.
void ask_to_rename(QWidget* parent, Document& document, const Selection& subject);
void ask_for_input_shape(QWidget* parent, Document& document, ValueId input);
/// Shows what `prune` would then free.
void ask_to_remove_output(QWidget* parent, Document& document, ValueId output);

/// Those that the node has, then those that it leaves at their defaults.
std::vector<std::string> editable_attributes(const Model& model, NodeId node);
/// Starts at the attribute `name`, if it is one of those.
void ask_for_attribute(QWidget* parent, Document& document, NodeId node, const std::string& name);

void ask_for_metadata(QWidget* parent, Document& document);
/// Leaves the document as it is, and hands the part on.
void ask_to_extract(QWidget* parent, Document& document,
                    std::function<void(const Snapshot&)> extracted);

}  // namespace tare::ui
