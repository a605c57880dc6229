#include "ui/panels/verify_dialog.h"

#include <QComboBox>
#include <QDialogButtonBox>
#include <QFormLayout>

#include "ui/common/question.h"
#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/verification_view.h"

namespace tare::ui {
namespace {

QString assignments_text(const InputSizes& sizes) {
  QStringList parts;
  for (const auto& [name, size] : sizes) parts << display(name) + '=' + QString::number(size);
  return parts.join(", ");
}

}  // namespace

VerifyDialog::VerifyDialog(QWidget* parent, Document& document, VerifySession& session)
    : QDialog(parent),
      document_(document),
      session_(session),
      subject_(new QComboBox),
      file_(new QLineEdit),
      sizes_(new QLineEdit),
      complaint_(make_paragraph({}, "danger")),
      view_(new VerificationView(document)),
      states_(new StateStack(view_)) {
  setWindowTitle(tr("Verify"));
  complaint_->setObjectName("verify_complaint");
  QVBoxLayout* column = make_column(this, {16, 16, 16, 14}, 12);
  column->addLayout(make_settings());
  column->addWidget(complaint_);
  column->addWidget(states_, 1);
  auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close);
  column->addWidget(buttons);
  run_ = buttons->addButton(tr("Verify"), QDialogButtonBox::ActionRole);
  run_->setDefault(true);
  resize(92 * fontMetrics().horizontalAdvance('0'), 31 * fontMetrics().height());

  connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
  connect(run_, &QPushButton::clicked, this, &VerifyDialog::run_or_stop);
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
  file_->setObjectName("verify_file");
  file_->setAccessibleName(tr("File of inputs"));
  file_->setPlaceholderText(tr("Generated, unless you choose an .npz or .npy file"));
  sizes_->setObjectName("verify_sizes");
  sizes_->setToolTip(tr("Sizes of the generated inputs' open dimensions, as in batch=2"));
  for (QLineEdit* field : {file_, sizes_}) {
    connect(field, &QLineEdit::textChanged, this, &VerifyDialog::store_inputs);
  }
  QToolButton* browse = make_icon_button("open", tr("Choose a file of inputs"));
  connect(browse, &QToolButton::clicked, this, [this] {
    ask_file_to_open(this,
                     {tr("Choose the Inputs"), from_path(document_.path().parent_path()),
                      tr("NumPy arrays (*.npz *.npy)")},
                     [this](const QString& path) { file_->setText(path); });
  });

  QHBoxLayout* file_row = make_row(nullptr, {}, 4);
  file_row->addWidget(file_, 1);
  file_row->addWidget(browse);
  auto* form = new QFormLayout;
  form->setHorizontalSpacing(12);
  form->setVerticalSpacing(6);
  form->addRow(tr("Co&mpare"), subject_);
  form->addRow(tr("Inputs"), file_row);
  form->addRow(tr("&Dimensions"), sizes_);
  return form;
}

void VerifyDialog::present() {
  using Subject = VerifySession::Subject;
  const bool is_new = !session_.result() && !session_.running();
  const bool only_changes =
      !session_.can_verify(Subject::preview) && session_.can_verify(Subject::changes);
  subject_->setCurrentIndex(only_changes ? 1 : 0);
  show_inputs();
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
  const VerifyInputs inputs = session_.inputs();
  QStringList open;
  for (const auto& [name, size] : input_sizes(*document_.model())) open << display(name);
  file_->setText(from_path(inputs.file));
  sizes_->setText(assignments_text(inputs.sizes));
  sizes_->setPlaceholderText(
      open.empty() ? tr("All are fixed")
                   : tr("Small, unless you give NAME=SIZE for %1").arg(open.join(", ")));
  store_inputs();
}

bool VerifyDialog::store_inputs() {
  // The model may have been closed while the file was being chosen.
  if (!document_.model()) return false;
  const InputSizes open = input_sizes(*document_.model());
  VerifyInputs inputs{to_path(file_->text())};
  QString complaint;
  for (const QString& part : sizes_->text().split(',', Qt::SkipEmptyParts)) {
    if (part.trimmed().isEmpty()) continue;
    const QString name = part.section('=', 0, -2).trimmed();
    bool is_number = false;
    const int64_t size = part.section('=', -1).toLongLong(&is_number);
    if (!is_number || size < 0 || name.isEmpty()) {
      complaint = tr("Give each dimension as NAME=SIZE.");
    } else if (!open.contains(name.toStdString())) {
      complaint = tr("The model has no open dimension %1.").arg(name);
    } else {
      inputs.sizes[name.toStdString()] = size;
    }
  }
  session_.set_inputs(std::move(inputs));
  complaint_->setText(complaint);
  complaint_->setVisible(!complaint.isEmpty());
  return complaint.isEmpty();
}

void VerifyDialog::run_or_stop() {
  if (session_.running()) {
    session_.clear();
  } else if (store_inputs()) {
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
  if (session_.result()) {
    view_->show_verification(*session_.result());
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
