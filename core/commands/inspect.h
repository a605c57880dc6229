// The commands that only read models.
#pragma once

#include <array>
#include <optional>

#include "core/analysis/diff/diff.h"
#include "core/analysis/size/duplicates_across.h"
#include "core/pipeline/findings.h"

namespace tare::commands {

/// What is in a model, why it is so large, and what could be saved.
struct InspectRequest {
  Snapshot model;
  /// For the estimates of memory and work. Without them, none is made.
  std::optional<InputSizes> sizes = InputSizes();
  /// The model's, if the caller has it already.
  const Ledger* ledger = nullptr;
};

struct InspectResult {
  SizeReport size;
  CostEstimate cost;
  /// After all findings are fixed.
  CostEstimate cost_after;
};

InspectResult run(const InspectRequest& request, Progress& progress);

struct DiffRequest {
  Snapshot left;
  Snapshot right;
};

struct DiffResult {
  Snapshot left;
  Snapshot right;
  /// Of each side: on disk, or as it would be saved if it has been changed.
  std::array<uint64_t, 2> file_bytes{};
  ModelDiff diff;
};

DiffResult run(const DiffRequest& request, Progress& progress);

/// The weights that are stored more than once, within these models and between them.
struct DuplicatesRequest {
  std::vector<Snapshot> models;
};

struct DuplicatesResult {
  std::vector<Snapshot> models;
  std::vector<DuplicatesAcross> groups;
};

DuplicatesResult run(const DuplicatesRequest& request, Progress& progress);

}  // namespace tare::commands
