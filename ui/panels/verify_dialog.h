// Verify: what to compare and on which inputs, and the verdict. It leaves the window usable.
#pragma once

#include <QDialog>

#include "ui/document/verify_session.h"

class QComboBox;
class QLabel;
class QLineEdit;

namespace tare::ui {

class StateStack;
class VerificationView;

class VerifyDialog : public QDialog {
  Q_OBJECT

 public:
  VerifyDialog(QWidget* parent, Document& document, VerifySession& session);

  /// Comes to the front, and starts verifying unless there is a verdict to show.
  void present();

 private:
  QLayout* make_settings();
  VerifySession::Subject chosen_subject() const;
  void show_inputs();
  bool store_inputs();
  void run_or_stop();
  void follow_session();

  Document& document_;
  VerifySession& session_;
  QComboBox* subject_;
  QLineEdit* file_;
  QLineEdit* sizes_;
  QLabel* complaint_;
  VerificationView* view_;
  StateStack* states_;
  QPushButton* run_;
};

}  // namespace tare::ui
