#include "core/commands/choices.h"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "core/base/error.h"
#include "core/passes/convert/input_shapes.h"
#include "core/pipeline/options.h"
#include "core/pipeline/recipe_file.h"

namespace tare::commands {

Recipe make_recipe(const RecipeChoices& choices) {
  Recipe recipe;
  PassChoice passes = choices.passes;
  if (choices.file) {
    recipe = read_recipe(*choices.file);
    recipe.file = *choices.file;
    passes.preset = "none";
    for (const Pass* pass : recipe.passes) passes.with.emplace_back(pass->name);
  }
  if (choices.max_size) recipe.budget.size = SizeLimit::parse(*choices.max_size);
  if (choices.max_error) recipe.budget.error = choices.max_error;
  if (recipe.budget.error && !(*recipe.budget.error >= 0 && std::isfinite(*recipe.budget.error)))
    fail<UsageError>("--max-error takes a number from 0");
  if ((choices.max_size || choices.max_error) &&
      std::ranges::count(choose_passes(passes), Fidelity::lossy, &Pass::fidelity) == 0)
    passes.with.emplace_back("fit");
  if (passes.preset.empty() && recipe.budget.is_set() && std::ranges::count(passes.with, "fit") > 0)
    passes.preset = "simplify";
  std::vector<std::string> options = choices.options;
  if (!choices.shapes.empty()) {
    for (const std::string& shape : choices.shapes) {
      if (parse_shape_requests(shape).empty()) fail<UsageError>("--shape takes INPUT=D,D,...");
    }
    passes.with.emplace_back("shapes");
    options.push_back(fmt::format("shapes.inputs={}", fmt::join(choices.shapes, ";")));
  }
  recipe.passes = choose_passes(passes);
  const OptionValues given = parse_options(options, recipe.passes);
  for (const auto& [key, value] : given) recipe.options[key] = value;
  require_in_effect(given, recipe.options, recipe.passes);
  recipe.keep.globs.insert(recipe.keep.globs.end(), choices.keep.begin(), choices.keep.end());
  for (const std::string& name : passes.skip) recipe.declined.push_back(&find_pass(name));
  if (choices.target) recipe.target = &find_target(*choices.target);
  return recipe;
}

}  // namespace tare::commands
