#include "ui/document/verify_session.h"

#include <QSettings>

#include "core/commands/measure.h"
#include "core/ir/queries.h"
#include "core/ir/replacements.h"

namespace tare::ui {
namespace {

constexpr auto verify_on_save_key = "verify_on_save";

bool changes_numbers(const History& history) {
  return history.fidelity() != Fidelity::exact || history.has_edits();
}

NodeFigures errors_by_node(const Model& model, const std::vector<Culprit>& culprits) {
  auto errors = std::make_shared<std::vector<double>>(model.node_limit());
  for (const Culprit& culprit : culprits) {
    if (culprit.cause.node) (*errors)[culprit.cause.node.index] += culprit.cause.error;
  }
  return errors;
}

}  // namespace

std::vector<Culprit> culprits_in(const Model& shown, const Verification& verification) {
  std::vector<Culprit> culprits;
  for (Cause cause : verification.causes) {
    cause.node = tare::successor_of(shown, cause.node);
    if (cause.node) cause.name = node_label(shown, cause.node);
    culprits.push_back({std::move(cause)});
  }
  return culprits;
}

Verification failed_verification(const JobFailure& failure) {
  std::string reason = failure.message.toStdString();
  if (reason.ends_with('.')) reason.pop_back();
  return {.reason = reason};
}

VerifySession::VerifySession(Document& document, Optimizer& optimizer, RunInputs& inputs)
    : document_(document),
      optimizer_(optimizer),
      inputs_(inputs),
      job_(document.jobs(), tr("Verifying")) {
  // The optimizer also tells of every change of the model.
  connect(&optimizer, &Optimizer::changed, this, &VerifySession::follow_optimizer);
  connect(&inputs, &RunInputs::choice_changed, this, [this] {
    forget();
    follow_optimizer();
  });
}

bool VerifySession::runs_on_save() {
  return QSettings().value(verify_on_save_key, true).toBool();
}

void VerifySession::set_runs_on_save(bool runs) {
  QSettings().setValue(verify_on_save_key, runs);
}

bool VerifySession::can_verify(Subject subject) const {
  return subject == Subject::preview ? optimizer_.can_apply()
                                     : !document_.history().steps().empty();
}

std::optional<VerifySession::Subject> VerifySession::inexact_subject() const {
  if (optimizer_.can_apply() && fidelity_of(optimizer_.preview()->outcome) != Fidelity::exact)
    return Subject::preview;
  return changes_numbers(document_.history()) ? std::optional(Subject::changes) : std::nullopt;
}

void VerifySession::start(Subject subject) {
  if (!can_verify(subject)) return;
  forget();
  is_due_ = false;
  subject_ = subject;
  const History& so_far = document_.history();
  job_.start(
      [history = subject == Subject::preview ? so_far.after(optimizer_.preview()->outcome) : so_far,
       choice = inputs_.choice()](Progress& progress) {
        commands::VerifyRequest request{history};
        request.options.inputs = choice.options(*history.model());
        request.options.by_node = changes_numbers(history);
        return run(request, progress);
      },
      [this](Verification result) { set_result(std::move(result), subject_); },
      [this](const JobFailure& failure) {
        if (failure.cancelled) return clear();
        set_result(failed_verification(failure), subject_);
      });
  emit changed();
}

void VerifySession::clear() {
  is_due_ = false;
  forget();
  is_stopped_ = true;
  emit changed();
}

void VerifySession::set_continuous(bool continuous) {
  if (std::exchange(is_continuous_, continuous) == continuous || !continuous) return;
  is_stopped_ = false;
  resume();
}

void VerifySession::set_result(Verification result, Subject subject) {
  job_.drop();
  is_due_ = false;
  result_ = std::move(result);
  subject_ = subject;
  culprits_ = culprits_in(*model_, *result_);
  document_.set_errors(result_->result ? errors_by_node(*model_, culprits_) : nullptr);
  list_culprits();
  emit changed();
}

bool VerifySession::can_spare() const {
  return subject_ == Subject::preview && optimizer_.is_lossy();
}

void VerifySession::set_spared(const std::string& name, bool spared) {
  const auto is_named = [&](const Culprit& culprit) { return culprit.cause.name == name; };
  const auto found = std::ranges::find_if(culprits_, is_named);
  if (!can_spare() || found == culprits_.end()) return;
  if (std::ranges::count(spared_, name, &Cause::name) == 0) spared_.push_back(found->cause);
  is_due_ = true;
  optimizer_.set_spared(name, spared);
}

void VerifySession::follow_optimizer() {
  if (std::exchange(model_, document_.model()) != model_) {
    is_due_ = false;
    spared_.clear();
    forget();
  }
  // A preview may also be replaced without a run, by one that a card has measured.
  const bool is_replaced = std::exchange(preview_, optimizer_.preview()) != optimizer_.preview();
  if ((optimizer_.running() || is_replaced) &&
      (subject_ == Subject::preview || (is_continuous_ && optimizer_.is_lossy())))
    forget();
  if (is_due_) list_culprits();
  resume();
  emit changed();
}

void VerifySession::forget() {
  job_.drop();
  result_.reset();
  is_stopped_ = false;
  if (!is_due_) culprits_.clear();
  document_.set_errors(nullptr);
}

void VerifySession::resume() {
  if (result_ || job_.running() || is_stopped_ || optimizer_.running()) return;
  if (is_due_) {
    start(Subject::preview);
    // With all spared, there may be nothing left to verify.
    is_due_ = false;
  } else if (const std::optional<Subject> subject = inexact_subject(); subject && is_continuous_) {
    start(*subject);
  }
}

/// Adds the spared nodes in their old places, where the user can take that back.
void VerifySession::list_culprits() {
  if (!can_spare()) return;
  for (const Cause& cause : spared_) {
    const auto is_it = [&](const Culprit& culprit) { return culprit.cause.name == cause.name; };
    if (optimizer_.spares(cause.name) && std::ranges::none_of(culprits_, is_it))
      culprits_.push_back({cause});
  }
  for (Culprit& culprit : culprits_) culprit.is_spared = optimizer_.spares(culprit.cause.name);
  std::ranges::stable_sort(culprits_, std::greater(),
                           [](const Culprit& culprit) { return culprit.cause.error; });
}

}  // namespace tare::ui
