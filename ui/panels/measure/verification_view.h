// A verdict with its evidence: each output's error, the time beside the original's, and the nodes
// in which the error arises.
#pragma once

#include <QWidget>

#include "ui/document/verify_session.h"

class QLabel;
class QPushButton;

namespace tare::ui {

class CulpritList;
class OutputsModel;
class RowView;

class VerificationView : public QWidget {
  Q_OBJECT

 public:
  VerificationView();

  /// Values are looked up in `shown`, the model whose graph the user sees.
  void show_verification(const Verification& verification, Snapshot shown);
  /// Leaves only the culprits, while the next verdict is on its way.
  void show_waiting(const QString& message);
  void show_culprits(std::vector<Culprit> culprits, bool can_spare);

 signals:
  void reveal_requested(const tare::ui::Selection& selection);
  void spare_requested(const std::string& name, bool spared);

 private:
  void show_outputs(const Verification& verification);
  void show_measures(const Verification& verification);
  void go_to(const std::string& value_name);

  Snapshot shown_;
  QLabel* verdict_;
  QPushButton* first_value_button_;
  OutputsModel* outputs_;
  RowView* table_;
  CulpritList* culprits_;
  QLabel* time_;
  QLabel* measures_;
  std::string first_value_;
};

/// The role of a label that tells the verdict.
const char* verdict_role(Verification::Verdict verdict);
/// "Time 23 ms → 31 ms": of one new token for a decoder. Empty unless both models ran.
QString both_times(const Verification& verification);
/// The same, and "(1.35×), slower".
QString time_text(const Verification& verification);

}  // namespace tare::ui
