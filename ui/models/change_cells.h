// What every list of changes does with a row.
#pragma once

#include <QStringList>

#include "core/ir/change.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

/// "Remove node", in its colour.
Cell action_cell(const Change& change);

/// Whether its name or reason holds every word, in any case.
bool change_matches(const Change& change, const QStringList& words);

}  // namespace tare::ui
