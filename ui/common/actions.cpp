#include "ui/common/actions.h"

#include <QWidget>

#include "ui/common/icons.h"

namespace tare::ui {

QAction* ActionSet::add(ActionSpec spec) {
  auto* action = new QAction(spec.text, window_);
  action->setObjectName(spec.name);
  if (!spec.icon.isEmpty()) action->setIcon(icon(spec.icon));
  action->setShortcuts(spec.keys);
  const QString key = action->shortcut().toString(QKeySequence::NativeText);
  action->setToolTip(key.isEmpty() ? spec.hint : QString("%1 (%2)").arg(spec.hint, key));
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
