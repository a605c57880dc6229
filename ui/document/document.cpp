#include "ui/document/document.h"

#include "core/shapes/types.h"

namespace tare::ui {

/// Undo and redo are the same swap.
class Document::Step : public QUndoCommand {
 public:
  Step(Document& document, Snapshot model, const QString& label)
      : QUndoCommand(label), document_(document), other_(std::move(model)) {}

  void redo() override { document_.show(std::exchange(other_, document_.model_), false); }
  void undo() override { redo(); }

 private:
  Document& document_;
  Snapshot other_;
};

Document::Document(QObject* parent) : QObject(parent) {}

Document::~Document() {
  // The stack announces that it is cleared while it is destroyed.
  history_.disconnect();
}

void Document::open(Snapshot model) {
  path_ = model ? model->origin().path : std::filesystem::path();
  saved_ = model;
  history_.clear();
  show(std::move(model), true);
}

void Document::apply(Snapshot model, const QString& label) {
  if (model != model_) history_.push(new Step(*this, std::move(model), label));
}

void Document::mark_saved(Snapshot model, std::filesystem::path path) {
  saved_ = std::move(model);
  path_ = std::move(path);
  if (modified()) {
    history_.resetClean();
  } else {
    history_.setClean();
  }
  emit file_changed();
}

void Document::select(Selection selection) {
  if (!model_ || !exists(*model_, selection)) selection = {};
  if (std::exchange(selection_, selection) != selection) emit selection_changed();
}

void Document::reveal(Selection selection) {
  select(selection);
  if (selection_ != Selection()) emit reveal_requested();
}

void Document::set_marks(std::shared_ptr<const Marks> marks) {
  marks_ = marks ? std::move(marks) : std::make_shared<Marks>();
  emit marks_changed();
}

void Document::show(Snapshot model, bool fresh) {
  // All state changes before the first signal, so that no view sees ids of another snapshot.
  model_ = std::move(model);
  const Selection selected = selection_;
  if (fresh || !exists(*model_, selection_)) selection_ = {};
  const bool deselected = selection_ != selected;
  marks_ = std::make_shared<Marks>();
  types_ = nullptr;

  emit model_changed(fresh);
  emit marks_changed();
  if (deselected) emit selection_changed();
  emit file_changed();
  infer();
}

void Document::infer() {
  inference_.drop();
  if (!model_) return;
  // If inference fails, the views go on showing the types that the file declares.
  inference_.start(
      [model = model_](Progress& progress) {
        return std::make_shared<const Types>(infer_types(*model, progress));
      },
      [this](std::shared_ptr<const Types> types) {
        types_ = std::move(types);
        emit types_changed();
      });
}

}  // namespace tare::ui
