// Two models and what differs between them, arranged for the views.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/analysis/diff/diff.h"
#include "ui/document/selection.h"

namespace tare::ui {

struct Comparison {
  struct Side {
    Snapshot model;
    /// Data files included: on disk, or as saving would write them.
    uint64_t file_bytes = 0;
    /// The left side has what was removed, the right what was added, and both what changed.
    std::shared_ptr<const Marks> marks;
  };

  /// Left, then right.
  std::array<Side, 2> sides;
  /// Its differences are in order of their change in bytes, largest first.
  ModelDiff diff;

  /// The same thing on the other side, or nothing.
  Selection counterpart(size_t side, const Selection& selection) const;
};

using ComparisonPtr = std::shared_ptr<const Comparison>;

ComparisonPtr compare(const Snapshot& left, const Snapshot& right, Progress& progress);
/// Nothing if the difference has no place on that side.
Selection difference_place(const Difference& difference, size_t side);

}  // namespace tare::ui
