#include "ui/panels/size/headline_bar.h"

#include <QFrame>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/graph_session.h"

namespace tare::ui {

HeadlineBar::HeadlineBar(SizeAnalysis& analysis, GraphSession& graph)
    : analysis_(analysis), graph_(graph), headline_(new ElidedLabel("", Qt::ElideRight)) {
  fill_with_surface(this);
  headline_->setObjectName("first_headline");
  auto* details = new QPushButton(tr("Explain"));
  details->setObjectName("explain_size");
  details->setProperty("compact", true);
  details->setFocusPolicy(Qt::TabFocus);
  details->setToolTip(tr("Show where the bytes go, and what can be saved"));

  auto* shrink = new QPushButton(tr("Shrink…"));
  shrink->setObjectName("show_outcomes");
  shrink->setProperty("compact", true);
  shrink->setFocusPolicy(Qt::TabFocus);
  shrink->setToolTip(tr("Show the outcomes to choose from, with their size, error and speed"));
  connect(shrink, &QPushButton::clicked, this, &HeadlineBar::outcomes_requested);

  QHBoxLayout* row = make_row(nullptr, {12, 4, 6, 4}, 6);
  row->addWidget(headline_, 1);
  row->addWidget(details);
  row->addWidget(shrink);
  QVBoxLayout* column = make_column(this);
  column->addLayout(row);
  column->addWidget(make_rule());

  connect(details, &QPushButton::clicked, this, &HeadlineBar::details_requested);
  connect(&analysis, &SizeAnalysis::changed, this, &HeadlineBar::refresh);
  // The end of any job, since laying out may also fail. Queued, because refreshing starts one.
  connect(&graph.document().jobs(), &Jobs::changed, this, &HeadlineBar::refresh,
          Qt::QueuedConnection);
}

void HeadlineBar::showEvent(QShowEvent*) {
  refresh();
}

void HeadlineBar::refresh() {
  if (isVisible() && !graph_.busy()) analysis_.request_headline();
  if (!analysis_.headline().empty()) {
    headline_->setText(display(analysis_.headline()));
  } else if (const std::optional<JobFailure>& failure = analysis_.failure()) {
    headline_->setText(tr("The bytes were not counted. %1").arg(sentence(failure->message)));
  } else {
    headline_->setText(tr("Counting bytes…"));
  }
}

}  // namespace tare::ui
