// Optimizes several models in one go, or writes their variants. Its table lists the files before
// anything is written, and fills in as each is done.
#pragma once

#include <QDialog>
#include <QTimer>

#include "core/commands/folder.h"
#include "ui/jobs/jobs.h"

class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace tare::ui {

class FolderRowsModel;
class RowView;

/// Deletes itself once it is closed.
class FolderDialog : public QDialog {
  Q_OBJECT

 public:
  FolderDialog(QWidget* parent, Jobs& jobs, std::vector<std::filesystem::path> models);

  /// During a run this only stops it, so that the user sees what was written.
  void reject() override;

 private:
  class Run;

  QLayout* make_choices();
  commands::FolderRequest request() const;
  void show_plan();
  void start();
  void show_progress();
  void finish(const QString& summary, const char* role);
  void show_remarks();

  std::vector<std::filesystem::path> models_;
  Job job_;
  /// Null unless the job runs.
  std::shared_ptr<Run> run_;
  QTimer ticks_;
  QWidget* choices_;
  QComboBox* goals_;
  QLineEdit* folder_;
  QCheckBox* overwrite_;
  FolderRowsModel* rows_;
  RowView* table_;
  QLabel* remarks_;
  QLabel* summary_;
  QPushButton* start_ = nullptr;
};

}  // namespace tare::ui
