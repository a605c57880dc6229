// Verify: what to compare, and the verdict. It leaves the window usable.
#pragma once

#include <QDialog>

#include "ui/document/verify_session.h"

class QComboBox;
class QLabel;

namespace tare::ui {

class StateStack;
class VerificationView;

class VerifyDialog : public QDialog {
  Q_OBJECT

 public:
  VerifyDialog(QWidget* parent, Document& document, VerifySession& session);

  /// Comes to the front, and starts verifying unless there is a verdict to show.
  void present();

 signals:
  void inputs_requested();
  /// The user wants the graph coloured by error.
  void colouring_requested();

 private:
  QLayout* make_settings();
  VerifySession::Subject chosen_subject() const;
  void show_inputs();
  void run_or_stop();
  void follow_session();

  Document& document_;
  VerifySession& session_;
  QComboBox* subject_;
  QLabel* inputs_;
  VerificationView* view_;
  StateStack* states_;
  QPushButton* run_;
  QPushButton* in_graph_;
};

}  // namespace tare::ui
