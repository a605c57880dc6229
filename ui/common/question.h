// Questions that block the window but not the event loop, so no caller is ever re-entered.
#pragma once

#include <QMessageBox>
#include <functional>
#include <vector>

namespace tare::ui {

struct Answer {
  QString label;
  QMessageBox::ButtonRole role = QMessageBox::AcceptRole;
  std::function<void()> chosen;
};

/// Adds Cancel. The first answer is the default. Both texts are plain.
void ask(QWidget* parent, const QString& question, const QString& detail,
         const std::vector<Answer>& answers);

struct FileQuestion {
  QString title;
  /// A folder, or a suggested file.
  QString start;
  /// As in "ONNX models (*.onnx)".
  QString filter;
  /// Added to a name to save under that has none.
  QString suffix;
};

void ask_file_to_open(QWidget* parent, const FileQuestion& question,
                      const std::function<void(const QString&)>& chosen);
void ask_files_to_open(QWidget* parent, const FileQuestion& question,
                       const std::function<void(const QStringList&)>& chosen);
/// The question's filter and suffix are not used.
void ask_folder(QWidget* parent, const FileQuestion& question,
                const std::function<void(const QString&)>& chosen);
void ask_file_to_save(QWidget* parent, const FileQuestion& question,
                      const std::function<void(const QString&)>& chosen);

}  // namespace tare::ui
