#include "core/report/result_summary.h"

#include <algorithm>
#include <set>

#include <fmt/ranges.h>

#include "core/base/text.h"
#include "core/ir/queries.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// The weights of the result that still hold what they did before the first lossy pass.
std::vector<ValueId> unrounded_weights(const History& history) {
  const Model* before = history.opened().get();
  for (const Step& step : history.steps()) {
    if (step.pass != nullptr && step.pass->fidelity == Fidelity::lossy) break;
    before = step.model.get();
  }
  std::set<PayloadPtr> payloads;
  for (const ValueId weight : weights(*before)) {
    const TensorPtr tensor = stored_tensor(*before, weight);
    if (tensor && is_floating(tensor->type) && tensor->bytes() > small_tensor_bytes)
      payloads.insert(tensor->data);
  }
  std::vector<ValueId> left = weights(*history.model());
  std::erase_if(left, [&](ValueId weight) {
    const TensorPtr tensor = stored_tensor(*history.model(), weight);
    return !tensor || !payloads.contains(tensor->data);
  });
  return left;
}

std::string why_unrounded(ValueId weight, const Outcome& outcome) {
  for (const PassReport& report : outcome.passes) {
    const auto skip = std::ranges::find(report.skips, weight, &Change::value);
    if (report.pass->fidelity == Fidelity::lossy && skip != report.skips.end())
      return fmt::format(": {}", skip->reason);
  }
  return "";
}

std::string mixed_bits_text(const PrecisionReport& report) {
  std::map<int, uint64_t> counts;
  for (const WeightPrecision& weight : report.weights) ++counts[weight.bits];
  if (counts.size() < 2) return "";
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [bits, count] : counts)
    parts.push_back(fmt::format("{} bits for {}", bits, counted(count, "weight")));
  return fmt::format(" It has {}.", fmt::join(parts, ", "));
}

}  // namespace

std::string error_label(const Verification& verification) {
  if (verification.verdict != Verification::Verdict::passed) return "";
  if (!verification.tolerance) return fmt::format("{:.2g}", verification.error.value_or(0));
  if (largest_difference(verification.outputs) == 0) return "identical";
  // A tolerance that the user gave may let through more than rounding.
  return verification.max_error && verification.error ? fmt::format("{:.2g}", *verification.error)
                                                      : "rounding";
}

std::string speed_label(const Verification& verification) {
  const std::optional<double> ratio = verification.time_ratio();
  if (!ratio) return "";
  if (verification.is_slower()) return fmt::format("{:.1f}x slower", *ratio);
  Verification reversed{.original = verification.result, .result = verification.original};
  return reversed.is_slower() ? fmt::format("{:.1f}x faster", 1 / *ratio) : "same speed";
}

std::string spared_text(const History& history, const Outcome* outcome) {
  if (history.fidelity() != Fidelity::lossy) return "";
  const Model& model = *history.model();
  const std::string bits =
      outcome != nullptr && outcome->precision ? mixed_bits_text(*outcome->precision) : "";
  const std::vector<ValueId> left = unrounded_weights(history);
  if (left.empty()) return "Spared: no weight over 1 KiB." + bits;
  const auto bytes_of = [&](ValueId weight) { return stored_tensor(model, weight)->bytes(); };
  uint64_t bytes = 0;
  for (const ValueId weight : left) bytes += bytes_of(weight);
  const ValueId largest = std::ranges::max(left, {}, bytes_of);
  return fmt::format("Spared: {} of {}, {}\"{}\"{}.{}", counted(left.size(), "weight"),
                     format_bytes(bytes), left.size() > 1 ? "the largest being " : "",
                     model.value(largest).name,
                     outcome != nullptr ? why_unrounded(largest, *outcome) : "", bits);
}

}  // namespace tare
