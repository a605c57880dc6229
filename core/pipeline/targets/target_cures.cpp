#include "core/pipeline/targets/target_cures.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/ir/queries.h"
#include "core/onnx/schemas.h"
#include "core/pipeline/options.h"
#include "core/pipeline/registry.h"

namespace tare {
namespace {

using TargetFindings = std::vector<TargetFinding>;

constexpr const char* opset_key = "opset.version";

/// Passes to try.
struct Treatment {
  bool simplifies = false;
  std::vector<std::string> with;
  std::optional<int64_t> opset;

  std::vector<std::string> names() const {
    std::vector<std::string> all = with;
    if (opset) all.emplace_back("opset");
    return all;
  }

  std::string options() const {
    std::vector<std::string> words;
    if (simplifies) words.emplace_back("--preset simplify");
    if (!names().empty()) words.push_back(fmt::format("--with {}", fmt::join(names(), ",")));
    if (opset) words.push_back(fmt::format("--set {}={}", opset_key, *opset));
    return fmt::format("{}", fmt::join(words, " "));
  }

  /// What the user has chosen or declined stays so.
  Recipe added_to(Recipe recipe) const {
    const bool has_opset = std::ranges::count(recipe.passes, &find_pass("opset")) > 0;
    for (const Pass* pass : choose_passes({simplifies ? "simplify" : "none", {}, names()})) {
      if (std::ranges::count(recipe.declined, pass) == 0) recipe.passes.push_back(pass);
    }
    recipe.passes = in_running_order(recipe.passes);
    if (opset && !has_opset) recipe.options[opset_key] = std::to_string(*opset);
    return recipe;
  }
};

/// The opsets at which a finding might go, the likeliest first.
std::vector<int64_t> opsets_to_try(const Model& model, const TargetTable& table,
                                   const TargetFindings& findings) {
  constexpr int64_t gelu_opset = 20;
  const Interval taken = table.opsets.contains("") ? table.opsets.at("") : Interval();
  const int64_t current = opset_version(model, main_graph).value_or(0);
  const PassOption& range = find_pass("opset").options[0];
  std::vector<int64_t> opsets;
  const auto add = [&](int64_t opset) {
    opset = std::clamp(opset, static_cast<int64_t>(range.least), static_cast<int64_t>(range.most));
    if (opset != current && taken.has(opset) && std::ranges::count(opsets, opset) == 0)
      opsets.push_back(opset);
  };
  for (const TargetFinding& finding : findings) {
    if (finding.opset) add(*finding.opset);
    if (finding.op == "Erf" && current < gelu_opset) add(gelu_opset);
    if (finding.kind != Misfit::Kind::operator_missing) continue;
    // Below the opset that brought it, an operator is spelled out in older ones.
    const int first = first_opset_of(finding.op);
    if (first > 13) add(first - 1);
  }
  opsets.resize(std::min<size_t>(opsets.size(), 3));
  return opsets;
}

/// From the mildest to the most thorough, and only those that could change something.
std::vector<Treatment> treatments_for(const Model& model, const TargetTable& table,
                                      const TargetFindings& findings) {
  const auto is_default = [&](ValueId value) { return is_overridable(model, value); };
  const auto is_loop = [&](NodeId node) { return model.node(node).is("Loop"); };
  std::vector<std::string> openers;
  if (!model.functions().empty()) openers.emplace_back("inline");
  if (std::ranges::any_of(model.initializers(main_graph), is_default))
    openers.emplace_back("freeze");
  if (std::ranges::any_of(editable_nodes(model), is_loop)) openers.emplace_back("unroll");
  const std::vector<int64_t> opsets = opsets_to_try(model, table, findings);

  std::vector<Treatment> treatments{{.with = {"prune"}}};
  for (const std::string& opener : openers) treatments.push_back({.with = {opener}});
  for (const int64_t opset : opsets) treatments.push_back({.opset = opset});
  treatments.push_back({.with = {"constant-if", "fold", "no-ops"}});
  treatments.push_back({.simplifies = true});
  if (!openers.empty()) treatments.push_back({true, openers});
  for (const int64_t opset : opsets) treatments.push_back({true, openers, opset});
  return treatments;
}

/// The findings, and then their nodes, that fail, and then those that go to the CPU.
std::array<size_t, 4> badness(const TargetFindings& findings) {
  std::array<size_t, 4> counts{};
  for (const TargetFinding& finding : findings) {
    if (finding.effect < Effect::cpu) continue;
    const size_t first = finding.effect == Effect::fails ? 0 : 2;
    ++counts[first];
    if (!finding.op.empty()) counts[first + 1] += finding.nodes.size();
  }
  return counts;
}

/// Whether a pass could help. The other findings have their cures from the table.
bool is_treatable(const TargetFinding& finding) {
  return finding.effect >= Effect::unknown && !finding.cure;
}

struct Rehearsal {
  Snapshot model;
  TargetFindings findings;
};

/// Runs the passes that change the graph, without computing large tensors. Empty if they refuse.
std::optional<Rehearsal> rehearse(const Snapshot& model, const Recipe& recipe, Progress& progress) {
  Pricing pricing;
  Recipe trial = recipe;
  std::erase_if(trial.passes, [](const Pass* pass) { return pass->stage != Stage::graph; });
  trial.pricing = &pricing;
  trial.measures_loss = false;
  trial.is_cured = true;
  try {
    const Snapshot result = optimize(model, trial, "model.onnx", progress).model;
    return Rehearsal{result, check_target(*result, *recipe.target, {}, progress)};
  } catch (const Cancelled&) {
    throw;
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// How many nodes still have a finding's trouble, or a worse one. A finding without nodes counts
/// one.
size_t remains_of(const TargetFinding& finding, const TargetFindings& after) {
  size_t count = 0;
  for (const TargetFinding& other : after) {
    const bool is_same =
        other.op == finding.op && (!finding.op.empty() || other.kind == finding.kind);
    if (is_same && other.effect >= finding.effect) count += std::max<size_t>(other.nodes.size(), 1);
  }
  return count;
}

void note_what_is_left(Outcome& outcome, const Target& target, Progress& progress) {
  const FileBytes bytes{outcome.plan.model_bytes, outcome.plan.total_bytes()};
  for (const TargetFinding& finding : check_target(*outcome.model, target, bytes, progress)) {
    if (finding.effect < Effect::cpu) continue;
    outcome.plan.notes.push_back(fmt::format(
        "{} {}: {}.{}", target.table().title,
        finding.effect == Effect::fails
            ? "will not run the result"
            : "will hand " + counted(finding.nodes.size(), "node") + " back to the CPU",
        finding.reason, finding.cure ? " The cure is " + finding.cure->options + "." : ""));
  }
}

}  // namespace

void find_cures(const Snapshot& model, const Target& target, TargetFindings& findings,
                Progress& progress) {
  std::vector<TargetFinding*> open;
  for (TargetFinding& finding : findings) {
    if (is_treatable(finding)) open.push_back(&finding);
  }
  for (const Treatment& treatment : treatments_for(*model, target.table(), findings)) {
    if (open.empty()) return;
    const auto tried = rehearse(model, treatment.added_to({.target = &target}), progress);
    if (!tried || tried->model == model || badness(tried->findings)[0] > badness(findings)[0])
      continue;
    std::erase_if(open, [&](TargetFinding* finding) {
      const size_t left = remains_of(*finding, tried->findings);
      const size_t before =
          finding->cure ? finding->cure->nodes_left : std::max<size_t>(finding->nodes.size(), 1);
      // Fewer nodes are no cure for what concerns the whole model.
      if (left < before && (left == 0 || !finding->op.empty()))
        finding->cure = {treatment.options(), left};
      return left == 0;
    });
  }
}

Outcome optimize_with_cures(const Snapshot& model, Recipe recipe,
                            const std::filesystem::path& destination, Progress& progress,
                            WriteOptions options) {
  const Target& target = *recipe.target;
  const std::vector<const Pass*> chosen = recipe.passes;
  const auto needs_cure = [](const TargetFinding& finding) {
    return finding.effect >= Effect::cpu && is_treatable(finding);
  };
  if (std::optional<Rehearsal> best = rehearse(model, recipe, progress)) {
    for (const Treatment& treatment :
         treatments_for(*best->model, target.table(), best->findings)) {
      if (std::ranges::none_of(best->findings, needs_cure)) break;
      Recipe wider = treatment.added_to(recipe);
      if (wider.passes == recipe.passes) continue;
      std::optional<Rehearsal> tried = rehearse(model, wider, progress);
      if (!tried || badness(tried->findings) >= badness(best->findings)) continue;
      best = std::move(tried);
      recipe = std::move(wider);
    }
  }
  recipe.is_cured = true;
  options.max_model_bytes = std::min(options.max_model_bytes, target.table().model_bytes);
  Outcome outcome = optimize(model, recipe, destination, progress, options);

  std::vector<std::string_view> added;
  for (const PassReport& report : outcome.passes) {
    if (!report.changes.empty() && std::ranges::count(chosen, report.pass) == 0)
      added.push_back(report.pass->name);
  }
  if (!added.empty()) {
    outcome.plan.notes.push_back(fmt::format("These passes were added for {}: {}.",
                                             target.table().title, fmt::join(added, ", ")));
  }
  note_what_is_left(outcome, target, progress);
  return outcome;
}

}  // namespace tare
