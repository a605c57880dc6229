// The dialogs of the Help menu.
#pragma once

class QMenuBar;
class QWidget;

namespace tare::ui {

/// Lists the keys that the menus hold, so that it cannot fall out of step with them.
void show_shortcuts(QWidget* parent, const QMenuBar& menus);
void show_about(QWidget* parent);

}  // namespace tare::ui
