#include "core/pipeline/findings.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/analysis/size/debug_info.h"
#include "core/base/text.h"
#include "core/ir/queries.h"
#include "core/pipeline/registry.h"
#include "core/pipeline/verify.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

Finding finding_for(const Pass& pass, uint64_t saving, std::vector<const Pass*> passes) {
  const bool described = !pass.finding.kind.empty();
  return {.kind = std::string(described ? pass.finding.kind : pass.name),
          .title = std::string(described ? pass.finding.title : pass.name),
          .explanation =
              described ? std::string(pass.finding.explanation) : fmt::format("{}.", pass.summary),
          .saving_bytes = saving,
          .fidelity = pass.fidelity,
          .file_size_only = pass.file_size_only,
          .drops_names = pass.stage == Stage::finish,
          .passes = std::move(passes)};
}

/// The passes on top of which all others are priced.
std::array<const Pass*, 4> foundation_passes() {
  return {&find_pass("prune"), &find_pass("dedup"), &find_pass("tie"), &find_pass("strip-debug")};
}

class Pricer {
 public:
  Pricer(const Ledger& ledger, Progress& progress)
      : progress_(progress),
        target_(ledger.model->origin().path.empty() ? "model.onnx" : ledger.model->origin().path),
        base_(ledger.model),
        base_bytes_(plan_write(base_, target_).total_bytes()) {
    const uint64_t stale = ledger.by_kind()[static_cast<size_t>(ByteKind::unreferenced)];
    if (stale == 0 || base_bytes_ >= ledger.total_bytes()) return;
    findings_.push_back({.kind = "stale-bytes",
                         .title = "Stale bytes in data files",
                         .explanation = "No tensor refers to these bytes; ONNX's own tools append "
                                        "to an existing data file when a model is saved again.",
                         .saving_bytes = ledger.total_bytes() - base_bytes_});
  }

  /// With `builds_on`, later passes are priced on top of this one.
  void price(const Pass& pass, bool builds_on) {
    const Outcome outcome = run(base_, {&pass});
    if (outcome.after.file_bytes >= base_bytes_) return;
    std::vector<const Pass*> passes = base_passes_;
    passes.push_back(&pass);
    findings_.push_back(finding_for(pass, base_bytes_ - outcome.after.file_bytes, passes));
    if (!builds_on) return;
    base_ = outcome.model;
    base_pricing_ = {};
    base_bytes_ = outcome.after.file_bytes;
    base_passes_ = std::move(passes);
  }

  /// Freezing saves next to nothing by itself, so it is priced by what it lets other passes do.
  void price_freezing(const Pass& freeze) {
    bool any = false;
    bool could_be_quantized = false;
    for (const ValueId weight : base_->initializers(main_graph)) {
      if (!is_overridable(*base_, weight)) continue;
      const TensorPtr tensor = stored_tensor(*base_, weight);
      any = true;
      could_be_quantized |=
          tensor && is_floating(tensor->type) && tensor->bytes() > small_tensor_bytes;
    }
    if (!any) return;
    std::vector<const Pass*> passes = find_preset("simplify").passes;
    const Outcome without = run(base_, passes);
    passes.insert(passes.begin(), &freeze);
    const Outcome with = run(base_, passes);
    const bool frees_others = with.after.nodes < without.after.nodes ||
                              with.after.weight_bytes < without.after.weight_bytes;
    if (with.after.file_bytes >= without.after.file_bytes || !(frees_others || could_be_quantized))
      return;
    findings_.push_back(
        finding_for(freeze, without.after.file_bytes - with.after.file_bytes, passes));
    findings_.back().fidelity = fidelity_of(with);
    findings_.back().changes_inputs = true;
  }

  Outcome run(const Snapshot& model, std::vector<const Pass*> passes) {
    Pricing fresh;
    return optimize(
        model, {.passes = std::move(passes), .pricing = model == base_ ? &base_pricing_ : &fresh},
        target_, progress_);
  }

  std::vector<Finding> take_findings() { return std::move(findings_); }

 private:
  Progress& progress_;
  std::filesystem::path target_;
  Snapshot base_;
  uint64_t base_bytes_;
  Pricing base_pricing_;
  std::vector<const Pass*> base_passes_;
  std::vector<Finding> findings_;
};

}  // namespace

bool is_next_to_nothing(uint64_t before, uint64_t after) {
  return after >= before || before - after < before / 100;
}

std::string headline(const Ledger& ledger, const ExactSaving& exact) {
  const uint64_t total = ledger.total_bytes();
  if (is_next_to_nothing(total, exact.file_bytes)) return headline(ledger);
  std::vector<HeadlinePart> parts = headline_parts(ledger);
  if (!is_next_to_nothing(total, total - exact.wide_bytes))
    parts.push_back({exact.wide_bytes, "is wider types than needed"});
  std::ranges::stable_sort(parts, std::greater(), &HeadlinePart::bytes);
  std::string text = fmt::format("{}, or {} with identical outputs", format_bytes(total),
                                 format_bytes(exact.file_bytes));
  for (size_t index = 0; index < parts.size(); ++index) {
    text += index == 0 ? ": " : index + 1 == parts.size() ? ", and " : ", ";
    text += fmt::format("{} {}", format_bytes(parts[index].bytes), parts[index].phrase);
  }
  return text + ".";
}

std::string headline(const SizeReport& report) {
  std::string text = headline(report.ledger, report.exact);
  uint64_t savings = 0;
  for (const Finding& finding : report.findings) savings += finding.saving_bytes;
  const bool saves_little = savings < report.ledger.total_bytes() / 20;
  for (const std::string_view preset : {"int8", "int4", "fp16"}) {
    const auto choice = std::ranges::find(report.lossy, preset, &LossyChoice::preset);
    if (saves_little && choice != report.lossy.end() && choice->is_advised)
      return fmt::format("{} Only a lossy preset, such as {}, makes it much smaller.", text,
                         preset);
  }
  if (std::ranges::any_of(report.findings, &Finding::changes_inputs))
    text += " Passes leave the weights that are inputs too; freeze ends that.";
  return text;
}

ExactSaving price_exact_passes(const Ledger& ledger, Progress& progress) {
  if (ledger.model->origin().data_missing) return {ledger.total_bytes()};
  Pricer pricer(ledger, progress);
  const Outcome outcome = pricer.run(ledger.model, find_preset("identical").passes);
  ExactSaving saving{outcome.after.file_bytes};
  const Pass& narrow = find_pass("narrow");
  if (std::ranges::count(outcome.steps, &narrow, &Step::pass) == 0) return saving;
  for (const Pass* pass : foundation_passes()) pricer.price(*pass, true);
  pricer.price(narrow, false);
  for (const Finding& finding : pricer.take_findings()) {
    if (finding.kind == narrow.finding.kind) saving.wide_bytes = finding.saving_bytes;
  }
  return saving;
}

SizeReport explain_size(Ledger ledger, Progress& progress) {
  const Snapshot model = ledger.model;
  const ExactSaving exact = price_exact_passes(ledger, progress);
  if (model->origin().data_missing) return {.ledger = ledger, .after = ledger, .exact = exact};

  Pricer pricer(ledger, progress);
  const std::array foundations = foundation_passes();
  for (const Pass* pass : foundations) pricer.price(*pass, true);
  const Pass& freeze = find_pass("freeze");
  pricer.price_freezing(freeze);
  for (const Pass* pass : all_passes()) {
    const bool is_remedy = pass->fidelity != Fidelity::lossy && !pass->may_grow && pass != &freeze;
    if (is_remedy && std::ranges::count(foundations, pass) == 0) pricer.price(*pass, false);
  }

  std::vector<Finding> findings = pricer.take_findings();
  std::ranges::stable_sort(findings, std::greater(), &Finding::saving_bytes);
  std::vector<const Pass*> passes;
  for (Finding& finding : findings) {
    if (!finding.drops_names && !finding.changes_inputs)
      std::ranges::copy(finding.passes, std::back_inserter(passes));
    const std::string home = finding.kind == "debug-metadata" ? exposed_home_folder(*model) : "";
    if (!home.empty())
      finding.warning = fmt::format("The stack traces expose local paths, such as {}.", home);
  }
  passes = in_running_order(passes);
  // Even with no pass to run, the result is what saving would write, without stale bytes.
  Snapshot fixed = pricer.run(model, passes).model;
  if (fixed == model && !findings.empty()) fixed = ModelBuilder(*model).snapshot();
  Ledger after = make_ledger(fixed, progress);
  std::vector<LossyChoice> lossy = price_lossy_presets(model, after.total_bytes(), progress);
  return {std::move(ledger), std::move(findings), std::move(passes),
          std::move(after),  std::move(lossy),    exact};
}

}  // namespace tare
