// The findings, each with its saving and a Fix button, and what all of them save together.
#pragma once

#include <QWidget>

#include "ui/document/size_analysis.h"

class QLabel;
class QPushButton;
class QVBoxLayout;

namespace tare::ui {

class FindingsList : public QWidget {
  Q_OBJECT

 public:
  FindingsList();

  void show_remedies(const RemediesPtr& remedies, uint64_t total_bytes);
  void show_message(const QString& message, bool can_retry = false);
  /// The smaller findings wait behind a button; with little room, more of them do.
  void set_compact(bool compact);

 signals:
  void fix_requested(const std::vector<const tare::Pass*>& passes);
  void retry_requested();

 private:
  QWidget* make_finding(const Finding& finding);
  void clear();
  void fold();

  RemediesPtr remedies_;
  QVBoxLayout* rows_;
  QLabel* summary_;
  QPushButton* more_;
  QPushButton* fix_all_;
  QPushButton* retry_;
  int leading_ = 0;
  bool compact_ = true;
  bool unfolded_ = false;
};

}  // namespace tare::ui
