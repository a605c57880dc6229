// The user's recipe and its preview, which is computed again whenever the recipe or the model
// changes. The document changes only on apply().
#pragma once

#include <QObject>
#include <optional>
#include <vector>

#include "core/commands/goals.h"
#include "ui/document/document.h"
#include "ui/document/duplicate_scan.h"
#include "ui/document/preview.h"
#include "ui/document/run_inputs.h"

namespace tare::ui {

/// Whether two recipes do the same, wherever they were read from.
bool same_choices(const Recipe& one, const Recipe& other);

class Optimizer : public QObject {
  Q_OBJECT

 public:
  /// Waits for the scan, whose hashes the passes then reuse.
  Optimizer(Document& document, DuplicateScan& scan, RunInputs& inputs);

  const Recipe& recipe() const { return recipe_; }
  bool runs(const Pass* pass) const;
  void set_passes(const std::vector<const Pass*>& passes);
  /// Ticks passes in the list. Unlike set_passes(), it does not end a fix.
  void set_ticked(const std::vector<const Pass*>& passes);
  /// Shows the preview of a finding's passes. Once that is applied, saved or closed, the passes
  /// that were chosen before are back.
  void preview_fix(const std::vector<const Pass*>& passes);
  void set_runs(const Pass* pass, bool runs);
  /// `key` is as in "opset.version". For a number, an empty value stands for the default.
  void set_option(const std::string& key, const std::string& value);
  void set_recipe(Recipe recipe);
  /// `size` is for Goal::fit.
  void set_goal(commands::Goal goal, SizeLimit size = {});
  /// Has `fit` choose the precisions, in place of any other lossy pass.
  void set_budget(const Budget& budget);
  /// What a quantizing pass calibrates on.
  const InputChoice& inputs() const { return inputs_.choice(); }
  /// Such a recipe is dropped with the model that it was chosen for.
  bool is_lossy() const;
  bool quantizes() const;

  bool keeps(const Selection& subject) const;
  void set_kept(const std::vector<Selection>& subjects, bool kept);
  /// Whether a lossy pass is told to leave the subject of this row of the preview. Nothing for a
  /// row that it leaves regardless.
  std::optional<bool> keeps(const Pass& pass, const Change& change) const;
  void set_kept(const Pass& pass, const std::vector<std::string>& names, bool kept);
  /// The same for a node by its name, with its weights, in every lossy pass of the recipe.
  bool spares(const std::string& name) const;
  void set_spared(const std::string& name, bool spared);
  /// Leaves what lossy passes spare as it is.
  void keep_nothing();

  /// Of the document's model. While running(), it is for an earlier recipe, or null.
  const PreviewPtr& preview() const { return preview_; }
  bool running() const { return job_.running() || scanning(); }
  bool scanning() const { return scan_.running(); }
  const std::optional<JobFailure>& failure() const { return failure_; }
  void restart();
  /// Takes one that was made elsewhere, of this model and this recipe.
  void take_preview(PreviewPtr preview);

  /// Whether the preview is listed and marked in the graph. Its figures show regardless.
  bool shown() const { return shown_; }
  void set_shown(bool shown);

  bool can_apply() const;
  void apply();
  /// Makes a preview of the document's model an undo step.
  void adopt(const Outcome& outcome);

  /// How the document's file was last written. Later saves and the preview's sizes keep to it.
  const WriteOptions& storage() const { return storage_; }
  void set_storage(const WriteOptions& storage);

  /// Where Optimize & Save writes.
  std::filesystem::path target() const;

 signals:
  /// Anything above may have changed.
  void changed();

 private:
  /// Whether a fix was being previewed.
  bool end_fix();
  void follow_model(bool fresh);
  void forget_choices_for_last_model();
  void follow_scan();
  void publish();

  Document& document_;
  DuplicateScan& scan_;
  RunInputs& inputs_;
  Job job_;
  Recipe recipe_;
  WriteOptions storage_;
  /// The target of the last preview. A model names its data files, so its size depends on that.
  std::filesystem::path planned_target_;
  Kept kept_;
  PassKeepLists keep_lists_;
  std::optional<std::vector<const Pass*>> passes_before_fix_;
  PreviewPtr preview_;
  std::optional<JobFailure> failure_;
  bool shown_ = false;
};

}  // namespace tare::ui
