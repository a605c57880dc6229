#include "core/commands/goals.h"

#include <algorithm>

#include "core/pipeline/findings.h"
#include "core/pipeline/registry.h"

namespace tare::commands {
namespace {

std::vector<const Pass*> passes_of(Goal goal) {
  std::vector<const Pass*> passes = find_preset("simplify").passes;
  switch (goal) {
    case Goal::identical:
      return find_preset("identical").passes;
    case Goal::simplified:
      std::ranges::copy(find_preset("identical").passes, std::back_inserter(passes));
      break;
    case Goal::half:
      return find_preset("fp16").passes;
    case Goal::quarter:
      return find_preset("int8").passes;
    case Goal::smallest:
      return find_preset("int4").passes;
    case Goal::fit:
      passes.push_back(&find_pass("fit"));
      break;
  }
  return in_running_order(passes);
}

}  // namespace

Recipe with_goal(Recipe base, Goal goal, SizeLimit size) {
  base.passes = passes_of(goal);
  base.budget = goal == Goal::fit ? Budget{size} : Budget();
  return base;
}

std::optional<Goal> goal_of(const Recipe& recipe) {
  if (recipe.budget.is_set()) {
    const bool fits = !recipe.budget.error && recipe.passes == passes_of(Goal::fit);
    return fits ? std::optional(Goal::fit) : std::nullopt;
  }
  const auto* found = std::ranges::find(fixed_goals, recipe.passes, passes_of);
  return found == fixed_goals.end() ? std::nullopt : std::optional(*found);
}

bool only_saves_bytes(const Recipe& recipe) {
  return !recipe.target->steers_passes && !recipe.budget.is_set() &&
         (recipe.passes == passes_of(Goal::identical) ||
          recipe.passes == find_preset(default_preset).passes);
}

bool is_useless_copy(const Recipe& recipe, const Outcome& outcome) {
  return only_saves_bytes(recipe) &&
         is_next_to_nothing(outcome.before.file_bytes, outcome.after.file_bytes);
}

PriceResult run(const PriceRequest& request, Progress& progress) {
  const auto outcome_of = [&](const Snapshot& model, std::vector<const Pass*> passes, bool prices) {
    Pricing pricing;
    Recipe recipe = request.recipe;
    recipe.passes = std::move(passes);
    if (prices) recipe.pricing = &pricing;
    return optimize(model, recipe, request.destination, progress, request.storage);
  };
  std::vector<const Pass*> lossy;
  std::vector<const Pass*> others;
  for (const Pass* pass : request.recipe.passes)
    (pass->fidelity == Fidelity::lossy ? lossy : others).push_back(pass);
  // Cures are found by trying them, which takes real results.
  if (lossy.empty() || request.recipe.target->steers_passes) {
    const Outcome real = outcome_of(request.model, request.recipe.passes, false);
    return {real.before.file_bytes, real.after.file_bytes};
  }
  // In the two steps of price_lossy_presets(), for the same figure.
  const Outcome first = outcome_of(request.model, others, true);
  return {first.before.file_bytes,
          outcome_of(first.model, passes_to_price(lossy), true).after.file_bytes};
}

std::optional<Advice> next_goal(const PriceRequest& request, Progress& progress) {
  PriceRequest other = request;
  for (const Goal goal : std::span(fixed_goals).subspan(1)) {
    other.recipe = with_goal(request.recipe, goal);
    const PriceResult price = run(other, progress);
    if (price.after_bytes <= price.before_bytes / 10 * 9) return Advice{goal, price};
  }
  return std::nullopt;
}

}  // namespace tare::commands
