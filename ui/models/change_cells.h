// The columns and cells that all lists of changes have in common.
#pragma once

#include "core/ir/change.h"
#include "ui/document/preview.h"
#include "ui/models/grouped_model.h"
#include "ui/models/word_filter.h"

namespace tare::ui {

struct ChangeColumn {
  /// Each list fills `place` itself, with the graph or the model that a row is in.
  enum Index : uint8_t { name, place, action, reason, bytes };
};

std::vector<GroupedModel::Column> change_columns(const QString& place_title);

/// For the row of a pass.
Cell report_cell(const PassReport& report, int column);
/// Without a tick.
Cell change_cell(const Change& change, int column);

/// Looks in its name and its reason.
bool change_matches(const Change& change, const WordFilter& filter);

}  // namespace tare::ui
