#include "ui/panels/measure/verify_dialog.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>

#include "ui/common/state_stack.h"
#include "ui/common/widgets.h"
#include "ui/panels/measure/inputs_text.h"
#include "ui/panels/measure/verification_view.h"

namespace tare::ui {

VerifyDialog::VerifyDialog(QWidget* parent, Document& document, VerifySession& session)
    : QDialog(parent),
      document_(document),
      session_(session),
      subject_(new QComboBox),
      inputs_(make_paragraph()),
      view_(new VerificationView),
      states_(new StateStack(view_)) {
  setWindowTitle(tr("Verify"));
  QVBoxLayout* column = make_column(this, {16, 16, 16, 14}, 12);
  column->addLayout(make_settings());
  column->addWidget(states_, 1);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  column->addWidget(buttons);
  in_graph_ = buttons->addButton(tr("Show in the Graph"), QDialogButtonBox::ActionRole);
  in_graph_->setToolTip(tr("Close this, colour the graph by error, and list the nodes under it"));
  run_ = buttons->addButton(tr("Verify"), QDialogButtonBox::ActionRole);
  run_->setDefault(true);
  resize(100 * fontMetrics().horizontalAdvance('0'), 31 * fontMetrics().height());

  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(run_, &QPushButton::clicked, this, &VerifyDialog::run_or_stop);
  connect(in_graph_, &QPushButton::clicked, this, [this] {
    hide();
    emit colouring_requested();
  });
  // The node would lie behind the dialog. The verdict is kept, and Verify shows it again.
  connect(view_, &VerificationView::reveal_requested, this, [this](const Selection& selection) {
    hide();
    document_.reveal(selection);
  });
  connect(view_, &VerificationView::spare_requested, &session, &VerifySession::set_spared);
  connect(&session.inputs(), &RunInputs::summary_changed, this, &VerifyDialog::show_inputs);
  connect(subject_, &QComboBox::activated, &session, &VerifySession::clear);
  connect(&session, &VerifySession::changed, this, &VerifyDialog::follow_session);
  connect(&document, &Document::model_changed, this, [this](bool fresh) {
    if (fresh) hide();
  });
}

QLayout* VerifyDialog::make_settings() {
  subject_->setObjectName("verify_subject");
  subject_->setAccessibleName(tr("What to compare"));
  subject_->addItems({tr("The preview with the model as it was opened"),
                      tr("The open model with the model as it was opened")});
  inputs_->setObjectName("verify_inputs");
  auto* change = new QPushButton(tr("Change…"));
  change->setToolTip(tr("Go to the Inputs panel"));
  change->setProperty("compact", true);
  change->setAutoDefault(false);
  connect(change, &QPushButton::clicked, this, &VerifyDialog::inputs_requested);

  QHBoxLayout* inputs_row = make_row(nullptr, {}, 8);
  inputs_row->addWidget(inputs_, 1);
  inputs_row->addWidget(change);
  auto* form = new QFormLayout;
  form->setHorizontalSpacing(12);
  form->setVerticalSpacing(6);
  form->addRow(tr("Co&mpare"), subject_);
  form->addRow(tr("Inputs"), inputs_row);
  return form;
}

void VerifyDialog::present() {
  const bool is_new = !session_.result() && !session_.running();
  const bool only_changes = !session_.can_verify(VerifySession::Subject::preview) &&
                            session_.can_verify(VerifySession::Subject::changes);
  subject_->setCurrentIndex(only_changes ? 1 : 0);
  show();
  raise();
  activateWindow();
  if (is_new) session_.start(chosen_subject());
  follow_session();
}

VerifySession::Subject VerifyDialog::chosen_subject() const {
  return static_cast<VerifySession::Subject>(subject_->currentIndex());
}

void VerifyDialog::show_inputs() {
  inputs_->setText(inputs_summary(session_.inputs()));
  set_style_property(inputs_, "role", session_.inputs().has_failed() ? "danger" : "");
}

void VerifyDialog::run_or_stop() {
  if (session_.running()) {
    session_.clear();
  } else {
    session_.start(chosen_subject());
  }
}

void VerifyDialog::follow_session() {
  if (!isVisible()) return;
  if (session_.running() || session_.result()) {
    subject_->setCurrentIndex(static_cast<int>(session_.subject()));
  }
  const bool possible = session_.can_verify(chosen_subject());
  run_->setText(session_.running() ? tr("Stop") : tr("Verify"));
  run_->setEnabled(possible || session_.running());
  in_graph_->setVisible(!session_.culprits().empty());
  if (session_.result() || !session_.culprits().empty()) {
    if (session_.result()) {
      view_->show_verification(*session_.result(), document_.model());
    } else {
      view_->show_waiting(session_.running() ? tr("Verifying again…")
                                             : tr("There is no preview that changes anything."));
    }
    view_->show_culprits(session_.culprits(), session_.can_spare());
    states_->show_content();
  } else if (session_.running()) {
    states_->show_message(tr("Running both models…"));
  } else if (possible) {
    states_->show_message(tr("Not verified yet"),
                          tr("Verify runs both models in ONNX Runtime, on the same inputs."));
  } else {
    states_->show_message(tr("Nothing to compare"),
                          chosen_subject() == VerifySession::Subject::preview
                              ? tr("There is no preview that changes anything.")
                              : tr("The model is as it was opened."));
  }
}

}  // namespace tare::ui
