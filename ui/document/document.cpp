#include "ui/document/document.h"

#include "core/shapes/types.h"

namespace tare::ui {

/// Undo and redo are the same swap.
class Document::Step : public QUndoCommand {
 public:
  Step(Document& document, History history, const QString& label)
      : QUndoCommand(label), document_(document), other_(std::move(history)) {}

  void redo() override { document_.show(std::exchange(other_, document_.history_), false); }
  void undo() override { redo(); }

 private:
  Document& document_;
  History other_;
};

Document::Document(QObject* parent) : QObject(parent) {}

Document::~Document() {
  // The stack announces that it is cleared while it is destroyed.
  undo_stack_.disconnect();
}

void Document::open(Snapshot model) {
  path_ = model ? model->origin().path : std::filesystem::path();
  saved_ = model;
  undo_stack_.clear();
  on_disk_.clear();
  if (model) on_disk_.emplace_back(model);
  show(History(std::move(model)), true);
}

void Document::apply(Snapshot edited, const QString& label) {
  if (edited == model()) return;
  undo_stack_.push(new Step(*this, history_.after_edit(std::move(edited)), label));
}

void Document::apply(const Outcome& outcome, const QString& label) {
  if (outcome.model != model()) undo_stack_.push(new Step(*this, history_.after(outcome), label));
}

void Document::mark_saved(Snapshot model, std::filesystem::path path) {
  saved_ = std::move(model);
  path_ = std::move(path);
  if (modified()) {
    undo_stack_.resetClean();
  } else {
    undo_stack_.setClean();
  }
  emit file_changed();
}

void Document::select(Selection selection) {
  if (!model() || !exists(*model(), selection)) selection = {};
  if (std::exchange(selection_, selection) != selection) emit selection_changed();
}

void Document::reveal(Selection selection) {
  select(selection);
  if (selection_ != Selection()) emit reveal_requested();
}

const std::shared_ptr<const Marks>& Document::marks() const {
  return finding_marks_ && marks_->nodes.empty() && marks_->values.empty() ? finding_marks_
                                                                           : marks_;
}

void Document::set_finding_marks(std::shared_ptr<const Marks> marks) {
  if (std::exchange(finding_marks_, std::move(marks)) || finding_marks_) emit marks_changed();
}

void Document::set_marks(std::shared_ptr<const Marks> marks) {
  marks_ = marks ? std::move(marks) : std::make_shared<Marks>();
  emit marks_changed();
}

void Document::set_times(NodeFigures times) {
  if (std::exchange(times_, std::move(times)) || times_) emit figures_changed();
}

void Document::set_errors(NodeFigures errors) {
  if (std::exchange(errors_, std::move(errors)) || errors_) emit figures_changed();
}

void Document::set_bits(NodeBits bits) {
  if (std::exchange(bits_, std::move(bits)).bits != bits_.bits) emit figures_changed();
}

void Document::show(History history, bool fresh) {
  // All state changes before the first signal, so that no view sees ids of another snapshot.
  history_ = std::move(history);
  const Selection selected = selection_;
  selection_ = fresh ? Selection() : successor_of(*model(), selection_);
  const bool has_moved = selection_ != selected;
  marks_ = std::make_shared<Marks>();
  finding_marks_ = nullptr;
  times_ = errors_ = nullptr;
  bits_ = {};
  types_ = nullptr;

  emit model_changed(fresh);
  emit marks_changed();
  emit figures_changed();
  if (has_moved) emit selection_changed();
  emit file_changed();
  infer();
}

void Document::infer() {
  inference_.drop();
  if (!model()) return;
  // If inference fails, the views go on showing the types that the file declares.
  inference_.start(
      [model = model()](Progress& progress) {
        return std::make_shared<const Types>(infer_types(*model, progress));
      },
      [this](std::shared_ptr<const Types> types) {
        types_ = std::move(types);
        emit types_changed();
      });
}

}  // namespace tare::ui
