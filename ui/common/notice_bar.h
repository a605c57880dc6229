// A strip that tells the result of an action until it is dismissed or replaced.
#pragma once

#include <QFrame>
#include <QStringList>
#include <functional>

class QLabel;
class QPushButton;
class QToolButton;

namespace tare::ui {

struct Notice {
  enum class Kind : uint8_t { success, warning, error };

  Kind kind = Kind::success;
  QString title;
  /// Plain sentences, each on its own line.
  QStringList details;
  /// A button for the next step, if there is an obvious one.
  QString offer;
  std::function<void()> accept;
  /// A second button, for the less likely step.
  QString other_offer;
  std::function<void()> accept_other;
};

class NoticeBar : public QFrame {
  Q_OBJECT

 public:
  NoticeBar();

  void post(const Notice& notice);
  /// The title and the details, or nothing while hidden.
  QString text() const;

 private:
  QToolButton* symbol_;
  QLabel* title_;
  QLabel* details_;
  QPushButton* offer_;
  QPushButton* other_offer_;
  std::function<void()> accept_;
  std::function<void()> accept_other_;
};

}  // namespace tare::ui
