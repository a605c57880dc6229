#include "ui/document/verify_session.h"

#include <QSettings>

#include "core/commands/measure.h"

namespace tare::ui {
namespace {

constexpr auto verify_on_save_key = "verify_on_save";

}  // namespace

VerifyOptions VerifyInputs::options(const Model& model) const {
  VerifyOptions options{{.inputs = {.sizes = sizes}}};
  const InputSizes open = input_sizes(model);
  std::erase_if(options.inputs.sizes, [&](const auto& size) { return !open.contains(size.first); });
  if (!file.empty()) options.inputs.sources = {{.path = file}};
  return options;
}

VerifySession::VerifySession(Document& document, Optimizer& optimizer)
    : document_(document), optimizer_(optimizer), job_(document.jobs(), tr("Verifying")) {
  connect(&document, &Document::model_changed, this, [this](bool fresh) {
    if (fresh) inputs_ = {};
    clear();
  });
  connect(&optimizer, &Optimizer::changed, this, &VerifySession::follow_optimizer);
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

void VerifySession::start(Subject subject) {
  if (!can_verify(subject)) return;
  subject_ = subject;
  result_.reset();
  const History& so_far = document_.history();
  job_.start(
      [history = subject == Subject::preview ? so_far.after(optimizer_.preview()->outcome) : so_far,
       inputs = inputs_](Progress& progress) {
        return run(commands::VerifyRequest{history, nullptr, inputs.options(*history.model())},
                   progress);
      },
      [this](Verification result) { set_result(std::move(result), subject_); },
      [this](const JobFailure& failure) {
        if (failure.cancelled) return clear();
        std::string reason = failure.message.toStdString();
        if (reason.ends_with('.')) reason.pop_back();
        set_result({.reason = reason}, subject_);
      });
  emit changed();
}

void VerifySession::clear() {
  job_.drop();
  result_.reset();
  emit changed();
}

void VerifySession::set_result(Verification result, Subject subject) {
  job_.drop();
  result_ = std::move(result);
  subject_ = subject;
  emit changed();
}

void VerifySession::follow_optimizer() {
  if (subject_ == Subject::preview && optimizer_.running()) return clear();
  emit changed();
}

}  // namespace tare::ui
