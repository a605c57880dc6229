#include "ui/shell/main_window.h"

#include <QCloseEvent>
#include <QFileInfo>
#include <QMenu>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>

#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/graph_page.h"
#include "ui/panels/collection/collection_page.h"
#include "ui/panels/collection/folder_dialog.h"
#include "ui/panels/inspector/inspector.h"
#include "ui/panels/measure/verify_dialog.h"
#include "ui/shell/collection_commands.h"
#include "ui/shell/notices.h"
#include "ui/shell/status_bar.h"
#include "ui/shell/welcome_view.h"
#include "ui/shell/workspace.h"

namespace tare::ui {
namespace {

std::vector<std::filesystem::path> dropped_files(const QMimeData& data) {
  std::vector<std::filesystem::path> paths;
  for (const QUrl& url : data.urls()) {
    if (url.isLocalFile()) paths.push_back(to_path(url.toLocalFile()));
  }
  return paths;
}

/// The folder of the last model, or the folder that was last listed.
QString last_folder() {
  const QFileInfo last(RecentFiles::paths().value(0));
  return last.isDir() ? last.filePath() : last.path();
}

}  // namespace

MainWindow::MainWindow() {
  const int stored_theme = std::clamp(QSettings().value("theme").toInt(), 0, 2);
  ThemeSwitch::instance().choose(static_cast<ThemeChoice>(stored_theme));
  setWindowIcon(application_icon());
  setAcceptDrops(true);
  setContextMenuPolicy(Qt::NoContextMenu);

  make_file_actions();
  make_history_actions();
  make_optimize_actions();
  make_views();
  make_menus();
  make_toolbar();
  restore_settings();

  // What a notice says of the model is no longer true once that changes.
  connect(&document_, &Document::model_changed, notices_, &QWidget::hide);
  connect(&document_, &Document::file_changed, this, &MainWindow::refresh);
  connect(&document_, &Document::selection_changed, this, &MainWindow::refresh);
  connect(&document_.undo_stack(), &QUndoStack::indexChanged, this, &MainWindow::refresh);
  connect(&document_.jobs(), &Jobs::changed, this, &MainWindow::refresh);
  connect(&optimizer_, &Optimizer::changed, this, &MainWindow::refresh);
  connect(&files_.watch(), &SourceWatch::changed, this, &MainWindow::show_disk_change);
  refresh();
}

MainWindow::~MainWindow() {
  // The views refer to the members, which would otherwise be destroyed before them.
  delete verify_dialog_;
  qDeleteAll(findChildren<FolderDialog*>());
  delete statusBar();
  delete takeCentralWidget();
}

void MainWindow::open_all(const std::vector<std::filesystem::path>& paths) {
  std::error_code ignored;
  if (paths.size() == 1 && !is_directory(paths.front(), ignored)) {
    collection_->stop_opening();
    files_.open(paths.front());
  } else if (!paths.empty()) {
    collection_->open(paths);
  }
}

void MainWindow::ask_and_open() {
  ask_files_to_open(this, model_file_question(tr("Open Models"), to_path(last_folder())),
                    [this](const QStringList& files) {
                      std::vector<std::filesystem::path> paths(files.size());
                      std::ranges::transform(files, paths.begin(), to_path);
                      open_all(paths);
                    });
}

void MainWindow::ask_and_open_folder() {
  ask_folder(this, {tr("Open a Folder"), last_folder()},
             [this](const QString& path) { open(to_path(path)); });
}

void MainWindow::show_disk_change() {
  actions_.refresh();
  const std::optional<DiskChange>& change = files_.watch().change();
  if (!change) {
    disk_notice_->hide();
    return;
  }
  Notice notice = disk_change_notice(*change, document_);
  // Without its source, what was saved from it is all that there is to open.
  const std::filesystem::path model = change->version ? change->model : document_.path();
  if (!files_.watch().file_is_missing()) {
    notice.offer = model == document_.path() ? tr("Reload") : tr("Open %1").arg(file_name(model));
    notice.accept = [this, model] { open(model); };
  }
  disk_notice_->post(notice);
}

void MainWindow::make_views() {
  const auto open_path = [this](const QString& path) { open(to_path(path)); };
  welcome_ = new WelcomeView(open_, open_folder_, recent_);
  connect(welcome_, &WelcomeView::file_chosen, this, open_path);
  collection_ =
      std::make_unique<CollectionCommands>(this, document_, actions_, files_, recent_, *notices_);
  connect(collection_.get(), &CollectionCommands::open_requested, this, open_path);
  connect(collection_.get(), &CollectionCommands::changed, this, &MainWindow::refresh);
  workspace_ = new Workspace(document_, scan_, optimizer_, verifier_, figures_, preview_, apply_);
  connect(&files_, &FileCommands::outcomes_requested, workspace_, &Workspace::show_outcomes);
  edits_.limit_delete_key_to(workspace_->graph().focusProxy());
  workspace_->inspector().set_edit_menu(edits_.selection_menu());
  connect(&workspace_->inspector(), &Inspector::edit_requested, &edits_, &EditCommands::request);
  connect(&workspace_->graph(), &GraphPage::context_menu_requested, this,
          [this](const QPoint& position) { edits_.selection_menu()->popup(position); });
  connect(workspace_, &Workspace::noticed, notices_, &NoticeBar::post);
  views_ = new QStackedWidget;
  views_->addWidget(welcome_);
  views_->addWidget(workspace_);
  views_->addWidget(collection_->page());

  auto* centre = new QWidget;
  QVBoxLayout* column = make_column(centre);
  column->addWidget(notices_);
  disk_notice_ = new NoticeBar;
  disk_notice_->setObjectName("disk_notice");
  column->addWidget(disk_notice_);
  column->addWidget(views_, 1);
  setCentralWidget(centre);
  verify_dialog_ = new VerifyDialog(this, document_, verifier_);
  connect(workspace_, &Workspace::verdict_requested, verify_dialog_, &VerifyDialog::present);
  connect(&files_, &FileCommands::verdict_requested, verify_dialog_, &VerifyDialog::present);
  connect(verify_dialog_, &VerifyDialog::inputs_requested, workspace_, &Workspace::show_inputs);
  connect(verify_dialog_, &VerifyDialog::colouring_requested, workspace_, &Workspace::show_errors);
  setStatusBar(new StatusBar(document_, optimizer_));
}

void MainWindow::restore_settings() {
  const QSettings settings;
  if (!restoreGeometry(settings.value("geometry").toByteArray())) {
    resize(QSize(1440, 900).boundedTo(screen()->availableSize() - QSize(16, 48)));
  }
  workspace_->set_layout_state(settings.value("docks").toByteArray());
}

void MainWindow::store_settings() const {
  QSettings settings;
  settings.setValue("geometry", saveGeometry());
  settings.setValue("docks", workspace_->layout_state());
}

QString MainWindow::title() const {
  if (!document_.model() && !collection_->listing()) return tr("Tare[*]");
  QString name = file_name(document_.model() ? document_.path() : collection_->listing()->folder);
  // Qt reads "[*]" as the place of the modified marker, and a doubled one as itself.
  return tr("%1[*] – Tare").arg(name.replace("[*]", "[*][*]"));
}

void MainWindow::refresh() {
  QWidget* view = welcome_;
  if (collection_->listing()) view = collection_->page();
  if (document_.model()) view = workspace_;
  views_->setCurrentWidget(view);
  welcome_->set_opening(files_.opening() || collection_->opening());
  back_in_toolbar_->setVisible(document_.model() && collection_->listing());
  setWindowTitle(title());
  setWindowModified(document_.modified());

  figures_.set_paused(files_.saving() || verifier_.running());

  actions_.refresh();
  preview_->setChecked(optimizer_.shown());
  optimize_and_save_->setText(optimizer_.is_lossy() ? tr("Opti&mize && Save (Lossy)")
                                                    : tr("Opti&mize && Save"));
  const QUndoStack& history = document_.undo_stack();
  const auto shortened = [this](const QString& label) {
    return menu_text(fontMetrics().elidedText(label, Qt::ElideRight, 240));
  };
  undo_->setText(tr("&Undo %1").arg(shortened(history.undoText())).trimmed());
  redo_->setText(tr("&Redo %1").arg(shortened(history.redoText())).trimmed());
}

bool MainWindow::event(QEvent* event) {
  ThemeSwitch& themes = ThemeSwitch::instance();
  if (event->type() == QEvent::ThemeChange && themes.choice() == ThemeChoice::system) {
    themes.choose(ThemeChoice::system);
  }
  return QMainWindow::event(event);
}

void MainWindow::closeEvent(QCloseEvent* event) {
  if (may_close_ || !(document_.modified() || files_.saving())) {
    store_settings();
    return;
  }
  event->ignore();
  files_.when_safe_to_drop([this] {
    may_close_ = true;
    close();
  });
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
  if (dropped_files(*event->mimeData()).empty()) return;
  // A proposed move would have the file manager delete the model.
  event->setDropAction(Qt::CopyAction);
  event->accept();
}

void MainWindow::dropEvent(QDropEvent* event) {
  event->setDropAction(Qt::CopyAction);
  event->accept();
  open_all(dropped_files(*event->mimeData()));
}

}  // namespace tare::ui
