#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/pipeline/registry.h"
#include "tests/support/models.h"

namespace tare::testing {
namespace {

std::string_view first_preset_with(const Pass* pass) {
  for (const Preset& preset : all_presets()) {
    if (std::ranges::count(preset.passes, pass) > 0) return preset.name;
  }
  return "on request";
}

TEST(PassesPage, ListsEveryPassAsItIsRegistered) {
  // The sanitizers' builds lie one folder deeper.
  std::filesystem::path root = program("").parent_path();
  while (root.has_relative_path() && !std::filesystem::exists(root / "docs"))
    root = root.parent_path();
  const std::string page = read_file(root / "docs/passes.md");
  size_t position = 0;
  for (const Pass* pass : all_passes()) {
    position = page.find(fmt::format("| `{}` | {} | {} |", pass->name, first_preset_with(pass),
                                     fidelity_name(pass->fidelity)),
                         position);
    ASSERT_NE(position, std::string::npos) << pass->name;
    EXPECT_THAT(page.substr(position, page.find('\n', position) - position),
                ::testing::HasSubstr(std::string(pass->finding.kind)));
  }
}

}  // namespace
}  // namespace tare::testing
