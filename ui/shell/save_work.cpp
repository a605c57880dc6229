#include "ui/shell/save_work.h"

#include "ui/shell/notices.h"

namespace tare::ui {

SaveResult run_save(const SaveRequest& request, std::span<const SavedModel> on_disk,
                    const std::optional<VerifyInputs>& inputs, const SkippableStep& verifying,
                    Progress& progress) {
  const Snapshot& model = request.history.model();
  const PreviewPtr preview =
      request.kind == SaveRequest::Kind::optimized
          ? make_preview(model, request.recipe, request.path, progress, request.storage)
          : nullptr;
  const History history = preview ? request.history.after(preview->outcome) : request.history;
  const WritePlan plan =
      preview ? preview->outcome.plan : plan_write(model, request.path, request.storage);
  const SaveRules rules(history, plan, on_disk);
  if (rules.source_at_risk() && request.overwrite == Overwrite::no)
    return {.needs_consent = rules.source_at_risk()};

  const bool needs_verdict = preview || rules.source_at_risk();
  std::optional<VerifyOptions> options;
  if (inputs && needs_verdict) {
    options = inputs->options(*model);
    options->skipped = [&verifying] { return verifying.skipped->load(); };
  }
  const VerifiedSave save = save_history(history, plan, rules, request.overwrite,
                                         options ? &*options : nullptr, progress);
  SaveResult result{.preview = preview, .verification = save.verification};
  if (!save.saved) {
    result.notice = refused_notice(request.path, save.verification);
    return result;
  }
  result.saved.emplace(history, plan);
  result.notice = preview ? optimized_notice(history, preview->outcome, save)
                          : model_saved_notice(history, plan, save, needs_verdict);
  return result;
}

}  // namespace tare::ui
