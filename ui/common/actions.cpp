#include "ui/common/actions.h"

#include <QWidget>

#include "ui/common/icons.h"

namespace tare::ui {

QString action_tooltip(const QString& hint, const QAction& action) {
  const QString key = action.shortcut().toString(QKeySequence::NativeText);
  return key.isEmpty() ? hint : QString("%1 (%2)").arg(hint, key);
}

QAction* ActionSet::add(ActionSpec spec) {
  auto* action = new QAction(spec.text, window_);
  action->setObjectName(spec.name);
  if (!spec.icon.isEmpty()) action->setIcon(icon(spec.icon));
  action->setShortcuts(spec.keys);
  action->setToolTip(action_tooltip(spec.hint, *action));
  connect(action, &QAction::triggered, this, std::move(spec.run));
  window_->addAction(action);
  if (spec.enabled) {
    action->setEnabled(spec.enabled());
    tests_.emplace_back(action, std::move(spec.enabled));
  }
  return action;
}

void ActionSet::refresh() const {
  for (const auto& [action, enabled] : tests_) action->setEnabled(enabled());
}

}  // namespace tare::ui
