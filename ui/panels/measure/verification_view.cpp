#include "ui/panels/measure/verification_view.h"

#include <QHeaderView>

#include "core/base/error.h"
#include "core/edits/extract.h"
#include "core/report/verify_report.h"
#include "ui/common/row_view.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/models/outputs_model.h"
#include "ui/panels/measure/culprit_list.h"

namespace tare::ui {
namespace {

/// A value that only the original or only the preview has is not in the open model.
ValueId value_if_present(const Model& model, const std::string& name) {
  try {
    return find_values(model, {name}, Namesakes::any).front();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

const char* verdict_role(Verification::Verdict verdict) {
  if (verdict == Verification::Verdict::passed) return "good";
  return verdict == Verification::Verdict::different ? "danger" : "warning";
}

QString both_times(const Verification& verification) {
  if (!verification.time_ratio()) return {};
  const RunMeasures& before = *verification.original;
  const RunMeasures& after = *verification.result;
  return before.token_seconds && after.token_seconds
             ? VerificationView::tr("One new token %1 → %2")
                   .arg(seconds_text(*before.token_seconds), seconds_text(*after.token_seconds))
             : VerificationView::tr("Time %1 → %2")
                   .arg(seconds_text(before.run_seconds), seconds_text(after.run_seconds));
}

QString time_text(const Verification& verification) {
  const std::optional<double> ratio = verification.time_ratio();
  if (!ratio) return {};
  return (verification.is_slower() ? VerificationView::tr("%1 (%2×), slower") : "%1 (%2×)")
      .arg(both_times(verification), QString::number(*ratio, 'f', 2));
}

VerificationView::VerificationView()
    : verdict_(make_paragraph()),
      first_value_button_(new QPushButton(tr("Go to the Value"))),
      outputs_(new OutputsModel(this)),
      table_(new RowView(outputs_, tr("Outputs"))),
      culprits_(new CulpritList),
      time_(make_paragraph()),
      measures_(make_paragraph({}, "muted")) {
  verdict_->setObjectName("verdict");
  first_value_button_->setObjectName("first_value");
  first_value_button_->setAutoDefault(false);
  time_->setObjectName("verified_time");
  measures_->setObjectName("measures");
  table_->setObjectName("verified_outputs");
  table_->setRootIsDecorated(false);
  table_->set_column_widths({0, 10, 9, 18, 11, 14, 13, 10});

  QHBoxLayout* top = make_row(nullptr, {}, 12);
  top->addWidget(verdict_, 1);
  top->addWidget(first_value_button_, 0, Qt::AlignTop);
  QVBoxLayout* column = make_column(this, {}, 6);
  column->addLayout(top);
  column->addWidget(table_, 1);
  column->addWidget(culprits_, 1);
  column->addWidget(time_);
  column->addWidget(measures_);
  column->addStretch();

  connect(first_value_button_, &QPushButton::clicked, this, [this] { go_to(first_value_); });
  connect(table_, &RowView::chosen, this,
          [this](const QModelIndex& index) { go_to(outputs_->name_at(index.row())); });
  connect(culprits_, &CulpritList::node_chosen, this,
          [this](NodeId node) { emit reveal_requested(node); });
  connect(culprits_, &CulpritList::spare_requested, this, &VerificationView::spare_requested);
}

void VerificationView::show_verification(const Verification& verification, Snapshot shown) {
  shown_ = std::move(shown);
  verdict_->setText(display(summarize(verification)));
  set_style_property(verdict_, "role", verdict_role(verification.verdict));
  // Where the verdict is by error, it names the culprits and no value.
  first_value_ = verification.tolerance ? verification.first_value : "";
  first_value_button_->setVisible(!first_value_.empty() && value_if_present(*shown_, first_value_));
  table_->setEnabled(true);
  show_outputs(verification);
  show_measures(verification);
}

void VerificationView::show_waiting(const QString& message) {
  // Its height is kept, or the next button would move from under the pointer.
  verdict_->setMinimumHeight(verdict_->isVisible() ? verdict_->height() : 0);
  verdict_->setText(message);
  set_style_property(verdict_, "role", "muted");
  first_value_button_->hide();
  table_->setEnabled(false);
  time_->clear();
  measures_->clear();
}

void VerificationView::show_culprits(std::vector<Culprit> culprits, bool can_spare) {
  culprits_->setVisible(!culprits.empty());
  // Beside the culprits, the outputs take no more room than they need.
  constexpr int most_rows = 4;
  const int rows = std::min(outputs_->rowCount(), most_rows);
  const int height = table_->header()->sizeHint().height() + rows * table_->sizeHintForRow(0) + 4;
  table_->setMinimumHeight(height);
  table_->setMaximumHeight(culprits.empty() ? QWIDGETSIZE_MAX : height);
  culprits_->show_culprits(std::move(culprits), can_spare);
}

void VerificationView::show_outputs(const Verification& verification) {
  verdict_->setMinimumHeight(0);
  outputs_->set_outputs(verification);
  table_->setVisible(!verification.outputs.empty());
  for (const auto field : {OutputsModel::agreement_field, OutputsModel::length_field})
    table_->setColumnHidden(field, !outputs_->is_filled(field));
  table_->setColumnHidden(OutputsModel::cosine_field,
                          outputs_->is_filled(OutputsModel::length_field));
}

void VerificationView::show_measures(const Verification& verification) {
  const bool both_ran = verification.original && verification.result;
  time_->setVisible(both_ran);
  measures_->setVisible(both_ran);
  if (!both_ran) return;
  const RunMeasures& before = *verification.original;
  const RunMeasures& after = *verification.result;
  time_->setText(time_text(verification));
  set_style_property(time_, "role", verification.is_slower() ? "warning" : "");
  measures_->setText(tr("Load time %1 → %2  ·  Peak memory %3 → %4  ·  %5")
                         .arg(seconds_text(before.load_seconds), seconds_text(after.load_seconds),
                              size_text(before.peak_bytes), size_text(after.peak_bytes),
                              display(conditions_text(verification))));
}

void VerificationView::go_to(const std::string& value_name) {
  if (const ValueId value = value_if_present(*shown_, value_name)) emit reveal_requested(value);
}

}  // namespace tare::ui
