// The user's recipe and its preview, which is computed again whenever the recipe or the model
// changes. The document changes only on apply().
#pragma once

#include <QObject>
#include <optional>
#include <vector>

#include "ui/document/document.h"
#include "ui/document/duplicate_scan.h"
#include "ui/document/preview.h"

namespace tare::ui {

class Optimizer : public QObject {
  Q_OBJECT

 public:
  /// Waits for the scan, whose hashes the passes then reuse.
  Optimizer(Document& document, DuplicateScan& scan);

  const Recipe& recipe() const { return recipe_; }
  bool runs(const Pass* pass) const;
  void set_passes(const std::vector<const Pass*>& passes);
  void set_runs(const Pass* pass, bool runs);
  /// `key` is as in "opset.version". An empty value stands for the default.
  void set_option(const std::string& key, const std::string& value);

  bool keeps(const Selection& subject) const;
  void set_kept(const std::vector<Selection>& subjects, bool kept);
  void keep_nothing();

  /// Of the document's model. While running(), it is for an earlier recipe, or null.
  const PreviewPtr& preview() const { return preview_; }
  bool running() const { return job_.running() || scan_.running(); }
  const std::optional<JobFailure>& failure() const { return failure_; }
  void restart();

  /// Whether the preview is listed and marked in the graph. Its figures show regardless.
  bool shown() const { return shown_; }
  void set_shown(bool shown);

  bool can_apply() const;
  void apply();
  /// Makes a preview of the document's model an undo step.
  void adopt(const Preview& preview);

  /// Where Optimize & Save writes.
  std::filesystem::path target() const;

 signals:
  /// Anything above may have changed.
  void changed();

 private:
  void follow_model(bool fresh);
  void follow_scan();
  void publish();

  Document& document_;
  DuplicateScan& scan_;
  Job job_;
  Recipe recipe_;
  PreviewPtr preview_;
  std::optional<JobFailure> failure_;
  bool shown_ = false;
};

}  // namespace tare::ui
