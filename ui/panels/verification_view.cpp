#include "ui/panels/verification_view.h"

#include "core/base/error.h"
#include "core/edits/extract.h"
#include "core/report/verify_report.h"
#include "ui/common/row_view.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/models/outputs_model.h"

namespace tare::ui {
namespace {

/// A value that only the original or only the preview has is not in the open model.
ValueId value_if_present(const Model& model, const std::string& name) {
  try {
    return find_values(model, {name}).front();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

const char* verdict_role(Verification::Verdict verdict) {
  if (verdict == Verification::Verdict::passed) return "good";
  return verdict == Verification::Verdict::different ? "danger" : "warning";
}

VerificationView::VerificationView(Document& document)
    : document_(document),
      verdict_(make_paragraph()),
      first_value_button_(new QPushButton(tr("Go to the Value"))),
      outputs_(new OutputsModel(this)),
      table_(new RowView(outputs_, tr("Outputs"))),
      measures_(make_paragraph()),
      conditions_(make_paragraph({}, "muted")) {
  verdict_->setObjectName("verdict");
  first_value_button_->setObjectName("first_value");
  first_value_button_->setAutoDefault(false);
  measures_->setObjectName("measures");
  conditions_->setObjectName("conditions");
  table_->setObjectName("verified_outputs");
  table_->setRootIsDecorated(false);
  table_->set_column_widths({0, 10, 13, 13, 11, 11});

  QHBoxLayout* top = make_row(nullptr, {}, 12);
  top->addWidget(verdict_, 1);
  top->addWidget(first_value_button_, 0, Qt::AlignTop);
  QVBoxLayout* column = make_column(this, {}, 8);
  column->addLayout(top);
  column->addWidget(table_, 1);
  column->addWidget(measures_);
  column->addWidget(conditions_);
  column->addStretch();

  connect(first_value_button_, &QPushButton::clicked, this, [this] { go_to(first_value_); });
  connect(table_, &RowView::chosen, this,
          [this](const QModelIndex& index) { go_to(outputs_->name_at(index.row())); });
}

void VerificationView::show_verification(const Verification& verification) {
  verdict_->setText(display(summarize(verification)));
  set_style_property(verdict_, "role", verdict_role(verification.verdict));
  first_value_ = verification.first_value;
  first_value_button_->setVisible(!first_value_.empty() && document_.model() &&
                                  value_if_present(*document_.model(), first_value_));
  outputs_->set_outputs(verification.outputs);
  table_->setVisible(!verification.outputs.empty());
  show_measures(verification);
}

void VerificationView::show_measures(const Verification& verification) {
  const bool both_ran = verification.original && verification.result;
  measures_->setVisible(both_ran);
  conditions_->setVisible(both_ran);
  if (!both_ran) return;
  const RunMeasures& before = *verification.original;
  const RunMeasures& after = *verification.result;
  const auto time = [](double seconds) { return display(format_seconds(seconds)); };
  measures_->setText(tr("Load time %1 → %2  ·  Latency %3 → %4  ·  Peak memory %5 → %6")
                         .arg(time(before.load_seconds), time(after.load_seconds),
                              time(before.run_seconds), time(after.run_seconds),
                              size_text(before.peak_bytes), size_text(after.peak_bytes)));
  QStringList conditions{
      counted_text(verification.runs, tr("%1 set of inputs"), tr("%1 sets of inputs"))};
  for (const auto& [name, size] : verification.sizes) {
    conditions << display(name) + '=' + QString::number(size);
  }
  conditions_->setText(tr("On %1.").arg(conditions.join(", ")));
}

void VerificationView::go_to(const std::string& value_name) {
  if (const ValueId value = value_if_present(*document_.model(), value_name))
    document_.reveal(value);
}

}  // namespace tare::ui
