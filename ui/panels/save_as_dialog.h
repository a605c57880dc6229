// Save As: the name, where the weights go, and the very files that this gives. It writes nothing.
#pragma once

#include <functional>

#include "core/io/write/write_plan.h"
#include "ui/document/document.h"

class QWidget;

namespace tare::ui {

using SaveChosen = std::function<void(const std::filesystem::path&, const WriteOptions&)>;

/// Starts from the document's path and `current`. Has asked about replacing files by the time that
/// it calls `chosen`, and closes without doing so if the model changes.
void ask_how_to_save(QWidget* parent, Document& document, const WriteOptions& current,
                     SaveChosen chosen);

}  // namespace tare::ui
