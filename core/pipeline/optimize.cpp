#include "core/pipeline/optimize.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/replacements.h"
#include "core/pipeline/pass_runner.h"
#include "core/pipeline/precision_search.h"
#include "core/pipeline/registry.h"
#include "core/pipeline/targets/target_cures.h"
#include "core/tensor/loss.h"

namespace tare {
namespace {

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

bool has_fit(const Recipe& recipe) {
  return std::ranges::count(recipe.passes, &find_pass("fit")) > 0;
}

std::string describe_excess(const Outcome& outcome, const Recipe& recipe) {
  const uint64_t bytes = outcome.after.file_bytes;
  const uint64_t limit =
      recipe.budget.size ? recipe.budget.size->of(outcome.before.file_bytes) : bytes;
  if (bytes <= limit) return "";
  const std::string size = fmt::format("{} ({} bytes)", format_bytes(bytes), format_count(bytes));
  if (!has_fit(recipe)) {
    return fmt::format(
        "these passes give {}, which is more than {}. Without a lossy preset, Tare "
        "chooses the precisions that fit",
        size, format_bytes(limit));
  }
  return fmt::format(
      "no result fits in {}. The smallest{} has {}", format_bytes(limit),
      recipe.budget.error ? fmt::format(" with an error under {:g}", *recipe.budget.error) : "",
      size);
}

}  // namespace

double bound_of(const Pass& pass, const Budget& budget) {
  if (budget.error) return *budget.error;
  return budget.size && &pass == &find_pass("fit") ? INFINITY : pass.max_error;
}

Outcome optimize(const Snapshot& model, const Recipe& recipe, const std::filesystem::path& target,
                 Progress& progress, const WriteOptions& options) {
  if (model->origin().data_missing)
    fail("the model cannot be optimized while some of its weights are missing");
  if (recipe.target->steers_passes && !recipe.is_cured)
    return optimize_with_cures(model, recipe, target, progress, options);
  Outcome outcome{.model = model, .plan = plan_write(model, target, options)};
  progress.check();
  outcome.before = measure(outcome.plan);
  if (model->is_as_read() && model->origin().file)
    outcome.before.file_bytes = model->origin().file_bytes();
  for (const Pass* pass : recipe.passes) outcome.passes.push_back({pass});

  Recipe complete = recipe;
  if (!recipe.search && has_fit(recipe))
    complete.search = {.options = {{.runtime = recipe.runtime, .backend = recipe.backend}}};
  if (searched_pass(complete) != nullptr) {
    outcome = search_precisions(std::move(outcome), complete, options, progress);
  } else {
    PassRunner(outcome, recipe, options, progress).run_all();
  }
  for (Step& step : outcome.steps) {
    if (recipe.budget.is_set()) step.max_error = bound_of(*step.pass, recipe.budget);
  }
  if (recipe.measures_loss) measure_losses(outcome, progress);
  outcome.after = measure(outcome.plan);
  outcome.excess = describe_excess(outcome, recipe);
  return outcome;
}

std::vector<const WeightPrecision*> precision_by_node(const Model& source, const Outcome& outcome) {
  std::vector<const WeightPrecision*> by_node(source.node_limit());
  if (!outcome.precision) return by_node;
  // Passes may have fused a reader first, so both sides are followed to the result.
  std::map<NodeId, const WeightPrecision*> in_result;
  for (const WeightPrecision& weight : outcome.precision->weights) {
    for (const NodeId reader : weight.readers)
      in_result[successor_of(*outcome.model, reader)] = &weight;
  }
  in_result.erase(NodeId());
  for (const NodeId node : editable_nodes(source)) {
    const auto found = in_result.find(successor_of(*outcome.model, node));
    const bool only_joined_it =
        has_trait(source.node(node), Trait::elementwise | Trait::layout | Trait::normalization);
    if (found != in_result.end() && !only_joined_it) by_node[node.index] = found->second;
  }
  return by_node;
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
