#include "core/pipeline/pass_runner.h"

#include <algorithm>
#include <deque>
#include <numeric>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/ir/validate.h"
#include "core/passes/precision/quantizing.h"
#include "core/pipeline/options.h"
#include "core/rewrite/declarations.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

/// Passes that undo each other, as a library's own may, would never stop. So the worklist ends
/// after this many changes in a row that left neither fewer nodes nor fewer bytes than ever before.
constexpr size_t most_fruitless_changes = 256;

void file_changes(Edit& edit, PassReport& report) {
  for (std::string& note : edit.notes) {
    if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(std::move(note));
  }
  // Skips are found again on every run, and only the last run's still hold.
  report.skips.clear();
  report.changes.reserve(report.changes.size() + edit.changes.size());
  for (Change& change : edit.changes) {
    (change.action == Change::Action::skipped ? report.skips : report.changes)
        .push_back(std::move(change));
  }
}

int64_t spare_bytes(const Outcome& outcome, const Pass& pass) {
  const auto original = static_cast<int64_t>(outcome.before.file_bytes);
  const int64_t saved = original - static_cast<int64_t>(outcome.plan.total_bytes());
  int64_t share = original / 100;
  for (const PassReport& report : outcome.passes) {
    if (report.pass == &pass) share += std::min<int64_t>(0, report.saved_bytes);
  }
  return std::max<int64_t>(0, std::min(saved, share));
}

bool is_whole(const Model& model) {
  try {
    validate(model);
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

PassRunner::PassRunner(Outcome& outcome, const Recipe& recipe, const WriteOptions& options,
                       Progress& progress)
    : outcome_(outcome),
      source_(outcome.model),
      recipe_(recipe),
      target_(*recipe.target),
      options_(options),
      progress_(progress),
      worker_({.runtime = recipe.runtime}),
      most_bytes_(std::max(outcome.before.file_bytes, outcome.plan.total_bytes())) {}

PassRunner::Reports PassRunner::reports_where(const std::function<bool(const Pass&)>& test) const {
  Reports reports;
  for (PassReport& report : outcome_.passes) {
    if (test(*report.pass)) reports.push_back(&report);
  }
  return reports;
}

PassRunner::Reports PassRunner::reports_of(Stage stage) const {
  return reports_where([&](const Pass& pass) { return pass.stage == stage; });
}

void PassRunner::run_all() {
  run_before(nullptr);
  run_from(nullptr, nullptr);
}

void PassRunner::run_before(const Pass* pass) {
  run_to_fixed_point(reports_of(Stage::graph));
  for (PassReport* report : reports_of(Stage::precision)) {
    if (report->pass == pass) break;
    run(*report);
  }
}

PrecisionSurvey PassRunner::survey(const Pass& pass) {
  PrecisionSurvey found;
  apply(pass, &found);
  return found;
}

void PassRunner::run_from(const Pass* pass, const PrecisionPlan* plan) {
  const Reports precision = reports_of(Stage::precision);
  for (auto next = std::ranges::find(precision, pass, &PassReport::pass); next != precision.end();
       ++next) {
    precisions_ = (*next)->pass == pass ? plan : nullptr;
    run(**next);
  }
  precisions_ = nullptr;
  const bool lost_precision = std::ranges::any_of(
      outcome_.steps, [](const Step& step) { return step.pass->fidelity == Fidelity::lossy; });
  // Shorter names let passes go on that stopped because the file would grow. After a lossy pass,
  // only merging and pruning run again: the others would read every converted weight once more.
  Reports last = reports_of(Stage::finish);
  const Reports again = reports_where([&](const Pass& pass) {
    return pass.stage == Stage::graph && (lost_precision ? pass.tidies : !last.empty());
  });
  last.insert(last.end(), again.begin(), again.end());
  run_to_fixed_point(last);
  for (PassReport* report : reports_of(Stage::notes)) run(*report);
}

void PassRunner::run_to_fixed_point(const Reports& reports) {
  // Those that have not seen the current model yet, by their place in `reports`.
  std::deque<size_t> worklist(reports.size());
  std::iota(worklist.begin(), worklist.end(), 0);
  uint64_t fewest_bytes = outcome_.plan.total_bytes();
  size_t fewest_nodes = outcome_.model->node_count();
  size_t fruitless = 0;
  while (!worklist.empty()) {
    const size_t current = worklist.front();
    worklist.pop_front();
    if (!run(*reports[current])) continue;

    const uint64_t bytes = outcome_.plan.total_bytes();
    const size_t nodes = outcome_.model->node_count();
    fruitless = bytes < fewest_bytes || nodes < fewest_nodes ? 0 : fruitless + 1;
    fewest_bytes = std::min(fewest_bytes, bytes);
    fewest_nodes = std::min(fewest_nodes, nodes);
    if (fruitless == most_fruitless_changes) {
      reports[current]->notes.emplace_back(
          "The passes kept changing the model to no gain, and were stopped.");
      return;
    }
    // The waiting ones follow `current` in turn, so the others join behind them.
    while (worklist.size() < reports.size())
      worklist.push_back((current + 1 + worklist.size()) % reports.size());
  }
}

bool PassRunner::run(PassReport& report) {
  const Pass& pass = *report.pass;
  Edit edit = apply(pass);
  if (edit.model == outcome_.model) {
    file_changes(edit, report);
    return false;
  }
  // A pass that used facts runs again, so these are needed anyway.
  const FactsPtr facts_after = facts_used_ ? proofs_of(*edit.model) : nullptr;
  if (facts_after) {
    Editor editor(edit.model);
    forget_doubtful_shapes(editor, *facts_after, progress_);
    edit.model = std::move(editor).finish().model;
  }
  WritePlan plan = plan_write(edit.model, outcome_.plan.target, options_);
  if (const char* reason = objection(pass, plan, facts_after.get())) {
    report.skips = {{.action = Change::Action::skipped,
                     .graph = main_graph,
                     .name = "the whole pass",
                     .reason = reason}};
    return false;
  }
  file_changes(edit, report);
  report.saved_bytes += static_cast<int64_t>(outcome_.plan.total_bytes() - plan.total_bytes());
  most_bytes_ = std::max(most_bytes_, plan.total_bytes());
  outcome_.plan = std::move(plan);
  outcome_.model = std::move(edit.model);
  outcome_.steps.push_back({&pass, outcome_.model});
  facts_ = facts_after;
  requested_and_fragile_.reset();
  return true;
}

PassRunner::FactsPtr PassRunner::proofs_of(const Model& model) const {
  return std::make_shared<const Facts>(infer_facts(model, {Trust::proof}, progress_));
}

Edit PassRunner::apply(const Pass& pass, PrecisionSurvey* survey) {
  const Model& model = *outcome_.model;
  facts_used_ = nullptr;
  progress_.begin(fmt::format("Running {}", pass.name));
  if (!requested_and_fragile_) {
    const Kept requested(model, recipe_.keep);
    requested_and_fragile_ = {requested,
                              Kept(model, target_.fragile_parts(model, requested, progress_))};
  }
  const auto facts = [this]() -> const Facts& {
    auto& known = recipe_.pricing && outcome_.steps.empty() ? recipe_.pricing->facts : facts_;
    if (!known) known = proofs_of(*outcome_.model);
    facts_used_ = known.get();
    return *known;
  };
  Editor editor(outcome_.model);
  pass.run({.pass = pass,
            .editor = editor,
            .model = editor.model(),
            .source = *source_,
            .target = target_,
            .progress = progress_,
            .options = options_for(pass, recipe_.options),
            .requested = requested_and_fragile_->first,
            .fragile = requested_and_fragile_->second,
            .backend = recipe_.backend ? recipe_.backend : &worker_,
            .facts = facts,
            .pricing_only = recipe_.pricing != nullptr,
            .previewing = recipe_.measures_loss,
            .precisions = precisions_,
            .survey = survey,
            .spare_bytes = recipe_.budget.size ? 0 : spare_bytes(outcome_, pass)});
  return target_.finish(std::move(editor));
}

/// Each Rewrite looks out for these itself; this is what makes them promises.
const char* PassRunner::objection(const Pass& pass, const WritePlan& plan,
                                  const Facts* facts) const {
  if (facts != nullptr && facts->problems.size() > facts_used_->problems.size())
    return "a node would then fail shape inference, and the model might not load";
  // Rewrites take for granted that a node has its operator's inputs and outputs.
  if (facts != nullptr && !facts_used_->problems.empty() && !is_whole(*plan.model))
    return "a node does not fit its operator";
  if (!pass.may_grow && plan.total_bytes() > most_bytes_) return larger_file_reason;
  return target_.has_uneven_captures(*plan.model) && !target_.has_uneven_captures(*outcome_.model)
             ? uneven_capture_reason
             : nullptr;
}

}  // namespace tare
