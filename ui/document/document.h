// The open model, its undo stack and the one selection. A window has one Document for its whole
// life, and every view follows its signals.
#pragma once

#include <QObject>
#include <QUndoStack>
#include <filesystem>
#include <memory>

#include "core/pipeline/saved_models.h"
#include "ui/document/node_figures.h"
#include "ui/document/selection.h"
#include "ui/jobs/jobs.h"

namespace tare {
class Types;
}

namespace tare::ui {

class Document : public QObject {
  Q_OBJECT

 public:
  explicit Document(QObject* parent = nullptr);
  ~Document() override;

  Jobs& jobs() { return jobs_; }

  /// Null while nothing is open.
  const Snapshot& model() const { return history_.model(); }
  /// The way from the file as it was opened to model().
  const History& history() const { return history_; }
  /// Replaces the document, and forgets its history. Null closes it.
  void open(Snapshot model);
  /// Adopts an edit by hand of model(), as one undo step.
  void apply(Snapshot edited, const QString& label);
  /// The same for what passes made of model().
  void apply(const Outcome& outcome, const QString& label);
  QUndoStack& undo_stack() { return undo_stack_; }

  /// Where Save writes.
  const std::filesystem::path& path() const { return path_; }
  /// Whether model() differs from what path() holds.
  bool modified() const { return model() != saved_; }
  void mark_saved(Snapshot model, std::filesystem::path path);
  /// The file that was opened and those that were saved since, for SaveRules.
  const std::vector<SavedModel>& on_disk() const { return on_disk_; }
  void add_on_disk(SavedModel saved) { record_save(on_disk_, std::move(saved)); }

  /// Always something that model() has.
  const Selection& selection() const { return selection_; }
  void select(Selection selection);
  /// Selects, and asks the graph to open the layers around it and bring it into view.
  void reveal(Selection selection);

  /// Never null. Those of the preview, or else those of the target's findings, or else empty.
  const std::shared_ptr<const Marks>& marks() const;
  void set_marks(std::shared_ptr<const Marks> marks);
  void set_finding_marks(std::shared_ptr<const Marks> marks);

  /// Each node's time in seconds, and its own error. Null from each change until they are measured.
  const NodeFigures& times() const { return times_; }
  const NodeFigures& errors() const { return errors_; }
  void set_times(NodeFigures times);
  void set_errors(NodeFigures errors);
  /// Of the preview. Null unless it comes from a search.
  const NodeBits& bits() const { return bits_; }
  void set_bits(NodeBits bits);

  /// The inferred types of model(). Null from each change until types_changed().
  const std::shared_ptr<const Types>& types() const { return types_; }

 signals:
  /// model() is another snapshot. If `fresh`, it is another file or null, and old ids mean nothing.
  void model_changed(bool fresh);
  /// path() or modified() may have changed.
  void file_changed();
  void selection_changed();
  void reveal_requested();
  void marks_changed();
  void figures_changed();
  void types_changed();

 private:
  class Step;

  void show(History history, bool fresh);
  void infer();

  Jobs jobs_;
  Job inference_{jobs_};
  QUndoStack undo_stack_;
  History history_;
  std::vector<SavedModel> on_disk_;
  Snapshot saved_;
  std::filesystem::path path_;
  Selection selection_;
  std::shared_ptr<const Marks> marks_ = std::make_shared<Marks>();
  std::shared_ptr<const Marks> finding_marks_;
  NodeFigures times_;
  NodeFigures errors_;
  NodeBits bits_;
  std::shared_ptr<const Types> types_;
};

}  // namespace tare::ui
