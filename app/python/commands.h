// Each command as Python calls it: on files, with the choices that the command line has.
#pragma once

#include <optional>

#include "app/python/reply.h"
#include "core/commands/run_choices.h"

namespace tare::python {

using Path = std::filesystem::path;
using Names = std::vector<std::string>;
using commands::OutputChoices;
using commands::RecipeChoices;
using commands::TrialChoices;

void optimize_model(Call& call, const Path& source, const RecipeChoices& recipe,
                    const OutputChoices& output, const std::optional<Path>& recipe_file,
                    bool lists_changes);
void optimize_all(Call& call, const std::vector<Path>& sources, const RecipeChoices& recipe,
                  const OutputChoices& output, bool writes_variants);
void price_recipe(Call& call, const Path& source, const RecipeChoices& recipe);
void extract_part(Call& call, const Path& source, const Names& inputs, const Names& outputs,
                  const Path& destination);
void merge_decoders(Call& call, const Path& no_past, const Path& with_past,
                    const RecipeChoices& recipe, const OutputChoices& output);
void share_weights(Call& call, const std::vector<Path>& sources, const RecipeChoices& recipe,
                   const OutputChoices& output);

void inspect_model(Call& call, const Path& source, const Names& dims,
                   const std::optional<Path>& page);
void check_model(Call& call, const Path& source, const std::string& target, bool finds_cures);
void diff_models(Call& call, const Path& left, const Path& right);
void find_duplicates(Call& call, const std::vector<Path>& sources);

void verify_models(Call& call, const Path& left, const Path& right, const TrialChoices& trial);
void run_model(Call& call, const Path& source, const Names& values, const TrialChoices& trial,
               const Path& destination);
void profile_models(Call& call, const std::vector<Path>& sources, const TrialChoices& trial,
                    int threads);

}  // namespace tare::python
