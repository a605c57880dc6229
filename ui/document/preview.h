// The outcome of a recipe, arranged for the views.
#pragma once

#include <memory>
#include <vector>

#include "core/commands/optimize.h"
#include "ui/document/loss_rows.h"
#include "ui/document/node_figures.h"
#include "ui/document/pass_keep_list.h"
#include "ui/document/selection.h"

namespace tare::ui {

struct Preview {
  struct Section {
    const PassReport* report = nullptr;
    /// Changes and what the user kept, largest first; then what the pass left alone.
    std::vector<const Change*> rows;
  };

  /// The snapshot that the passes ran on.
  Snapshot base;
  Recipe recipe;
  /// What the recipe keeps of `base`.
  Kept kept;
  PassKeepLists keep_lists;
  Outcome outcome;
  /// One for each pass that changed or skipped something. They point into `outcome`.
  std::vector<Section> sections;
  std::vector<LossRow> losses;
  std::shared_ptr<const Marks> marks;
  NodeBits bits;

  bool changes_anything() const { return outcome.model != base; }
  /// Null for a pass that did not run.
  const PassReport* report_of(const Pass* pass) const;
};

using PreviewPtr = std::shared_ptr<const Preview>;

/// `earlier` lends its study, and its figures to the weights that have been unticked since. A
/// quantizing pass calibrates on the inputs.
PreviewPtr make_preview(const Snapshot& model, const Recipe& recipe,
                        const std::filesystem::path& target, Progress& progress,
                        const WriteOptions& options = {}, const Preview* earlier = nullptr,
                        const InputOptions& inputs = {});

/// For an outcome that is made already, with its losses measured.
PreviewPtr arrange_preview(const Snapshot& model, const Recipe& recipe, Outcome outcome,
                           const Preview* earlier = nullptr);

/// What a change is about, if `model` has it. A weight counts as its value.
Selection subject_of(const Model& model, const Change& change);
bool is_kept(const Kept& kept, const Selection& subject);

}  // namespace tare::ui
