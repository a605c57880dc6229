// A verdict with its evidence: each output's difference, what was measured, and where a
// difference begins.
#pragma once

#include <QWidget>

#include "core/pipeline/verify.h"
#include "ui/document/document.h"

class QLabel;
class QPushButton;

namespace tare::ui {

class OutputsModel;
class RowView;

class VerificationView : public QWidget {
  Q_OBJECT

 public:
  explicit VerificationView(Document& document);

  void show_verification(const Verification& verification);

 private:
  void show_measures(const Verification& verification);
  void go_to(const std::string& value_name);

  Document& document_;
  QLabel* verdict_;
  QPushButton* first_value_button_;
  OutputsModel* outputs_;
  RowView* table_;
  QLabel* measures_;
  QLabel* conditions_;
  std::string first_value_;
};

/// The role of a label that tells the verdict.
const char* verdict_role(Verification::Verdict verdict);

}  // namespace tare::ui
