// The weights that the lossy passes of a preview change or leave, one row each.
#pragma once

#include <optional>

#include "core/pipeline/optimize.h"
#include "core/tensor/loss.h"
#include "ui/document/selection.h"

namespace tare::ui {

struct Preview;

struct LossRow {
  const Pass* pass = nullptr;
  /// In the preview's outcome.
  const Change* change = nullptr;
  /// The weight in the open model or, if an earlier pass made it, a node that reads it.
  Selection place;
  /// The first node that reads it, since exporters give many weights a mere number as a name.
  std::string reader;
  /// As the pass found it. May be null.
  TensorPtr tensor;
  uint64_t bytes = 0;
  /// A weight that was unticked still has these two from when it was ticked.
  std::optional<LossFigures> figures;
  int64_t saved_bytes = 0;

  bool is_changed() const { return change->action != Change::Action::skipped; }
};

/// `earlier` may be null.
std::vector<LossRow> list_losses(const Preview& preview, const Preview* earlier);

}  // namespace tare::ui
