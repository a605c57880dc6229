// How the window speaks of the chosen inputs.
#pragma once

#include "ui/document/run_inputs.h"

namespace tare::ui {

/// "batch=2, length=16".
QString assignments_text(const InputSizes& sizes);
/// "32 samples in photos, batch=1", "Generated", or why the choice does not fit the model.
QString inputs_summary(const RunInputs& inputs);

}  // namespace tare::ui
