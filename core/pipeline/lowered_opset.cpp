#include "core/pipeline/lowered_opset.h"

#include <algorithm>
#include <map>

#include <fmt/ranges.h>

#include "core/base/error.h"
#include "core/ir/queries.h"
#include "core/passes/convert/opset_lowering.h"
#include "core/pipeline/options.h"
#include "core/pipeline/registry.h"

namespace tare {

void require_lowered_opset(const Model& source, const Recipe& recipe, const Outcome& outcome) {
  const Pass& pass = find_pass("opset");
  const auto report = std::ranges::find(outcome.passes, &pass, &PassReport::pass);
  if (report == outcome.passes.end()) return;
  const int64_t wanted = options_for(pass, recipe.options)[opset_wanted];
  const int64_t reached = opset_version(*outcome.model, main_graph).value_or(0);
  if (opset_version(source, main_graph) <= wanted || reached <= wanted) return;
  if (report->skips.empty())
    fail("the opset cannot be {}: a lossy pass needs opset {}", wanted, reached);

  std::map<std::string, std::vector<std::string>> by_reason;
  for (const Change& skip : report->skips) by_reason[skip.reason].push_back('"' + skip.name + '"');
  std::string sentences;
  for (auto& [reason, names] : by_reason) {
    constexpr size_t most_named = 3;
    const std::string rest =
        names.size() > most_named ? fmt::format(" and {} more", names.size() - most_named) : "";
    names.resize(std::min(names.size(), most_named));
    sentences += fmt::format(". {}{}: {}", fmt::join(names, ", "), rest, reason);
  }
  fail("the opset cannot be lowered from {} to {}{}", reached, wanted, sentences);
}

}  // namespace tare
