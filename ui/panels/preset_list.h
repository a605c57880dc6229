// The presets as a list to choose from.
#pragma once

class QComboBox;

namespace tare::ui {

/// In the order of all_presets(), each with its promise as a tooltip.
void list_presets(QComboBox& choice);

}  // namespace tare::ui
