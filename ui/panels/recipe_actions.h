// Save Recipe, Load Recipe and Copy Command: the Optimizer's choices, to be used again elsewhere.
#pragma once

#include <QObject>

#include "ui/common/actions.h"
#include "ui/common/notice_bar.h"
#include "ui/document/optimizer.h"

namespace tare::ui {

class RecipeActions : public QObject {
  Q_OBJECT

 public:
  RecipeActions(QWidget* parent, Document& document, Optimizer& optimizer);

  const QList<QAction*>& actions() const { return listed_; }

 signals:
  void noticed(const tare::ui::Notice& notice);

 private:
  void save(const std::filesystem::path& path);
  void load(const std::filesystem::path& path);
  void adopt(const std::filesystem::path& path, Recipe recipe,
             const std::vector<std::string>& unmatched);
  void copy_command();
  JobFailed report(const QString& title);

  Document& document_;
  Optimizer& optimizer_;
  ActionSet actions_;
  QList<QAction*> listed_;
  Job save_job_;
  Job load_job_;
};

}  // namespace tare::ui
