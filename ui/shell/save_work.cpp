#include "ui/shell/save_work.h"

#include "ui/shell/notices.h"

namespace tare::ui {

SaveJobResult run_save(const SaveJob& request, std::span<const SavedModel> on_disk,
                       const std::optional<InputChoice>& inputs, const SkippableStep& verifying,
                       Progress& progress) {
  using commands::Verify;
  const Snapshot& model = request.history.model();
  const bool optimizes = request.kind == SaveJob::Kind::optimized;
  commands::SaveOptions options{.overwrite = request.overwrite};
  if (inputs) {
    options.verify = optimizes ? Verify::always : Verify::if_lossy;
    options.verification.inputs = inputs->options(*model);
    options.verification.skipped = [&verifying] { return verifying.skipped->load(); };
  } else if (std::ranges::any_of(request.recipe.passes, &Pass::takes_precision_plan)) {
    options.verification.inputs = request.calibration.options(*model);
  }
  commands::OptimizeResult done{.history = request.history};
  const std::vector<SavedModel> states(on_disk.begin(), on_disk.end());
  if (optimizes) {
    done = run(
        commands::OptimizeRequest{request.history, request.recipe, request.path, request.storage,
                                  options, states, std::nullopt, request.study},
        progress);
  } else {
    done.outcome.plan = plan_write(model, request.path, request.storage);
    done.save =
        run(commands::SaveRequest{request.history, done.outcome.plan, options, states}, progress);
  }
  const commands::SaveResult& save = done.save;
  save.throw_if_failed();
  if (save.status == commands::SaveResult::Status::needs_consent)
    return {.needs_consent = save.source_at_risk};

  SaveJobResult result{.verification = verdict_of(save)};
  if (optimizes) result.outcome = done.outcome;
  if (!save.saved()) {
    result.notice = refused_notice(request.path, result.verification);
    return result;
  }
  result.saved.emplace(done.history, done.outcome.plan);
  result.notice = optimizes ? optimized_notice(done)
                            : model_saved_notice(done.history, done.outcome.plan, save);
  return result;
}

}  // namespace tare::ui
