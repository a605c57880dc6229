#include <deque>

#include <tare/optimize.h>

#include "app/library/bridge.h"
#include "core/commands/choices.h"
#include "core/ir/validate.h"
#include "core/report/optimize_report.h"

namespace tare::api {
namespace {

/// A caller's pass, as the core runs it.
struct AdoptedPass : tare::Pass {
  explicit AdoptedPass(api::Pass pass) : own(std::move(pass)) {
    if (!own.run) fail<Error>("the pass \"{}\" has nothing to run", own.name);
    name = own.name;
    fidelity = static_cast<tare::Fidelity>(own.fidelity);
    stage = own.fidelity == Fidelity::lossy ? Stage::precision : Stage::graph;
    run = [](const PassContext& context) {
      Bridge::run(static_cast<const AdoptedPass&>(context.pass).own, context);
    };
  }
  AdoptedPass(const AdoptedPass&) = delete;
  AdoptedPass& operator=(const AdoptedPass&) = delete;

  api::Pass own;
};

commands::SaveResult save_preview(const commands::OptimizeResult& preview, Overwrite overwrite,
                                  commands::Verify verify) {
  return guarded([&] {
    Progress progress;
    const commands::SaveRequest request{
        preview.history,
        preview.outcome.plan,
        {.overwrite = static_cast<commands::Overwrite>(overwrite), .verify = verify}};
    commands::SaveResult result = run(request, progress);
    result.throw_if_failed();
    if (result.status == commands::SaveResult::Status::needs_consent)
      fail("{}. Choose another target, or pass Overwrite::yes", result.failure);
    return result;
  });
}

}  // namespace

struct Preview::State {
  explicit State(Model model) : original(std::move(model)) {}

  /// Keeps the passes of earlier previews, which the history points to.
  Model original;
  /// The outcome points to them.
  std::deque<AdoptedPass> passes;
  commands::OptimizeResult result;
};

Preview::Preview(const Model& model, const Recipe& recipe, const std::filesystem::path& target) {
  const auto state = std::make_shared<State>(model);
  guarded([&] {
    tare::Recipe chosen = commands::make_recipe(
        {{recipe.preset, {}, recipe.with, recipe.skip}, recipe.keep, recipe.set});
    auto next = chosen.passes.begin();
    for (const Pass& pass : recipe.passes)
      next = chosen.passes.insert(next, &state->passes.emplace_back(pass)) + 1;
    Progress progress;
    state->result = run(commands::OptimizeRequest{.history = Bridge::history_of(model),
                                                  .recipe = chosen,
                                                  .destination = target,
                                                  .save = {.dry_run = true}},
                        progress);
    validate(*state->result.outcome.model);
  });
  state_ = state;
}

Model Preview::model() const {
  return Bridge::wrap(state_->result.history, state_);
}

uint64_t Preview::bytes_before() const {
  return state_->result.outcome.before.file_bytes;
}

uint64_t Preview::bytes_after() const {
  return state_->result.outcome.after.file_bytes;
}

std::string Preview::report() const {
  return to_text(state_->result);
}

std::string Preview::report_json() const {
  return to_json(state_->result);
}

std::vector<std::string> Preview::save(Overwrite overwrite) const {
  return save_preview(state_->result, overwrite, commands::Verify::never).notes;
}

Verification Preview::save_verified(Overwrite overwrite) const {
  const commands::SaveResult saved =
      save_preview(state_->result, overwrite, commands::Verify::always);
  const tare::Verification& found = *saved.verification();
  using Found = tare::Verification::Verdict;
  return {found.verdict == Found::passed      ? Verdict::passed
          : found.verdict == Found::different ? Verdict::different
                                              : Verdict::not_verified,
          summarize(found), saved.saved() ? saved.notes : std::vector<std::string>()};
}

}  // namespace tare::api
