// What the window shows while no model is open.
#pragma once

#include <QWidget>

#include "ui/shell/recent_files.h"

class QLabel;
class QListWidget;

namespace tare::ui {

class WelcomeView : public QWidget {
  Q_OBJECT

 public:
  WelcomeView(QAction* open, QAction* open_folder, RecentFiles& recent);

  void set_opening(bool opening);

 signals:
  void file_chosen(const QString& path);

 private:
  QWidget* make_drop_zone(QAction* open, QAction* open_folder);
  void list_recent_files();

  QLabel* invitation_;
  QLabel* recent_heading_;
  QListWidget* recent_;
};

}  // namespace tare::ui
