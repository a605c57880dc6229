// Shows a view, or in its place why there is nothing to see: it is empty, loading or has failed.
#pragma once

#include <QStackedWidget>

class QLabel;
class QPushButton;

namespace tare::ui {

class StateStack : public QStackedWidget {
  Q_OBJECT

 public:
  explicit StateStack(QWidget* content);

  void show_content();
  void show_message(const QString& title, const QString& detail = {}, bool can_retry = false);

 signals:
  void retry_requested();

 private:
  QLabel* title_;
  QLabel* detail_;
  QPushButton* retry_;
};

}  // namespace tare::ui
