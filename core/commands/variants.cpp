#include "core/commands/variants.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/commands/goals.h"
#include "core/io/write/data_names.h"
#include "core/pipeline/registry.h"

namespace tare::commands {

bool is_named_as_variant(const std::filesystem::path& model) {
  constexpr std::array<std::string_view, 7> others{"_int8",  "_uint8", "_bnb4", "_q2",
                                                   "_q2f16", "_q1",    "_q1f16"};
  const auto ends_it = [stem = model.stem().string()](std::string_view suffix) {
    return stem.ends_with(suffix);
  };
  return std::ranges::any_of(variants, ends_it, &Variant::suffix) ||
         std::ranges::any_of(others, ends_it);
}

Recipe with_variant(Recipe base, const Variant& variant) {
  base.passes = find_preset("simplify").passes;
  for (const std::string_view name : variant.passes) {
    if (!name.empty()) base.passes.push_back(&find_pass(name));
  }
  return base;
}

WriteOptions storage_for_variant(const Snapshot& model, const Recipe& recipe,
                                 const WriteOptions& asked, Progress& progress) {
  const Origin& origin = model->origin();
  if (asked.storage != StorageStyle::keep || asked.data_file_bytes || origin.data_files.empty() ||
      chunk_count(origin) > 0)
    return asked;
  WriteOptions embedded = asked;
  embedded.storage = StorageStyle::embedded;
  const PriceResult price = run(PriceRequest{model, recipe, origin.path, embedded}, progress);
  // Verification may yet give some weights more bits.
  return price.after_bytes <= asked.max_model_bytes / 10 * 9 ? embedded : asked;
}

std::string unfound_data_note(const WritePlan& plan) {
  const std::string expected = chunk_name(plan.target, 0);
  if (plan.data_files.empty() || plan.data_files[0].name == expected) return "";
  return fmt::format("Transformers.js looks for the weights in {}, and they are in {}.", expected,
                     plan.data_files[0].name);
}

}  // namespace tare::commands
