#include "core/pipeline/verify_shapes.h"

#include <algorithm>

#include "core/passes/convert/input_shapes.h"
#include "core/passes/convert/shape_trial.h"
#include "core/pipeline/registry.h"

namespace tare {
namespace {

History history_from(const Snapshot& start, std::span<const Step> steps) {
  return History(start).after(
      {.model = steps.empty() ? start : steps.back().model, .steps = {steps.begin(), steps.end()}});
}

/// With the original's inputs narrowed to those of the result.
History at_final_shapes(const History& history, Progress& progress) {
  if (std::ranges::count(history.steps(), &find_pass("shapes"), &Step::pass) == 0) return history;
  return history_from(with_input_shapes(history.opened(), input_shapes(*history.model()), progress),
                      history.steps());
}

/// Lets the worse verdict stand, and of two that pass, the one with the larger error.
void keep_worse(Verification& found, Verification other) {
  const auto badness = [](const Verification& each) {
    using enum Verification::Verdict;
    return std::tuple(each.verdict == different, each.verdict == not_verified, each.error);
  };
  if (badness(other) > badness(found)) found = std::move(other);
}

/// A history, cut at the last step after which the inputs take sizes that they did not before.
struct Widening {
  History earlier;
  History later;
  ShapeChange change;
};

std::optional<Widening> last_widening(const History& history) {
  const std::span<const Step> steps = history.steps();
  for (size_t index = steps.size(); index-- > 0;) {
    if (steps[index].pass != &find_pass("shapes")) continue;
    Widening cut{history_from(history.opened(), steps.first(index)),
                 history_from(steps[index].model, steps.subspan(index + 1))};
    cut.change = shape_change(*cut.earlier.model(), input_shapes(*cut.later.opened()));
    if (!cut.change.only_narrows()) return cut;
  }
  return std::nullopt;
}

}  // namespace

Verification verify_across_shapes(const History& history, const VerifyOptions& options,
                                  const CompareEnds& compare, Progress& progress) {
  const std::optional<Widening> cut = last_widening(history);
  if (!cut) return compare(at_final_shapes(history, progress), options, true);
  const ShapeVerdict verdict =
      try_shapes(cut->earlier.model(), cut->later.opened(), options, progress);
  if (!verdict.fault.empty()) {
    return {.verdict = Verification::Verdict::different,
            .reason = verdict.fault,
            .first_pass = "shapes"};
  }
  VerifyOptions later = options;
  later.inputs.sizes.merge(scaled_sizes(*history.model(), cut->change.resized, 1));
  Verification found = compare(at_final_shapes(cut->later, progress), later, true);
  if (!cut->earlier.steps().empty()) {
    // Given inputs are meant for the result.
    VerifyOptions earlier = options;
    earlier.inputs = {};
    const auto compare_earlier = [&](const History& part, const VerifyOptions& own, bool) {
      return compare(part, own, false);
    };
    keep_worse(found, verify_across_shapes(cut->earlier, earlier, compare_earlier, progress));
  }
  if (found.verdict == Verification::Verdict::passed && !verdict.doubt.empty()) {
    found.verdict = Verification::Verdict::not_verified;
    found.reason = verdict.doubt;
  }
  return found;
}

Snapshot comparable_start(const History& history, Progress& progress) {
  const std::optional<Widening> cut = last_widening(history);
  return at_final_shapes(cut ? cut->later : history, progress).opened();
}

}  // namespace tare
