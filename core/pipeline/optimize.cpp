#include "core/pipeline/optimize.h"

#include <map>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ir/queries.h"
#include "core/ir/validate.h"
#include "core/shapes/facts.h"

namespace tare {
namespace {

/// Far more than real models need. Stopping early leaves a correct model.
constexpr size_t most_rounds = 32;

Edit run_pass(const Pass& pass, const Snapshot& model, const KeepList& keep, Progress& progress) {
  progress.begin(fmt::format("Running {}", pass.name));
  Editor editor(model);
  pass.run({editor, editor.model(), keep, progress});
  Edit edit = std::move(editor).finish();
  if (edit.model != model && !captures_are_equal(*edit.model) && captures_are_equal(*model)) {
    fail("{} would leave a search operator that ONNX Runtime cannot load. This is a fault in Tare",
         pass.name);
  }
  return edit;
}

void file_changes(std::vector<Change> changes, PassReport& report) {
  // Skips are found again on every run, and only the last run's still hold.
  report.skips.clear();
  for (Change& change : changes) {
    (change.action == Change::Action::skipped ? report.skips : report.changes)
        .push_back(std::move(change));
  }
}

uint64_t filled_bytes(const Node& fill, const TensorPtr& shape) {
  const auto dims = shape ? tensor_fact(*shape).numbers() : std::nullopt;
  const Attribute* value = fill.attribute("value");
  const ElementType type =
      value && !value->tensors.empty() ? value->tensors[0]->type : ElementType::float32;
  return dims ? packed_bytes(type, element_count(*dims).value_or(0)) : 0;
}

/// The weights that a runtime computes once from stored ones, and then holds beside them.
uint64_t rebuilt_bytes(const Model& model, const std::vector<ValueId>& stored) {
  uint64_t bytes = 0;
  for (const ValueId weight : stored) {
    for (const Use& use : model.value(weight).uses) {
      const Node& reader = model.node(use.node);
      if (reader.is("Transpose") && model.value(weight).uses.size() > 1)
        bytes += weight_bytes(model, weight);
      if (reader.is("ConstantOfShape")) bytes += filled_bytes(reader, stored_tensor(model, weight));
    }
  }
  return bytes;
}

}  // namespace

Totals measure(const WritePlan& plan) {
  const Model& model = *plan.model;
  const std::vector<ValueId> stored = weights(model);
  return {plan.total_bytes(), total_weight_bytes(model), rebuilt_bytes(model, stored),
          model.node_count(), stored.size()};
}

Outcome optimize(const Snapshot& model, const Recipe& recipe, const std::filesystem::path& target,
                 Progress& progress, const WriteOptions& options) {
  if (model->origin().data_missing)
    fail("the model cannot be optimized while some of its weights are missing");
  Outcome outcome{.model = model, .plan = plan_write(model, target, options)};
  outcome.before = measure(outcome.plan);
  if (model->is_as_read() && model->origin().file)
    outcome.before.file_bytes = model->origin().file_bytes();
  for (const Pass* pass : recipe.passes) outcome.passes.push_back({pass});

  const size_t count = recipe.passes.size();
  for (size_t turn = 0, idle = 0; idle < count && turn < most_rounds * count; ++turn) {
    PassReport& report = outcome.passes[turn % count];
    Edit edit = run_pass(*report.pass, outcome.model, recipe.keep, progress);
    file_changes(std::move(edit.changes), report);
    if (edit.model == outcome.model) {
      ++idle;
      continue;
    }
    idle = 0;
    const uint64_t bytes_before = outcome.plan.total_bytes();
    outcome.model = std::move(edit.model);
    outcome.plan = plan_write(outcome.model, target, options);
    report.saved_bytes += static_cast<int64_t>(bytes_before - outcome.plan.total_bytes());
  }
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
