#include "ui/panels/size/size_page.h"

#include <QRegularExpression>
#include <QScrollArea>
#include <QStackedLayout>
#include <QTabBar>

#include "ui/common/state_stack.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/panels/size/breakdown_pane.h"
#include "ui/panels/size/cost_pane.h"
#include "ui/panels/size/findings_list.h"
#include "ui/panels/size/input_sizes_bar.h"
#include "ui/panels/size/ledger_bar.h"
#include "ui/panels/size/memory_pane.h"
#include "ui/panels/size/treemap_pane.h"

namespace tare::ui {

SizePage::SizePage(Document& document, SizeAnalysis& analysis, Costs& costs, Optimizer& optimizer,
                   GraphPage& graph)
    : analysis_(analysis),
      headline_(make_paragraph()),
      bar_(new LedgerBar),
      findings_(new FindingsList),
      treemap_(new TreemapPane(graph)),
      breakdown_(new BreakdownPane(graph)),
      body_(make_column()),
      states_(new StateStack(make_content(make_views(document, costs, graph)))) {
  make_column(this)->addWidget(states_);
  connect(&analysis, &SizeAnalysis::changed, this, &SizePage::refresh);
  connect(&document, &Document::model_changed, this, [this](bool fresh) {
    if (fresh) treemap_->set_accounts(nullptr);
  });
  connect(states_, &StateStack::retry_requested, &analysis, &SizeAnalysis::retry);
  connect(findings_, &FindingsList::retry_requested, &analysis, &SizeAnalysis::retry);
  connect(findings_, &FindingsList::fix_requested, &optimizer, &Optimizer::preview_fix);
}

QWidget* SizePage::make_views(Document& document, Costs& costs, GraphPage& graph) {
  auto* tabs = new QTabBar;
  tabs->setObjectName("size_views");
  tabs->setExpanding(false);
  for (const QString& title : {tr("Treemap"), tr("Breakdown"), tr("Memory"), tr("Cost")}) {
    tabs->addTab(title);
  }
  auto* sizes = new InputSizesBar(costs);
  auto* views = new QWidget;
  auto* stack = new QStackedLayout;
  QVBoxLayout* column = make_column(views);
  column->addWidget(tabs);
  column->addWidget(sizes);
  column->addLayout(stack, 1);
  stack->addWidget(treemap_);
  stack->addWidget(breakdown_);
  const int first_estimate = stack->addWidget(new MemoryPane(document, analysis_, costs));
  stack->addWidget(new CostPane(graph, analysis_, costs));
  sizes->hide();
  connect(tabs, &QTabBar::currentChanged, this, [=](int index) {
    stack->setCurrentIndex(index);
    sizes->setVisible(index >= first_estimate);
  });
  views->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
  views->setMinimumHeight(17 * fontMetrics().height());
  return views;
}

QWidget* SizePage::make_content(QWidget* views) {
  headline_->setObjectName("size_headline");
  scale_font(headline_, 1.35);
  body_->addWidget(findings_);
  body_->addWidget(views, 1);
  auto* content = new QWidget;
  fill_with_surface(content);
  QVBoxLayout* column = make_column(content, {14, 12, 14, 10}, 8);
  column->addWidget(headline_);
  column->addWidget(bar_);
  column->addLayout(body_, 1);

  auto* area = new QScrollArea;
  area->setWidget(content);
  area->setWidgetResizable(true);
  area->setFocusPolicy(Qt::NoFocus);
  return area;
}

void SizePage::showEvent(QShowEvent*) {
  refresh();
}

void SizePage::resizeEvent(QResizeEvent*) {
  const int digit = fontMetrics().horizontalAdvance('0');
  const bool wide = width() >= 150 * digit;
  body_->setDirection(wide ? QBoxLayout::LeftToRight : QBoxLayout::TopToBottom);
  body_->setSpacing(wide ? 20 : 2);
  findings_->setMinimumWidth(wide ? 60 * digit : 0);
  findings_->setMaximumWidth(wide ? 60 * digit : QWIDGETSIZE_MAX);
  findings_->set_compact(!wide);
}

void SizePage::refresh() {
  if (isVisible()) analysis_.request_remedies();
  const AccountsPtr& accounts = analysis_.accounts();
  breakdown_->set_analysis(accounts, analysis_.remedies());
  if (accounts) {
    show_accounts(accounts);
  } else {
    show_waiting(*states_, analysis_);
  }
}

void SizePage::show_accounts(const AccountsPtr& accounts) {
  // A line should not break between a number and its unit.
  static const QRegularExpression before_unit(R"((?<=\d) (?=\w?B\b))");
  QString headline = analysis_.headline().empty() ? size_text(accounts->ledger.total_bytes())
                                                  : display(analysis_.headline());
  headline_->setText(headline.replace(before_unit, QChar(QChar::Nbsp)));
  headline_->setToolTip(exact_size_text(accounts->ledger.total_bytes()));
  bar_->set_amounts(accounts->by_kind);
  treemap_->set_accounts(accounts);
  show_findings(accounts->ledger);
  states_->show_content();
}

void SizePage::show_findings(const Ledger& ledger) {
  const std::optional<JobFailure>& failure = analysis_.failure();
  if (ledger.model->origin().data_missing) {
    findings_->show_message(
        tr("Some of the model's weights are missing. This counts only the bytes that are there."));
  } else if (analysis_.remedies()) {
    findings_->show_remedies(analysis_.remedies(), ledger.total_bytes());
  } else if (failure) {
    findings_->show_message(tr("The fixes were not priced. %1").arg(sentence(failure->message)),
                            true);
  } else {
    findings_->show_message(tr("Pricing the fixes…"));
  }
}

void show_waiting(StateStack& states, const SizeAnalysis& analysis) {
  if (const std::optional<JobFailure>& failure = analysis.failure()) {
    states.show_message(SizePage::tr("The bytes were not counted"), sentence(failure->message),
                        true);
  } else {
    states.show_message(SizePage::tr("Counting bytes…"));
  }
}

}  // namespace tare::ui
