#include "ui/panels/measure/measure_pane.h"

#include <cmath>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/graph_session.h"
#include "ui/panels/measure/culprit_list.h"
#include "ui/panels/measure/inputs_text.h"
#include "ui/panels/measure/verification_view.h"

namespace tare::ui {
namespace {

/// On one line where the outputs have an error and a bound; otherwise the whole verdict.
QString short_verdict(const Verification& verification) {
  const bool is_by_error = verification.error && verification.result &&
                           std::isfinite(verification.max_error.value_or(INFINITY));
  const bool is_too_large = verification.error > verification.max_error;
  if (!is_by_error || (verification.verdict != Verification::Verdict::passed && !is_too_large))
    return display(summarize(verification));
  return (is_too_large ? MeasurePane::tr("%1 is above the %2 allowed")
                       : MeasurePane::tr("%1 is within the %2 allowed"))
      .arg(error_text(*verification.error), error_text(*verification.max_error));
}

}  // namespace

MeasurePane::MeasurePane(GraphSession& graph, Optimizer& optimizer, VerifySession& verifier)
    : graph_(graph),
      optimizer_(optimizer),
      verifier_(verifier),
      profiler_(new Profiler(graph.document(), optimizer, verifier.inputs(), this)),
      title_(make_label({}, "heading")),
      status_(make_paragraph()),
      time_(make_label()),
      again_(new QPushButton(tr("Measure Again"))),
      details_(new QPushButton(tr("Details…"))),
      culprits_(new CulpritList) {
  status_->setObjectName("measure_status");
  again_->setObjectName("measure_again");
  details_->setObjectName("measure_details");
  details_->setToolTip(tr("Show the error of each output"));
  for (QPushButton* button : {again_, details_}) button->setProperty("compact", true);
  culprits_->setFixedHeight(9 * fontMetrics().height() + 10);
  QToolButton* close = make_icon_button("close", tr("Colour by operator again"));

  QHBoxLayout* row = make_row(nullptr, {10, 4, 4, 4}, 8);
  row->addWidget(title_);
  row->addWidget(status_, 1);
  row->addWidget(time_);
  row->addWidget(again_);
  row->addWidget(details_);
  row->addWidget(close);
  QVBoxLayout* column = make_column(this);
  column->addWidget(make_rule());
  column->addLayout(row);
  column->addWidget(culprits_);

  connect(close, &QToolButton::clicked, this, [&graph] { graph.set_colouring(Colouring::kind); });
  connect(again_, &QPushButton::clicked, this, &MeasurePane::measure_again);
  connect(details_, &QPushButton::clicked, this, &MeasurePane::details_requested);
  connect(culprits_, &CulpritList::node_chosen, this,
          [&graph](NodeId node) { graph.document().reveal(node); });
  connect(culprits_, &CulpritList::spare_requested, &verifier, &VerifySession::set_spared);
  connect(&graph, &GraphSession::colouring_changed, this, &MeasurePane::follow_colouring);
  connect(profiler_, &Profiler::changed, this, &MeasurePane::refresh);
  connect(&verifier, &VerifySession::changed, this, &MeasurePane::refresh);
  hide();
}

void MeasurePane::follow_colouring() {
  const Colouring colouring = graph_.appearance().colouring;
  setVisible(is_measured(colouring) && colouring != Colouring::bits);
  profiler_->set_wanted(colouring == Colouring::time);
  verifier_.set_continuous(colouring == Colouring::error);
  refresh();
}

void MeasurePane::refresh() {
  if (graph_.appearance().colouring == Colouring::time) show_time();
  if (graph_.appearance().colouring == Colouring::error) show_error();
}

void MeasurePane::show_time() {
  title_->setText(tr("Time"));
  time_->clear();
  culprits_->hide();
  details_->hide();
  again_->setVisible(profiler_->profile() || profiler_->failure());
  if (const std::optional<Profile>& profile = profiler_->profile()) {
    const QString sizes = assignments_text(profile->sizes);
    const QString time = seconds_text(profile->seconds);
    say(sizes.isEmpty() ? tr("One run of the open model takes %1.").arg(time)
                        : tr("One run of the open model takes %1, with %2.").arg(time, sizes),
        "");
  } else if (const std::optional<JobFailure>& failure = profiler_->failure()) {
    say(tr("Not measured. %1").arg(sentence(display(failure->message.toStdString()))),
        failure->cancelled ? "muted" : "danger");
  } else {
    say(tr("Running the model…"));
  }
}

void MeasurePane::show_error() {
  const std::optional<Verification>& result = verifier_.result();
  const bool is_waiting = verifier_.running() || optimizer_.running();
  title_->setText(tr("Error"));
  culprits_->setVisible(!verifier_.culprits().empty());
  culprits_->show_culprits(verifier_.culprits(), verifier_.can_spare());
  time_->setText(result ? time_text(*result) : QString());
  set_style_property(time_, "role", result && result->is_slower() ? "warning" : "muted");
  details_->setVisible(result.has_value());
  again_->setVisible(!result && !is_waiting && verifier_.inexact_subject());
  if (result) {
    say(short_verdict(*result), verdict_role(result->verdict));
  } else if (is_waiting) {
    say(optimizer_.running() ? tr("Updating the preview…") : tr("Running both models…"));
  } else if (verifier_.inexact_subject()) {
    say(tr("Not measured."));
  } else {
    say(
        tr("There is none: neither the preview nor the open model changes a number. Choose a "
           "lossy preset in the Optimize panel."));
  }
}

void MeasurePane::say(const QString& text, const char* role) {
  status_->setText(text);
  set_style_property(status_, "role", role);
}

void MeasurePane::measure_again() {
  if (graph_.appearance().colouring == Colouring::time) return profiler_->restart();
  if (const auto subject = verifier_.inexact_subject()) verifier_.start(*subject);
}

}  // namespace tare::ui
