#include "ui/panels/size/findings_list.h"

#include <QGridLayout>
#include <algorithm>

#include "ui/common/text.h"
#include "ui/common/widgets.h"

namespace tare::ui {
namespace {

QPushButton* make_small_button(const QString& text, const char* name) {
  auto* button = new QPushButton(text);
  button->setObjectName(name);
  button->setProperty("compact", true);
  button->setFocusPolicy(Qt::TabFocus);
  return button;
}

QLabel* make_tag(const QString& text, const QString& hint) {
  QLabel* tag = make_label(text, "tag");
  scale_font(tag, 0.88, false);
  tag->setToolTip(hint);
  return tag;
}

QLayout* make_finding_heading(const Finding& finding) {
  auto* title = new ElidedLabel("", Qt::ElideRight);
  title->setObjectName("finding_title");
  title->setText(display(finding.title));
  scale_font(title, 1);
  QHBoxLayout* row = make_row(nullptr, {}, 6);
  row->addWidget(title);
  row->addWidget(make_tag(display(fidelity_name(finding.fidelity)),
                          finding.fidelity == Fidelity::exact
                              ? FindingsList::tr("The model computes the same, bit for bit.")
                              : FindingsList::tr("The outputs may differ by float rounding.")));
  if (finding.file_size_only) {
    row->addWidget(make_tag(FindingsList::tr("file size only"),
                            FindingsList::tr("The model needs no less memory to run.")));
  }
  if (finding.drops_names) {
    row->addWidget(
        make_tag(FindingsList::tr("not in Fix All"),
                 FindingsList::tr("It drops names or layers, so only its own Fix runs it.")));
  }
  row->addStretch();
  return row;
}

}  // namespace

FindingsList::FindingsList()
    : rows_(make_column()),
      summary_(make_paragraph()),
      more_(make_small_button({}, "more_findings")),
      fix_all_(make_small_button(tr("Fix All"), "fix_all")),
      retry_(make_small_button(tr("Try Again"), "retry_findings")) {
  summary_->setObjectName("findings_summary");
  fix_all_->setToolTip(tr("Preview all fixes together, except those that drop names"));
  auto* footer = new QFrame;
  footer->setObjectName("findings_footer");
  QHBoxLayout* row = make_row(footer, {0, 7, 0, 0}, 6);
  row->addWidget(summary_, 1);
  for (QPushButton* button : {more_, fix_all_, retry_}) row->addWidget(button);
  QVBoxLayout* column = make_column(this);
  column->addLayout(rows_);
  column->addWidget(footer);
  column->addStretch();

  connect(fix_all_, &QPushButton::clicked, this,
          [this] { emit fix_requested(remedies_->all_passes); });
  connect(retry_, &QPushButton::clicked, this, &FindingsList::retry_requested);
  connect(more_, &QPushButton::clicked, this, [this] {
    unfolded_ = !unfolded_;
    fold();
  });
  clear();
}

QWidget* FindingsList::make_finding(const Finding& finding) {
  QLabel* saving = make_label(u'−' + size_text(finding.saving_bytes), "good");
  saving->setToolTip(exact_size_text(finding.saving_bytes));
  saving->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
  saving->setFixedWidth(11 * fontMetrics().horizontalAdvance('0'));
  QPushButton* fix = make_small_button(tr("Fix"), "fix");
  fix->setAccessibleName(tr("Fix: %1").arg(display(finding.title)));
  fix->setToolTip(tr("Preview this fix. Nothing changes until you apply it."));
  connect(fix, &QPushButton::clicked, this,
          [this, passes = finding.passes] { emit fix_requested(passes); });

  auto* frame = new QFrame;
  frame->setObjectName("finding");
  auto* grid = new QGridLayout(frame);
  grid->setContentsMargins(0, 6, 0, 6);
  grid->setHorizontalSpacing(12);
  grid->setVerticalSpacing(1);
  grid->setColumnStretch(1, 1);
  grid->addWidget(saving, 0, 0);
  grid->addLayout(make_finding_heading(finding), 0, 1);
  grid->addWidget(make_paragraph(display(finding.explanation), "muted"), 1, 1);
  if (!finding.warning.empty()) {
    grid->addWidget(make_paragraph(tr("Warning: %1").arg(display(finding.warning)), "warning"), 2,
                    1);
  }
  grid->addWidget(fix, 0, 2, 2, 1, Qt::AlignTop);
  return frame;
}

void FindingsList::show_remedies(const RemediesPtr& remedies, uint64_t total_bytes) {
  if (remedies == remedies_) return;
  if (remedies->findings.empty()) {
    show_message(tr("Nothing can be saved without changing what the model computes."));
    return;
  }
  clear();
  remedies_ = remedies;
  for (const Finding& finding : remedies->findings) rows_->addWidget(make_finding(finding));
  const auto large = std::ranges::count_if(remedies->findings, [&](const Finding& finding) {
    return finding.saving_bytes >= total_bytes / 100;
  });
  leading_ = std::clamp(static_cast<int>(large), 1, 3);
  if (std::ranges::all_of(remedies->findings, &Finding::drops_names)) {
    summary_->setText(tr("Nothing else can be saved without changing what the model computes."));
    return fold();
  }
  summary_->setText(tr("All fixes together: %1 → %2 (%3)")
                        .arg(size_text(total_bytes), size_text(remedies->fixed_bytes),
                             change_text(total_bytes, remedies->fixed_bytes)));
  summary_->setToolTip(
      tr("%1 → %2. Savings overlap, so this is not their sum.")
          .arg(exact_size_text(total_bytes), exact_size_text(remedies->fixed_bytes)));
  fix_all_->show();
  fold();
}

void FindingsList::show_message(const QString& message, bool can_retry) {
  clear();
  summary_->setText(message);
  retry_->setVisible(can_retry);
}

void FindingsList::set_compact(bool compact) {
  if (std::exchange(compact_, compact) != compact) fold();
}

void FindingsList::clear() {
  remedies_ = nullptr;
  while (rows_->count() > 0) delete rows_->itemAt(0)->widget();
  summary_->setToolTip({});
  for (QPushButton* button : {more_, fix_all_, retry_}) button->hide();
}

void FindingsList::fold() {
  constexpr int most_with_room = 6;
  const int shown = compact_ ? leading_ : most_with_room;
  int minor = 0;
  for (int row = 0; row < rows_->count(); ++row) {
    const bool is_minor = row >= shown && remedies_->findings[row].warning.empty();
    rows_->itemAt(row)->widget()->setVisible(unfolded_ || !is_minor);
    minor += is_minor ? 1 : 0;
  }
  more_->setVisible(minor > 0);
  more_->setText(unfolded_ ? tr("Show Fewer") : tr("Show %1 More").arg(minor));
}

}  // namespace tare::ui
