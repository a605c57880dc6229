// The window: it owns the document and the commands, and shows the welcome view or the workspace.
#pragma once

#include <QMainWindow>

#include "ui/common/actions.h"
#include "ui/document/goal_figures.h"
#include "ui/shell/edit_commands.h"
#include "ui/shell/file_commands.h"
#include "ui/shell/recent_files.h"

class QStackedWidget;

namespace tare::ui {

class CollectionCommands;
class VerifyDialog;
class WelcomeView;
class Workspace;

class MainWindow : public QMainWindow {
  Q_OBJECT

 public:
  MainWindow();
  ~MainWindow() override;

  /// Returns at once; the model arrives in the document. A folder's models are listed.
  void open(const std::filesystem::path& path) { open_all({path}); }
  /// Several models are listed too.
  void open_all(const std::vector<std::filesystem::path>& paths);
  Document& document() { return document_; }
  Optimizer& optimizer() { return optimizer_; }

 protected:
  bool event(QEvent* event) override;
  void closeEvent(QCloseEvent* event) override;
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;

 private:
  // In main_window_menus.cpp.
  void make_file_actions();
  void make_history_actions();
  void finish_typing();
  void make_optimize_actions();
  void make_menus();
  void fill_file_menu(QMenu* menu);
  void fill_recent_menu(QMenu* menu);
  void fill_edit_menu(QMenu* menu);
  void fill_view_menu(QMenu* menu);
  void fill_panels_menu(QMenu* menu);
  void fill_theme_menu(QMenu* menu);
  void fill_optimize_menu(QMenu* menu);
  void fill_help_menu(QMenu* menu);
  void make_toolbar();

  void ask_and_open();
  void ask_and_open_folder();
  QString title() const;
  /// While a list of models shows, Optimize & Save is for all of them.
  bool can_optimize_all() const;
  void show_disk_change();
  void make_views();
  void restore_settings();
  void store_settings() const;
  void refresh();

  Document document_;
  DuplicateScan scan_{document_};
  RunInputs inputs_{document_};
  Optimizer optimizer_{document_, scan_, inputs_};
  VerifySession verifier_{document_, optimizer_, inputs_};
  GoalFigures figures_{document_, optimizer_, inputs_};
  RecentFiles recent_;
  NoticeBar* notices_ = new NoticeBar;
  FileCommands files_{this, document_, optimizer_, verifier_, recent_, *notices_};
  ActionSet actions_{this};
  EditCommands edits_{this, document_, actions_, files_, *notices_};

  QAction* open_ = nullptr;
  QAction* open_folder_ = nullptr;
  QAction* save_ = nullptr;
  QAction* save_as_ = nullptr;
  QAction* undo_ = nullptr;
  QAction* redo_ = nullptr;
  QAction* preview_ = nullptr;
  QAction* apply_ = nullptr;
  QAction* verify_ = nullptr;
  QAction* optimize_and_save_ = nullptr;

  std::unique_ptr<CollectionCommands> collection_;
  QAction* back_in_toolbar_ = nullptr;
  /// Unlike other notices, this one stays through edits.
  NoticeBar* disk_notice_ = nullptr;
  QStackedWidget* views_ = nullptr;
  WelcomeView* welcome_ = nullptr;
  Workspace* workspace_ = nullptr;
  VerifyDialog* verify_dialog_ = nullptr;
  bool may_close_ = false;
};

}  // namespace tare::ui
