// The frame of every dialog that edits the model. Accepting runs the edit in the background; if it
// is refused, the dialog stays open with the reason.
#pragma once

#include <QDialog>
#include <functional>

#include "core/ir/editor.h"
#include "ui/document/document.h"

class QFormLayout;
class QLabel;
class QLineEdit;

namespace tare::ui {

struct HandEdit {
  /// For the history.
  QString label;
  /// Runs on another thread, so it holds copies of what the user typed.
  std::function<Edit(const Snapshot&, Progress&)> run;
};

class EditDialog : public QDialog {
  Q_OBJECT

 public:
  void accept() override;
  void done(int result) override;

 protected:
  /// It deletes itself when closed, and closes if the model changes under it.
  EditDialog(QWidget* parent, Document& document, const QString& title, const QString& verb);

  /// The edit that the fields describe.
  virtual HandEdit edit() const = 0;
  /// Makes the result one undo step, unless overridden.
  virtual void adopt(const Snapshot& edited, const QString& label);

  const Model& model() const { return *model_; }
  QFormLayout& form() const { return *form_; }
  QLineEdit* add_field(const QString& label, const std::string& text, const QString& name);
  QLabel* add_note(const QString& text, const char* role = "muted");
  void refuse(const QString& reason);
  /// After a wrapped text has become longer.
  void grow_to_fit();

  /// What the user typed, or else exactly the original, which may not be valid UTF-8.
  static std::string typed(const QString& text, const std::string& original);

 private:
  Document& document_;
  Snapshot model_;
  Job job_;
  QFormLayout* form_;
  QLabel* refusal_;
  QPushButton* confirm_;
};

}  // namespace tare::ui
