#include "core/commands/choices.h"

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
  recipe.passes = choose_passes(passes);
  const OptionValues given = parse_options(choices.options, recipe.passes);
  for (const auto& [key, value] : given) recipe.options[key] = value;
  require_in_effect(given, recipe.options, recipe.passes);
  recipe.keep.globs.insert(recipe.keep.globs.end(), choices.keep.begin(), choices.keep.end());
  if (choices.target) recipe.target = &find_target(*choices.target);
  return recipe;
}

}  // namespace tare::commands
