#include "ui/panels/precision/precision_page.h"

#include <QComboBox>
#include <QGridLayout>
#include <QStackedLayout>
#include <QStackedWidget>

#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/document/pass_text.h"
#include "ui/panels/measure/verification_view.h"
#include "ui/panels/precision/budget_pane.h"
#include "ui/panels/precision/losses_view.h"

namespace tare::ui {

PrecisionPage::PrecisionPage(Document& document, Optimizer& optimizer, VerifySession& verifier,
                             GoalFigures& figures)
    : optimizer_(optimizer),
      verifier_(verifier),
      figures_(figures),
      passes_(new QComboBox),
      headline_(new ElidedLabel("", Qt::ElideRight)),
      verify_(new QPushButton),
      verdict_(make_paragraph()),
      notes_(make_paragraph({}, "muted")),
      losses_(new LossesView(document, optimizer)),
      size_(new SizeField(document, optimizer, "fit_again")),
      budget_(new BudgetPane(document, optimizer)),
      views_(new QStackedWidget),
      states_(new StateStack(views_)),
      stack_(new QStackedLayout(this)) {
  fill_with_surface(this);
  views_->addWidget(losses_);
  views_->addWidget(budget_);
  stack_->addWidget(make_introduction(document));
  stack_->addWidget(make_content());

  connect(size_, &SizeField::chosen, this, &PrecisionPage::budget_chosen);
  connect(budget_, &BudgetPane::chosen, this, &PrecisionPage::budget_chosen);
  connect(passes_, &QComboBox::activated, this, &PrecisionPage::show_pass);
  connect(verify_, &QPushButton::clicked, this, [this] {
    verifier_.running() ? verifier_.clear() : verifier_.start(VerifySession::Subject::preview);
  });
  connect(states_, &StateStack::retry_requested, &optimizer, &Optimizer::restart);
  connect(&optimizer, &Optimizer::changed, this, &PrecisionPage::follow_optimizer);
  connect(&figures, &GoalFigures::changed, this, &PrecisionPage::show_verdict);
  connect(&verifier, &VerifySession::changed, this, &PrecisionPage::show_verdict);
}

QWidget* PrecisionPage::make_introduction(Document& document) {
  QLabel* title = make_label(tr("No lossy pass is chosen"));
  scale_font(title, 1.35);
  auto* choices = new QGridLayout;
  choices->setSpacing(10);
  choices->setColumnStretch(1, 1);
  auto* size = new SizeField(document, optimizer_, "fit");
  connect(size, &SizeField::chosen, this, &PrecisionPage::budget_chosen);
  choices->addWidget(size, 0, 0);
  choices->addWidget(
      make_paragraph(tr("The best model of that size, by measuring each weight."), "muted"), 0, 1);
  for (int row = 1; const Preset& preset : all_presets()) {
    if (!has_lossy_pass(preset.passes)) continue;
    auto* button = new QPushButton(preset_label(preset));
    button->setObjectName("choose_" + display(preset.name));
    connect(button, &QPushButton::clicked, this,
            [this, &preset] { optimizer_.set_passes(preset.passes); });
    choices->addWidget(button, row, 0);
    choices->addWidget(make_paragraph(sentence(registry_text(preset.promise)), "muted"), row++, 1);
  }

  auto* introduction = new QWidget;
  QVBoxLayout* column = make_column(introduction, {14, 12, 14, 12}, 12);
  column->addWidget(title);
  column->addWidget(make_paragraph(
      tr("Storing weights with less precision changes the model's outputs. Choose a size or a "
         "preset here, or a lossy outcome in the Optimize panel, to see each weight's error and "
         "saving. Nothing changes until you apply or save.")));
  column->addLayout(choices);
  column->addStretch();
  return introduction;
}

QWidget* PrecisionPage::make_content() {
  passes_->setObjectName("lossy_passes");
  passes_->setAccessibleName(tr("Lossy pass to show"));
  passes_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  headline_->setObjectName("precision_headline");
  scale_font(headline_, 1.35);
  verify_->setObjectName("verify_losses");
  verify_->setToolTip(
      tr("Compare the outputs of the preview with those of the model as it was opened"));
  verdict_->setObjectName("precision_verdict");
  notes_->setObjectName("precision_notes");

  auto* content = new QWidget;
  QVBoxLayout* column = make_column(content);
  QVBoxLayout* top = make_column(nullptr, {14, 10, 12, 8}, 4);
  QHBoxLayout* row = make_row(nullptr, {}, 8);
  column->addLayout(top);
  column->addWidget(states_, 1);
  top->addLayout(row);
  top->addWidget(verdict_);
  top->addWidget(notes_);
  row->addWidget(headline_, 1);
  row->addWidget(size_);
  row->addWidget(passes_);
  row->addWidget(verify_);
  return content;
}

void PrecisionPage::showEvent(QShowEvent*) {
  show_pass();
}

void PrecisionPage::follow_optimizer() {
  list_passes();
  const bool previewed = optimizer_.shown() && optimizer_.is_lossy();
  if (!std::exchange(was_previewed_, previewed) && previewed) emit raise_requested();
  show_pass();
}

void PrecisionPage::list_passes() {
  std::vector<const Pass*> lossy = optimizer_.recipe().passes;
  std::erase_if(lossy, [](const Pass* pass) { return pass->fidelity != Fidelity::lossy; });
  if (lossy == lossy_passes_) return;
  passes_->clear();
  for (const Pass* pass : lossy) {
    passes_->addItem(pass_label(*pass));
    if (std::ranges::count(lossy_passes_, pass) == 0)
      passes_->setCurrentIndex(passes_->count() - 1);
  }
  passes_->setVisible(lossy.size() > 1);
  lossy_passes_ = std::move(lossy);
}

const Pass* PrecisionPage::shown_pass() const {
  return lossy_passes_.empty() ? nullptr : lossy_passes_[passes_->currentIndex()];
}

void PrecisionPage::show_pass() {
  const Pass* pass = shown_pass();
  const PreviewPtr& preview = optimizer_.preview();
  const PassReport* report = pass && preview ? preview->report_of(pass) : nullptr;
  const bool is_budget = pass == &find_pass("fit");
  losses_->show_losses(report && isVisible() && !is_budget ? preview : nullptr, pass);
  budget_->show_preview(report && is_budget ? preview : nullptr);
  views_->setCurrentWidget(is_budget ? static_cast<QWidget*>(budget_) : losses_);
  size_->setVisible(is_budget);
  stack_->setCurrentIndex(pass ? 1 : 0);
  if (!pass) return;

  show_verdict();
  headline_->setText(pass_label(*pass));
  notes_->hide();
  if (const std::optional<JobFailure>& failure = optimizer_.failure()) {
    states_->show_message(tr("The error was not measured"), sentence(failure->message), true);
  } else if (!report) {
    states_->show_message(tr("Measuring the error…"));
  } else {
    show_report(*preview, *report);
    if (is_budget) show_budget(*preview);
  }
}

void PrecisionPage::show_report(const Preview& preview, const PassReport& report) {
  const Pass& pass = *report.pass;
  size_t listed = 0;
  size_t changed = 0;
  for (const LossRow& row : preview.losses) {
    listed += row.pass == &pass ? 1 : 0;
    changed += row.pass == &pass && row.is_changed() ? 1 : 0;
  }
  const QString weights = counted_text(changed, tr("%1 weight"), tr("%1 weights"));
  if (report.saved_bytes > 0) {
    headline_->setText(tr("%1 changes %2 and saves %3")
                           .arg(pass_label(pass), weights, size_text(report.saved_bytes)));
  } else if (changed > 0) {
    headline_->setText(tr("%1 changes %2 and saves nothing").arg(pass_label(pass), weights));
  } else {
    headline_->setText(tr("%1 changes no weight").arg(pass_label(pass)));
  }

  QStringList notes;
  for (const std::string& note : report.notes) notes << sentence(display(note));
  notes_->setText(notes.join(' '));
  notes_->setVisible(!notes.empty());

  if (listed > 0) {
    states_->show_content();
  } else if (report.skips.empty()) {
    states_->show_message(tr("No weight changes"), tr("The pass finds none that it applies to."));
  } else {
    const Change& skip = report.skips.front();
    states_->show_message(tr("No weight changes"),
                          sentence(tr("%1: %2").arg(display(skip.name), display(skip.reason))));
  }
}

void PrecisionPage::show_budget(const Preview& preview) {
  const Outcome& outcome = preview.outcome;
  if (!outcome.precision || outcome.precision->weights.empty()) return;
  const QString size = size_text(outcome.after.file_bytes);
  const std::optional<double>& error = outcome.precision->predicted_error;
  headline_->setText(!outcome.excess.empty() ? tr("It does not fit: the smallest has %1").arg(size)
                     : error ? tr("%1, error about %2").arg(size, error_text(*error))
                             : size);
  states_->show_content();
}

void PrecisionPage::show_verdict() {
  const bool is_ours = verifier_.subject() == VerifySession::Subject::preview;
  const bool possible = verifier_.can_verify(VerifySession::Subject::preview);
  verify_->setText(verifier_.running() ? tr("Stop") : tr("Verify"));
  verify_->setEnabled(possible || verifier_.running());
  const Verification* result = is_ours && verifier_.result() ? &*verifier_.result()
                               : verifier_.running()         ? nullptr
                                                             : figures_.verdict_on_preview();
  const bool has_verdict = result != nullptr;
  set_style_property(verdict_, "role", has_verdict ? verdict_role(result->verdict) : "muted");
  if (has_verdict) {
    verdict_->setText(display(summarize(*result)));
  } else if (verifier_.running()) {
    verdict_->setText(tr("Running both models…"));
  } else if (optimizer_.running()) {
    verdict_->setText(tr("Updating…"));
  } else {
    verdict_->setText(possible ? tr("Not verified yet. Verify shows what this does to the outputs.")
                               : tr("There is nothing to verify."));
  }
}

}  // namespace tare::ui
