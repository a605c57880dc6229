#include "ui/panels/target/target_page.h"

#include <QCheckBox>
#include <QComboBox>

#include "core/base/error.h"
#include "core/report/check_report.h"
#include "ui/common/question.h"
#include "ui/common/row_view.h"
#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/target/target_findings_model.h"

namespace tare::ui {
namespace {

std::shared_ptr<const Marks> finding_marks(const commands::CheckResult& result) {
  auto marks = std::make_shared<Marks>();
  for (const TargetFinding& finding : result.findings) {
    if (finding.effect < Effect::unknown) continue;
    const Mark mark{
        finding.effect == Effect::fails ? Change::Action::removed : Change::Action::changed,
        std::string(effect_heading(finding.effect)) + ": " + finding.reason, true};
    // The worst comes first, and stays.
    for (const NodeId node : finding.nodes) marks->nodes.try_emplace(node, mark);
  }
  marks->are_findings = true;
  return marks;
}

}  // namespace

TargetPage::TargetPage(Document& document, Optimizer& optimizer)
    : document_(document),
      optimizer_(optimizer),
      job_(document.jobs(), tr("Checking against the target")),
      model_(new TargetFindingsModel(this)),
      targets_(new QComboBox),
      marks_(new QCheckBox(tr("Mark on the graph"))),
      problem_(make_paragraph({}, "danger")),
      headline_(make_paragraph()),
      detail_(make_paragraph({}, "muted")),
      states_(new StateStack(make_content())) {
  fill_with_surface(this);
  problem_->setObjectName("target_problem");
  problem_->setContentsMargins(14, 0, 12, 6);
  problem_->hide();
  QVBoxLayout* column = make_column(this);
  column->addLayout(make_choice_row());
  column->addWidget(problem_);
  column->addWidget(states_, 1);

  connect(&optimizer, &Optimizer::changed, this, &TargetPage::follow_recipe);
  connect(states_, &StateStack::retry_requested, this, &TargetPage::restart);
  connect(&document, &Document::model_changed, this, [this](bool fresh) {
    // Another file is checked only if the user asks again.
    if (fresh) is_wanted_ = false;
    restart();
  });
  follow_recipe();
}

QLayout* TargetPage::make_choice_row() {
  targets_->setObjectName("target");
  targets_->setAccessibleName(tr("Target"));
  targets_->setToolTip(tr("What the model must run on. The passes avoid what it lacks"));
  targets_->setSizeAdjustPolicy(QComboBox::AdjustToContents);
  for (const std::string_view name : target_names())
    targets_->addItem(display(name), QByteArray::fromStdString(std::string(name)));
  connect(targets_, &QComboBox::activated, this,
          [this] { choose(targets_->currentData().toByteArray().toStdString()); });

  auto* file = new QPushButton(tr("From File…"));
  file->setObjectName("target_file");
  file->setToolTip(tr("Take the facts about another runtime from a file of your own"));
  connect(file, &QPushButton::clicked, this, [this] {
    ask_file_to_open(
        this,
        {tr("Choose a Target"), from_path(document_.path().parent_path()), tr("Targets (*.json)")},
        [this](const QString& path) { choose(to_path(path)); });
  });

  marks_->setObjectName("target_marks");
  marks_->setToolTip(tr("Outline the nodes of the findings, while no preview is shown"));
  marks_->setChecked(true);
  connect(marks_, &QCheckBox::toggled, this, &TargetPage::publish_marks);

  QHBoxLayout* row = make_row(nullptr, {14, 10, 12, 6}, 8);
  row->addWidget(make_label(tr("Target")));
  row->addWidget(targets_);
  row->addWidget(file);
  row->addStretch();
  row->addWidget(marks_);
  return row;
}

QWidget* TargetPage::make_content() {
  headline_->setObjectName("target_headline");
  scale_font(headline_, 1.35);
  auto* view = new RowView(model_, tr("Findings for the target"));
  view->setObjectName("target_findings");
  view->set_column_widths({0, 17, 7, 0});
  view->wrap_groups();
  // A finding opens to show its nodes, and a node leads to the graph.
  connect(view, &RowView::chosen, this, [this, view](const QModelIndex& index) {
    if (const NodeId node = model_->node_at(index)) return document_.reveal(node);
    view->expand(index.siblingAtColumn(0));
  });

  auto* content = new QWidget;
  QVBoxLayout* top = make_column(nullptr, {14, 4, 12, 10}, 2);
  top->addWidget(headline_);
  top->addWidget(detail_);
  QVBoxLayout* column = make_column(content);
  column->addLayout(top);
  column->addWidget(view, 1);
  return content;
}

void TargetPage::showEvent(QShowEvent* event) {
  if (!std::exchange(is_wanted_, true)) restart();
  QWidget::showEvent(event);
}

void TargetPage::choose(const std::string& name) {
  Recipe recipe = optimizer_.recipe();
  try {
    recipe.target = &find_target(name);
  } catch (const Error& error) {
    problem_->setText(sentence(display(error.what())));
    problem_->show();
    target_ = nullptr;
    return follow_recipe();
  }
  problem_->hide();
  optimizer_.set_recipe(std::move(recipe));
}

void TargetPage::follow_recipe() {
  if (std::exchange(target_, optimizer_.recipe().target) == optimizer_.recipe().target) return;
  const QByteArray name = QByteArray::fromStdString(target_->name);
  if (targets_->findData(name) < 0) targets_->addItem(file_name(target_->name), name);
  targets_->setCurrentIndex(targets_->findData(name));
  restart();
}

void TargetPage::restart() {
  job_.drop();
  result_ = nullptr;
  model_->set_result(nullptr);
  publish_marks();
  states_->show_message(tr("Checking…"));
  if (is_wanted_ && document_.model()) start_check(false);
}

/// The findings come at once, and their cures, for which passes are tried, after them.
void TargetPage::start_check(bool finds_cures) {
  job_.start([request = commands::CheckRequest{document_.model(), target_, finds_cures}](
                 Progress& progress) { return run(request, progress); },
             [this, finds_cures](commands::CheckResult result) {
               result_ = std::make_shared<const commands::CheckResult>(std::move(result));
               show_result();
               if (!finds_cures && result_->worst() >= Effect::unknown) start_check(true);
             },
             [this](const JobFailure& failure) {
               if (result_) return;
               states_->show_message(tr("The model was not checked"), sentence(failure.message),
                                     true);
             });
}

void TargetPage::show_result() {
  const std::string& untold = target_->table().untold;
  headline_->setText(display(summarize(*result_)));
  QStringList sentences;
  if (target_->steers_passes && result_->worst() >= Effect::cpu)
    sentences << tr("The preview includes the cures that are passes.");
  if (!untold.empty()) sentences << tr("Not checked: %1").arg(display(untold));
  detail_->setText(sentences.join(' '));
  model_->set_result(result_);
  states_->show_content();
  publish_marks();
}

void TargetPage::publish_marks() {
  document_.set_finding_marks(result_ && marks_->isChecked() ? finding_marks(*result_) : nullptr);
}

}  // namespace tare::ui
