#include <deque>

#include <tare/optimize.h>

#include "app/library/bridge.h"
#include "core/ir/validate.h"
#include "core/pipeline/options.h"
#include "core/pipeline/registry.h"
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
      Bridge::run(static_cast<const AdoptedPass*>(context.pass)->own, context);
    };
  }
  AdoptedPass(const AdoptedPass&) = delete;
  AdoptedPass& operator=(const AdoptedPass&) = delete;

  api::Pass own;
};

/// Without `options` nothing is run.
VerifiedSave save_by_rules(const History& history, const WritePlan& plan, Overwrite overwrite,
                           const VerifyOptions* options) {
  return guarded([&] {
    const SavedModel source(history.opened());
    Progress progress;
    try {
      return save_history(history, plan, SaveRules(history, plan, {&source, 1}),
                          static_cast<tare::Overwrite>(overwrite), options, progress);
    } catch (const OverwriteRefused& refusal) {
      fail("{}. Choose another target, or pass Overwrite::yes", refusal.what());
    }
  });
}

}  // namespace

struct Preview::State {
  explicit State(Model model) : original(std::move(model)) {}

  /// Keeps the passes of earlier previews, which the history points to.
  Model original;
  /// The outcome points to them.
  std::deque<AdoptedPass> passes;
  Outcome outcome;
  History history;
};

Preview::Preview(const Model& model, const Recipe& recipe, const std::filesystem::path& target) {
  const auto state = std::make_shared<State>(model);
  guarded([&] {
    tare::Recipe chosen{.keep = {.globs = recipe.keep}, .measures_loss = true};
    for (const Pass& pass : recipe.passes)
      chosen.passes.push_back(&state->passes.emplace_back(pass));
    const auto built_in = choose_passes({recipe.preset, {}, recipe.with, recipe.skip});
    chosen.passes.insert(chosen.passes.end(), built_in.begin(), built_in.end());
    chosen.options = parse_options(recipe.set, built_in);
    Progress progress;
    state->outcome = optimize(Bridge::unwrap(model), chosen, target, progress);
    validate(*state->outcome.model);
    state->history = Bridge::history_of(model).after(state->outcome);
  });
  state_ = state;
}

Model Preview::model() const {
  return Bridge::wrap(state_->history, state_);
}

uint64_t Preview::bytes_before() const {
  return state_->outcome.before.file_bytes;
}

uint64_t Preview::bytes_after() const {
  return state_->outcome.after.file_bytes;
}

std::string Preview::report() const {
  return to_text(OptimizeReport{state_->outcome, true, state_->outcome.plan.notes});
}

std::string Preview::report_json() const {
  return to_json(OptimizeReport{state_->outcome, true, state_->outcome.plan.notes});
}

std::vector<std::string> Preview::save(Overwrite overwrite) const {
  return save_by_rules(state_->history, state_->outcome.plan, overwrite, nullptr).notes;
}

Verification Preview::save_verified(Overwrite overwrite) const {
  const VerifyOptions options;
  const VerifiedSave saved =
      save_by_rules(state_->history, state_->outcome.plan, overwrite, &options);
  const tare::Verification& found = saved.verification;
  using Found = tare::Verification::Verdict;
  return {found.verdict == Found::passed      ? Verdict::passed
          : found.verdict == Found::different ? Verdict::different
                                              : Verdict::not_verified,
          summarize(found), saved.notes};
}

}  // namespace tare::api
