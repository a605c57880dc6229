#include "core/pipeline/optimize.h"

#include <algorithm>
#include <map>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ir/queries.h"
#include "core/ir/validate.h"
#include "core/pipeline/options.h"
#include "core/pipeline/registry.h"
#include "core/runtime/worker_backend.h"
#include "core/shapes/facts.h"
#include "core/tensor/loss.h"
#include "core/transforms/declarations.h"
#include "core/transforms/rewriting.h"

namespace tare {
namespace {

/// Far more than real models need. Stopping early leaves a correct model.
constexpr size_t most_rounds = 32;

void file_changes(Edit& edit, PassReport& report) {
  for (std::string& note : edit.notes) {
    if (std::ranges::count(report.notes, note) == 0) report.notes.push_back(std::move(note));
  }
  // Skips are found again on every run, and only the last run's still hold.
  report.skips.clear();
  for (Change& change : edit.changes) {
    (change.action == Change::Action::skipped ? report.skips : report.changes)
        .push_back(std::move(change));
  }
}

bool is_whole(const Model& model) {
  try {
    validate(model);
    return true;
  } catch (const Error&) {
    return false;
  }
}

/// Whether the condition of some If has become a constant.
bool settles_a_branch(const Model& before, const Model& after) {
  const auto is_settled = [](const Model& model, NodeId node) {
    return model.node(node).is("If") && constant_tensor(model, model.node(node).input(0));
  };
  return std::ranges::any_of(after.graphs(), [&](GraphId graph) {
    const NodeId owner = after.graph(graph).owner;
    return owner && before.contains(owner) && is_settled(after, owner) &&
           !is_settled(before, owner);
  });
}

/// Runs one pass after another on an outcome, and keeps its plan and reports up to date.
class PassRunner {
 public:
  PassRunner(Outcome& outcome, const Recipe& recipe, const WriteOptions& options,
             Progress& progress)
      : outcome_(outcome),
        source_(outcome.model),
        recipe_(recipe),
        options_(options),
        progress_(progress),
        most_bytes_(std::max(outcome.before.file_bytes, outcome.plan.total_bytes())) {}

  void run(Stage stage) {
    std::vector<PassReport*> reports;
    for (PassReport& report : outcome_.passes) {
      if (report.pass->stage == stage) reports.push_back(&report);
    }
    // Shorter names let passes go on that stopped because the file would grow. Lossy recipes are
    // spared that, since comparing them would read their weights again.
    const auto is_lossy = [](const Step& step) { return step.pass->fidelity == Fidelity::lossy; };
    if (stage == Stage::finish && !reports.empty() &&
        std::ranges::none_of(outcome_.steps, is_lossy)) {
      for (PassReport& report : outcome_.passes) {
        if (report.pass->stage == Stage::graph) reports.push_back(&report);
      }
    }
    const size_t count = reports.size();
    const size_t most_turns = count * (stage == Stage::precision ? 1 : most_rounds);
    for (size_t turn = 0, idle = 0; idle < count && turn < most_turns; ++turn)
      idle = run(*reports[turn % count]) ? 0 : idle + 1;
  }

 private:
  using FactsPtr = std::shared_ptr<const Facts>;

  /// Returns whether the model changed.
  bool run(PassReport& report) {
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
    return true;
  }

  FactsPtr proofs_of(const Model& model) const {
    return std::make_shared<const Facts>(infer_facts(model, {Trust::proof}, progress_));
  }

  Edit apply(const Pass& pass) {
    facts_used_ = nullptr;
    progress_.begin(fmt::format("Running {}", pass.name));
    Editor editor(outcome_.model);
    std::vector<Snapshot> history{source_};
    for (const Step& step : outcome_.steps) history.push_back(step.model);
    const auto facts = [this]() -> const Facts& {
      auto& known = recipe_.pricing && outcome_.steps.empty() ? recipe_.pricing->facts : facts_;
      if (!known) known = proofs_of(*outcome_.model);
      facts_used_ = known.get();
      return *known;
    };
    pass.run({editor, editor.model(), recipe_.keep, progress_, options_for(pass, recipe_.options),
              recipe_.backend ? recipe_.backend : &worker_, facts, recipe_.pricing != nullptr,
              recipe_.measures_loss, &pass, history});
    return std::move(editor).finish();
  }

  /// ONNX Runtime's optimizer does what constant-if does, and then checks shapes that the If hid.
  bool fails_once_inlined(const Snapshot& model) const {
    const FactsPtr before = proofs_of(*model);
    Editor editor(model);
    find_pass("constant-if")
        .run({editor, editor.model(), {}, progress_, {}, nullptr, [&]() -> const Facts& {
                return *before;
              }});
    return proofs_of(*std::move(editor).finish().model)->problems.size() > before->problems.size();
  }

  /// Passes look out for these themselves; this is what makes them promises.
  const char* objection(const Pass& pass, const WritePlan& plan, const Facts* facts) const {
    if (facts != nullptr && facts->problems.size() > facts_used_->problems.size()) {
      return "a node would then fail shape inference, and the model might not load";
    }
    // Rewrites take for granted that a node has its operator's inputs and outputs.
    if (facts != nullptr && !facts_used_->problems.empty() && !is_whole(*plan.model))
      return "a node does not fit its operator";
    if (settles_a_branch(*outcome_.model, *plan.model) && fails_once_inlined(plan.model)) {
      return "a runtime would then take an If's branch in advance, and fail shape inference";
    }
    if (!pass.may_grow && plan.total_bytes() > most_bytes_) return larger_file_reason;
    return !captures_are_equal(*plan.model) && captures_are_equal(*outcome_.model)
               ? unequal_capture_reason
               : nullptr;
  }

  Outcome& outcome_;
  Snapshot source_;
  const Recipe& recipe_;
  const WriteOptions& options_;
  Progress& progress_;
  WorkerBackend worker_;
  uint64_t most_bytes_;
  /// Of the current model; passes that change nothing share them.
  FactsPtr facts_;
  /// Those that the running pass asked for, if it did.
  const Facts* facts_used_ = nullptr;
};

void measure_losses(const Outcome& outcome, Progress& progress) {
  std::vector<const Change*> lossy;
  uint64_t bytes = 0;
  for (const PassReport& report : outcome.passes) {
    for (const Change& change : report.changes) {
      if (!change.loss || change.loss->known()) continue;
      lossy.push_back(&change);
      bytes += change.bytes;
    }
  }
  if (!lossy.empty()) progress.begin("Measuring the error", bytes);
  for (const Change* change : lossy) change->loss->measure(progress);
}

}  // namespace

Outcome optimize(const Snapshot& model, const Recipe& recipe, const std::filesystem::path& target,
                 Progress& progress, const WriteOptions& options) {
  if (model->origin().data_missing)
    fail("the model cannot be optimized while some of its weights are missing");
  Outcome outcome{.model = model, .plan = plan_write(model, target, options)};
  progress.check();
  outcome.before = measure(outcome.plan);
  if (model->is_as_read() && model->origin().file)
    outcome.before.file_bytes = model->origin().file_bytes();
  for (const Pass* pass : recipe.passes) outcome.passes.push_back({pass});

  PassRunner runner(outcome, recipe, options, progress);
  for (const Stage stage : {Stage::graph, Stage::precision, Stage::finish}) runner.run(stage);
  if (recipe.measures_loss) measure_losses(outcome, progress);
  outcome.after = measure(outcome.plan);
  return outcome;
}

std::string summarize(const std::vector<Change>& changes) {
  std::map<Change::Action, std::map<Change::Subject, uint64_t>> counts;
  for (const Change& change : changes) ++counts[change.action][change.subject];
  std::vector<std::string> clauses;
  for (const auto& [action, subjects] : counts) {
    std::string clause(action_name(action));
    size_t index = 0;
    for (const auto& [subject, count] : subjects) {
      clause += index == 0 ? " " : index + 1 == subjects.size() ? " and " : ", ";
      clause += counted(count, subject_name(subject));
      ++index;
    }
    clauses.push_back(std::move(clause));
  }
  return fmt::format("{}", fmt::join(clauses, ", "));
}

}  // namespace tare
