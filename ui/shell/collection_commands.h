// Listing several models, and optimizing, merging or sharing them. The list shows while no model is
// open, and stays behind a model that was opened from it.
#pragma once

#include "ui/common/actions.h"
#include "ui/document/combiner.h"
#include "ui/shell/file_commands.h"

namespace tare::ui {

class CollectionPage;

class CollectionCommands : public QObject {
  Q_OBJECT

 public:
  CollectionCommands(QWidget* window, Document& document, ActionSet& actions, FileCommands& files,
                     RecentFiles& recent, NoticeBar& notices);

  /// For the window to own and show.
  CollectionPage* page() const { return page_; }
  const ListingPtr& listing() const { return collection_.listing(); }
  bool opening() const { return list_job_.running(); }

  QAction* back_action() const { return back_; }
  QAction* optimize_all_action() const { return optimize_all_; }
  bool can_optimize_all() const;
  /// For the Optimize menu.
  const QList<QAction*>& combine_actions() const { return combine_actions_; }

  /// Takes the place of the open model, once the models have been read.
  void open(const std::vector<std::filesystem::path>& paths);
  void stop_opening() { list_job_.drop(); }
  /// Reads again what has changed on disk. Unless `always`, an unchanged list is left as it is.
  void reload(bool always = true);
  void close();

 signals:
  void changed();
  void open_requested(const QString& path);

 private:
  bool is_shown() const { return listing() && !document_.model(); }
  void add_actions(ActionSet& actions);
  void adopt(const ListingPtr& found);
  void follow_document();
  void optimize_all();
  void ask_for_target();
  void confirm_and_save();
  void save(const CombinationPtr& combination,
            commands::Overwrite overwrite = commands::Overwrite::no);

  QWidget* window_;
  Document& document_;
  FileCommands& files_;
  RecentFiles& recent_;
  NoticeBar& notices_;
  Collection collection_;
  Combiner combiner_;
  Job list_job_;
  Job reload_job_;
  QAction* back_ = nullptr;
  QAction* optimize_all_ = nullptr;
  QList<QAction*> combine_actions_;
  CollectionPage* page_ = nullptr;
};

}  // namespace tare::ui
