// An action declares its label, key, hint and enabled test in one place.
#pragma once

#include <QAction>
#include <QObject>
#include <functional>
#include <vector>

namespace tare::ui {

struct ActionSpec {
  /// The object name, by which tests and accessibility tools find it.
  const char* name = "";
  QString text;
  QString icon;
  QList<QKeySequence> keys;
  QString hint;
  /// Always enabled without one.
  std::function<bool()> enabled;
  std::function<void()> run;
};

/// The hint, and after it the action's key.
QString action_tooltip(const QString& hint, const QAction& action);

class ActionSet : public QObject {
 public:
  /// The keys work anywhere in `window`, which owns the actions.
  explicit ActionSet(QWidget* window) : window_(window) {}

  QAction* add(ActionSpec spec);
  /// Asks each enabled test again.
  void refresh() const;

 private:
  QWidget* window_;
  std::vector<std::pair<QAction*, std::function<bool()>>> tests_;
};

}  // namespace tare::ui
