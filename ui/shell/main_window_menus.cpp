// The main window's actions, menus and toolbar.

#include <QActionGroup>
#include <QLineEdit>
#include <QMenuBar>
#include <QSettings>
#include <QToolBar>
#include <QToolButton>

#include "ui/common/icons.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/graph_page.h"
#include "ui/panels/measure/verify_dialog.h"
#include "ui/shell/collection_commands.h"
#include "ui/shell/help.h"
#include "ui/shell/main_window.h"
#include "ui/shell/workspace.h"

namespace tare::ui {

void MainWindow::make_file_actions() {
  open_ = actions_.add({.name = "open",
                        .text = tr("&Open…"),
                        .icon = "open",
                        .keys = {QKeySequence::Open},
                        .hint = tr("Open a model, or list several"),
                        .run = [this] { ask_and_open(); }});
  open_folder_ =
      actions_.add({.name = "open_folder",
                    .text = tr("Open &Folder…"),
                    .keys = {tr("Ctrl+Shift+L")},
                    .hint = tr("List a folder's models and the weights that they repeat"),
                    .run = [this] { ask_and_open_folder(); }});
  save_ = actions_.add({.name = "save",
                        .text = tr("&Save"),
                        .icon = "save",
                        .keys = {QKeySequence::Save},
                        .hint = tr("Save the model over its file"),
                        .enabled = [this] { return files_.can_save() && files_.needs_save(); },
                        .run = [this] { files_.save(); }});
  save_as_ = actions_.add({.name = "save_as",
                           .text = tr("Save &As…"),
                           .keys = {tr("Ctrl+Shift+S")},
                           .hint = tr("Save the model under another name"),
                           .enabled = [this] { return files_.can_save(); },
                           .run = [this] { files_.ask_and_save(); }});
}

void MainWindow::make_history_actions() {
  undo_ = actions_.add({.name = "undo",
                        .icon = "undo",
                        .keys = {QKeySequence::Undo},
                        .hint = tr("Undo the last change"),
                        .enabled = [this] { return document_.undo_stack().canUndo(); },
                        .run = [this] { document_.undo_stack().undo(); }});
  undo_->setIconText(tr("Undo"));
  redo_ = actions_.add({.name = "redo",
                        .icon = "redo",
                        .keys = {tr("Ctrl+Shift+Z"), tr("Ctrl+Y")},
                        .hint = tr("Make the undone change again"),
                        .enabled = [this] { return document_.undo_stack().canRedo(); },
                        .run = [this] { document_.undo_stack().redo(); }});
  redo_->setIconText(tr("Redo"));
}

/// Neither a key nor the toolbar takes the focus from a field, so what was typed would not count.
void MainWindow::finish_typing() {
  auto* field = qobject_cast<QLineEdit*>(focusWidget());
  if (field != nullptr && field->isModified()) emit field->editingFinished();
}

void MainWindow::make_optimize_actions() {
  preview_ = actions_.add(
      {.name = "preview",
       .text = tr("&Preview"),
       .icon = "preview",
       .keys = {tr("Ctrl+Shift+P")},
       .hint = tr("List what the passes would change, and mark it in the graph"),
       .enabled = [this] { return document_.model() && !document_.model()->origin().data_missing; },
       .run =
           [this] {
             finish_typing();
             optimizer_.set_shown(!optimizer_.shown());
           }});
  preview_->setCheckable(true);
  apply_ = actions_.add({.name = "apply",
                         .text = tr("&Apply"),
                         .icon = "check",
                         .keys = {tr("Ctrl+Shift+A")},
                         .hint = tr("Make these changes to the open model, without saving it"),
                         .enabled = [this] { return optimizer_.can_apply(); },
                         .run =
                             [this] {
                               finish_typing();
                               optimizer_.apply();
                             }});
  verify_ = actions_.add(
      {.name = "verify",
       .text = tr("&Verify…"),
       .icon = "success",
       .keys = {tr("Ctrl+R")},
       .hint = tr("Run the original and the result, and compare their outputs"),
       .enabled = [this] { return document_.model() && !document_.model()->origin().data_missing; },
       .run = [this] { verify_dialog_->present(); }});
  verify_->setIconText(tr("Verify"));
  optimize_and_save_ = actions_.add(
      {.name = "optimize_and_save",
       .text = tr("Opti&mize && Save"),
       .icon = "optimize",
       .keys = {tr("Ctrl+Shift+O")},
       .hint = tr("Save the chosen outcome as NAME.optimized.onnx, beside the model"),
       .enabled = [this] { return files_.can_save() || files_.opening() || can_optimize_all(); },
       .run =
           [this] {
             if (can_optimize_all()) return collection_->optimize_all_action()->trigger();
             finish_typing();
             files_.optimize_and_save();
           }});
}

bool MainWindow::can_optimize_all() const {
  return collection_ && collection_->can_optimize_all() && !files_.opening();
}

void MainWindow::make_menus() {
  fill_file_menu(menuBar()->addMenu(tr("&File")));
  fill_edit_menu(menuBar()->addMenu(tr("&Edit")));
  fill_view_menu(menuBar()->addMenu(tr("&View")));
  fill_optimize_menu(menuBar()->addMenu(tr("&Optimize")));
  fill_help_menu(menuBar()->addMenu(tr("&Help")));
  for (QMenu* menu : findChildren<QMenu*>()) menu->setToolTipsVisible(true);
}

void MainWindow::fill_file_menu(QMenu* menu) {
  const auto shows_anything = [this] { return document_.model() || collection_->listing(); };
  menu->addActions({open_, open_folder_});
  QMenu* recent = menu->addMenu(tr("Open &Recent"));
  connect(recent, &QMenu::aboutToShow, this, [this, recent] { fill_recent_menu(recent); });
  menu->addAction(actions_.add({.name = "reload",
                                .text = tr("Re&load"),
                                .icon = "reload",
                                .keys = {Qt::Key_F5},
                                .hint = tr("Read the model, or the list of models, again"),
                                .enabled = shows_anything,
                                .run = [this] {
                                  if (document_.model()) return open(document_.path());
                                  collection_->reload();
                                }}));
  menu->addAction(actions_.add({.name = "compare_with",
                                .text = tr("Compare &With…"),
                                .icon = "swap",
                                .hint = tr("Show how another model differs from this one"),
                                .enabled = [this] { return document_.model() != nullptr; },
                                .run = [this] { workspace_->compare_with_file(); }}));
  menu->addSeparator();
  menu->addActions({save_, save_as_, optimize_and_save_});
  menu->addSeparator();
  menu->addActions(workspace_->export_actions());
  menu->addSeparator();
  menu->addAction(collection_->back_action());
  menu->addAction(actions_.add({.name = "close",
                                .text = tr("&Close"),
                                .icon = "close",
                                .keys = {tr("Ctrl+W")},
                                .hint = tr("Close the model, or the list of models"),
                                .enabled = shows_anything,
                                .run = [this] {
                                  if (document_.model()) return files_.close();
                                  collection_->close();
                                }}));
  menu->addAction(actions_.add({.name = "quit",
                                .text = tr("&Quit"),
                                .keys = {tr("Ctrl+Q")},
                                .hint = tr("Leave Tare"),
                                .run = [this] { close(); }}));
}

void MainWindow::fill_recent_menu(QMenu* menu) {
  menu->clear();
  const QStringList paths = RecentFiles::paths();
  for (const QString& path : paths) {
    const QString label = fontMetrics().elidedText(display(path.toStdString()), Qt::ElideLeft, 480);
    QAction* action =
        menu->addAction(menu_text(label), this, [this, path] { open(to_path(path)); });
    action->setToolTip(plain_tooltip(path));
  }
  menu->addSeparator();
  QAction* clear = menu->addAction(tr("&Clear the List"), &recent_, &RecentFiles::clear);
  clear->setToolTip(tr("Forget which files were opened"));
  clear->setDisabled(paths.empty());
}

void MainWindow::fill_edit_menu(QMenu* menu) {
  menu->addActions({undo_, redo_});
  menu->addSeparator();
  menu->addAction(workspace_->graph().find_action());
  menu->addSeparator();
  edits_.add_to(menu);
}

void MainWindow::fill_view_menu(QMenu* menu) {
  menu->addActions(workspace_->page_actions());
  menu->addAction(actions_.add({.name = "model_properties",
                                .text = tr("&Model Properties"),
                                .icon = "info",
                                .keys = {tr("Ctrl+Return"), tr("Ctrl+Enter")},
                                .hint = tr("Show the model itself in the inspector"),
                                .enabled = [this] { return document_.model() != nullptr; },
                                .run =
                                    [this] {
                                      document_.select({});
                                      workspace_->show_inspector();
                                    }}));
  menu->addSeparator();
  menu->addMenu(tr("&In the Graph"))->addActions(workspace_->graph().view_actions());
  fill_panels_menu(menu->addMenu(tr("&Panels")));
  fill_theme_menu(menu->addMenu(tr("&Theme")));
  menu->addSeparator();
  menu->addAction(actions_.add({.name = "reset_layout",
                                .text = tr("&Reset Layout"),
                                .hint = tr("Show every panel in its first place and size"),
                                .run = [this] { workspace_->reset_layout(); }}));
}

void MainWindow::fill_panels_menu(QMenu* menu) {
  const auto is_open = [this] { return document_.model() != nullptr; };
  menu->addActions(workspace_->dock_actions());
  menu->addSeparator();
  menu->addAction(actions_.add({.name = "next_panel",
                                .text = tr("&Next Panel"),
                                .keys = {Qt::Key_F6},
                                .hint = tr("Move the keyboard to the next panel"),
                                .enabled = is_open,
                                .run = [this] { workspace_->focus_next_panel(true); }}));
  menu->addAction(actions_.add({.name = "previous_panel",
                                .text = tr("&Previous Panel"),
                                .keys = {tr("Shift+F6")},
                                .hint = tr("Move the keyboard to the panel before"),
                                .enabled = is_open,
                                .run = [this] { workspace_->focus_next_panel(false); }}));
}

void MainWindow::fill_theme_menu(QMenu* menu) {
  auto* group = new QActionGroup(menu);
  const auto add = [&](ThemeChoice choice, const char* name, const QString& text,
                       const QString& hint) {
    QAction* action = menu->addAction(text, this, [choice] {
      QSettings().setValue("theme", static_cast<int>(choice));
      ThemeSwitch::instance().choose(choice);
    });
    action->setObjectName(name);
    action->setToolTip(hint);
    action->setCheckable(true);
    action->setChecked(ThemeSwitch::instance().choice() == choice);
    group->addAction(action);
  };
  add(ThemeChoice::system, "system_theme", tr("Follow the &System"),
      tr("Be light or dark as the desktop is"));
  add(ThemeChoice::light, "light_theme", tr("&Light"), tr("Always be light"));
  add(ThemeChoice::dark, "dark_theme", tr("&Dark"), tr("Always be dark"));
}

void MainWindow::fill_optimize_menu(QMenu* menu) {
  menu->addAction(actions_.add({.name = "outcomes",
                                .text = tr("Choose an &Outcome"),
                                .keys = {tr("Ctrl+Shift+K")},
                                .hint = tr("Show the outcomes, with their size, error and speed"),
                                .enabled = [this] { return document_.model() != nullptr; },
                                .run = [this] { workspace_->show_outcomes(); }}));
  menu->addActions({preview_, verify_, apply_});
  menu->addSeparator();
  menu->addAction(collection_->optimize_all_action());
  menu->addActions(collection_->combine_actions());
  menu->addSeparator();
  menu->addAction(optimize_and_save_);
  QAction* on_save = menu->addAction(tr("Verify Before &Saving"));
  on_save->setObjectName("verify_on_save");
  on_save->setToolTip(tr(
      "Run the result beside the original in Optimize & Save, and in any save of a lossy result"));
  on_save->setCheckable(true);
  on_save->setChecked(VerifySession::runs_on_save());
  connect(on_save, &QAction::toggled, &VerifySession::set_runs_on_save);
  menu->addSeparator();
  menu->addActions(workspace_->recipe_actions());
  menu->addSeparator();
  menu->addAction(actions_.add({.name = "skip_verifying",
                                .text = tr("S&kip Verifying"),
                                .hint = tr("Let the running save go on without verifying"),
                                .enabled = [this] { return document_.jobs().can_skip(); },
                                .run = [this] { document_.jobs().skip(); }}));
  menu->addAction(
      actions_.add({.name = "cancel_work",
                    .text = tr("&Cancel the Running Work"),
                    .keys = {tr("Ctrl+.")},
                    .hint = tr("Stop the work that the status bar shows"),
                    .enabled = [this] { return document_.jobs().activity().has_value(); },
                    .run = [this] { document_.jobs().cancel_activity(); }}));
}

void MainWindow::fill_help_menu(QMenu* menu) {
  menu->addAction(actions_.add({.name = "shortcuts",
                                .text = tr("&Keyboard Shortcuts"),
                                .icon = "keyboard",
                                .keys = {QKeySequence::HelpContents},
                                .hint = tr("List the keyboard shortcuts"),
                                .run = [this] { show_shortcuts(this, *menuBar()); }}));
  menu->addAction(actions_.add({.name = "about",
                                .text = tr("&About Tare"),
                                .icon = "info",
                                .hint = tr("Show the version and the licences"),
                                .run = [this] { show_about(this); }}));
}

void MainWindow::make_toolbar() {
  QToolBar* bar = addToolBar(tr("Toolbar"));
  bar->setMovable(false);
  bar->setIconSize({16, 16});
  bar->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  // A button of its own, since hiding the action would take it out of the menu too.
  auto* back = new QToolButton;
  back->setDefaultAction(collection_->back_action());
  back->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
  back_in_toolbar_ = bar->addWidget(back);
  open_->setIconText(tr("Open"));
  bar->addActions({open_, save_});
  bar->addSeparator();
  bar->addActions({undo_, redo_});
  bar->addSeparator();
  bar->addAction(workspace_->graph().find_action());

  auto* gap = new QWidget;
  gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  bar->addWidget(gap);
  bar->addAction(verify_);
  QPushButton* button = make_button(optimize_and_save_, tr("Optimize && Save"));
  button->setObjectName("optimize_and_save_button");
  connect(optimize_and_save_, &QAction::changed, button,
          [this, button] { button->setText(menu_text(optimize_and_save_->iconText())); });
  button->setProperty("primary", true);
  button->setIcon(icon("optimize", &Theme::on_accent));
  bar->addWidget(button);
}

}  // namespace tare::ui
