#include "ui/panels/edits/edit_dialog.h"

#include <QDialogButtonBox>
#include <QFormLayout>

#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {

EditDialog::EditDialog(QWidget* parent, Document& document, const QString& title,
                       const QString& verb)
    : QDialog(parent),
      document_(document),
      model_(document.model()),
      job_(document.jobs(), tr("Checking the edit")),
      form_(new QFormLayout),
      refusal_(make_paragraph({}, "danger")) {
  setAttribute(Qt::WA_DeleteOnClose);
  setWindowTitle(title);
  refusal_->setObjectName("refusal");
  refusal_->hide();
  form_->setHorizontalSpacing(12);
  form_->setVerticalSpacing(8);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
  confirm_ = buttons->addButton(verb, QDialogButtonBox::AcceptRole);
  confirm_->setDefault(true);

  QVBoxLayout* column = make_column(this, {16, 16, 16, 14}, 12);
  column->addStrut(62 * fontMetrics().horizontalAdvance('0'));
  column->addLayout(form_, 1);
  column->addWidget(refusal_);
  column->addWidget(buttons);
  connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(&document, &Document::model_changed, this, [this] {
    if (isVisible()) reject();
  });
}

void EditDialog::accept() {
  const HandEdit wanted = edit();
  confirm_->setEnabled(false);
  job_.start([run = wanted.run, base = model_](Progress& progress) { return run(base, progress); },
             [this, label = wanted.label](const Edit& result) {
               QDialog::accept();
               adopt(result.model, label);
             },
             [this](const JobFailure& failure) { refuse(failure.message); });
}

void EditDialog::done(int result) {
  job_.drop();
  QDialog::done(result);
}

void EditDialog::adopt(const Snapshot& edited, const QString& label) {
  document_.apply(edited, label);
}

QLineEdit* EditDialog::add_field(const QString& label, const std::string& text,
                                 const QString& name) {
  auto* field = new QLineEdit;
  field->setObjectName(name);
  field->setMaxLength(INT_MAX);
  field->setText(QString::fromStdString(text));
  form_->addRow(label, field);
  if (!focusWidget()) field->setFocus();
  return field;
}

QLabel* EditDialog::add_note(const QString& text, const char* role) {
  QLabel* note = make_paragraph(text, role);
  form_->addRow(note);
  return note;
}

void EditDialog::refuse(const QString& reason) {
  confirm_->setEnabled(true);
  refusal_->setText(sentence(display_lines(reason.toStdString())));
  refusal_->show();
  grow_to_fit();
}

void EditDialog::grow_to_fit() {
  layout()->activate();
  resize(width(), std::max(height(), layout()->totalHeightForWidth(width())));
}

std::string EditDialog::typed(const QString& text, const std::string& original) {
  return text == QString::fromStdString(original) ? original : text.toStdString();
}

}  // namespace tare::ui
