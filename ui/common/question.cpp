#include "ui/common/question.h"

#include <QFileDialog>
#include <QPushButton>

#include "ui/common/icons.h"

namespace tare::ui {
namespace {

QFileDialog* make_file_dialog(QWidget* parent, const FileQuestion& question,
                              const std::function<void(const QStringList&)>& chosen) {
  auto* dialog = new QFileDialog(parent, question.title, question.start);
  if (!question.filter.isEmpty()) {
    dialog->setNameFilters(question.filter.split(";;") << QFileDialog::tr("All files (*)"));
  }
  dialog->setAttribute(Qt::WA_DeleteOnClose);
  // A model in a download cache is a link, and its data files lie beside the link.
  dialog->setOption(QFileDialog::DontResolveSymlinks);
  QObject::connect(dialog, &QFileDialog::filesSelected, parent, chosen, Qt::QueuedConnection);
  return dialog;
}

QFileDialog* make_file_dialog(QWidget* parent, const FileQuestion& question,
                              const std::function<void(const QString&)>& chosen) {
  return make_file_dialog(parent, question, [chosen](const QStringList& paths) {
    if (!paths.isEmpty()) chosen(paths.front());
  });
}

}  // namespace

void ask(QWidget* parent, const QString& question, const QString& detail,
         const std::vector<Answer>& answers) {
  auto* box = new QMessageBox(parent);
  box->setAttribute(Qt::WA_DeleteOnClose);
  box->setWindowTitle(QMessageBox::tr("Tare"));
  box->setIconPixmap(icon("warning", &Theme::warning).pixmap(32));
  box->setTextFormat(Qt::RichText);
  box->setText(QString("<b>%1</b><p style='white-space:pre-wrap'>%2</p>")
                   .arg(question.toHtmlEscaped(), detail.toHtmlEscaped()));
  for (const Answer& answer : answers) {
    QPushButton* button = box->addButton(answer.label, answer.role);
    if (!box->defaultButton()) box->setDefaultButton(button);
    QObject::connect(button, &QPushButton::clicked, parent, answer.chosen, Qt::QueuedConnection);
  }
  box->addButton(QMessageBox::Cancel);
  box->open();
}

void ask_file_to_open(QWidget* parent, const FileQuestion& question,
                      const std::function<void(const QString&)>& chosen) {
  QFileDialog* dialog = make_file_dialog(parent, question, chosen);
  dialog->setFileMode(QFileDialog::ExistingFile);
  dialog->open();
}

void ask_files_to_open(QWidget* parent, const FileQuestion& question,
                       const std::function<void(const QStringList&)>& chosen) {
  QFileDialog* dialog = make_file_dialog(parent, question, chosen);
  dialog->setFileMode(QFileDialog::ExistingFiles);
  dialog->open();
}

void ask_folder(QWidget* parent, const FileQuestion& question,
                const std::function<void(const QString&)>& chosen) {
  QFileDialog* dialog = make_file_dialog(parent, {question.title, question.start}, chosen);
  dialog->setFileMode(QFileDialog::Directory);
  dialog->setOption(QFileDialog::ShowDirsOnly);
  dialog->open();
}

void ask_file_to_save(QWidget* parent, const FileQuestion& question,
                      const std::function<void(const QString&)>& chosen) {
  QFileDialog* dialog = make_file_dialog(parent, question, chosen);
  dialog->setAcceptMode(QFileDialog::AcceptSave);
  dialog->setDefaultSuffix(question.suffix);
  dialog->open();
}

}  // namespace tare::ui
