#include "core/passes/precision/sensitivity.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/passes/precision/idioms.h"
#include "core/shapes/facts.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// What a value's digits are needed for, as bits in the order of `need_reasons`.
using Needs = uint16_t;
constexpr Needs for_integers = 1 << 0;
constexpr Needs for_angles = 1 << 1;
constexpr Needs for_logarithm = 1 << 2;
constexpr Needs for_divisor = 1 << 3;
constexpr Needs for_root = 1 << 4;
constexpr Needs for_spectrum = 1 << 5;
constexpr Needs for_unknown = 1 << 6;
constexpr Needs for_window = 1 << 7;
constexpr Needs for_comparison = 1 << 8;

constexpr std::array need_reasons{
    "it gives integers, which rounding would change",
    "it gives angles, which need every digit",
    "it reaches a logarithm, where the smallest values count most",
    "it reaches a divisor, where the smallest values count most",
    "it reaches a root or an inverse function, where rounding could give a NaN",
    "it gives a spectrum, whose quiet bands rounding would drown",
    "a function call that cannot be followed may need every digit",
    "it is the window of a spectrum, whose quiet bands rounding would drown",
    "it gives thresholds or coordinates, which rounding would move",
};

/// These hold for a table, and not for a product: comparing scores is what learned weights are for.
constexpr Needs needs_of_tables = for_window | for_comparison;
/// These are about values near zero or below it.
constexpr Needs needs_near_zero = for_logarithm | for_divisor | for_root;

class NeedTracer {
 public:
  NeedTracer(const DataFlow& flow, const PassContext& context)
      : flow_(flow),
        context_(context),
        normalizations_(find_normalizations(flow, context.progress)),
        needs_(flow.points.size()) {}

  std::vector<Needs> run() && {
    for (const FlowStep& step : flow_.steps) start_at(step);
    for (const FlowPoint point : normalizations_.other_divisors) add(point, for_divisor);
    for (const FlowStep* call : flow_.unfollowed) add(call->inputs, for_unknown);
    while (!pending_.empty()) {
      context_.progress.check();
      const FlowPoint point = pending_.back();
      pending_.pop_back();
      const FlowStep* step = flow_[point].producer;
      if (step != nullptr && std::ranges::count(step->results(), point) > 0)
        pass_back(*step, needs_[point]);
    }
    return std::move(needs_);
  }

 private:
  void add(FlowPoint point, Needs needs) {
    if (point == 0 || (needs_[point] & needs) == needs) return;
    needs_[point] |= needs;
    pending_.push_back(point);
  }

  void add(std::span<const FlowPoint> points, Needs needs) {
    for (const FlowPoint point : points) add(point, needs);
  }

  /// Inside a function that is called with several types, only this call's arguments tell.
  ElementType type_of(FlowPoint point) const {
    const Facts& facts = context_.facts();
    for (int hops = 0; hops < 64 && !facts[flow_[point].value].is_known(); ++hops) {
      const FlowStep* step = flow_[point].producer;
      if (step == nullptr || step->kind == OperatorKind::other || !step->node->is_standard() ||
          point != step->output() || step->is_any({"DequantizeLinear", "QuantizeLinear"})) {
        break;
      }
      if (step->is("Cast")) return cast_target(*step->node);
      point = step->input(step->is_any({"CastLike", "Where"}) ? 1 : 0);
    }
    return facts[flow_[point].value].element;
  }

  void start_at(const FlowStep& step) {
    if (has_trait(*step.node, Trait::cast)) {
      const ElementType to = step.is("Cast") ? cast_target(*step.node) : type_of(step.input(1));
      if (!is_floating(to))
        add(step.input(0), to == ElementType::boolean ? for_comparison : for_integers);
    } else if (step.is_any({"Ceil", "Floor", "OneHot", "Round"})) {
      add(step.input(0), for_integers);
    } else if (step.is("Mod")) {
      add(step.inputs, for_integers);
    } else if (step.is_any({"Cos", "Sin", "Tan"})) {
      if (!is_snake_activation(flow_, step)) add(step.input(0), for_angles);
    } else if (step.is_any({"Log", "ReduceLogSum"})) {
      add(step.input(0), for_logarithm);
    } else if (const FlowPoint divisor = divisor_of(flow_, step)) {
      add(divisor, for_divisor);
    } else if (step.is("Pow")) {
      const std::optional<double> exponent = flow_.number(step.input(1));
      if (!exponent || *exponent != std::floor(*exponent)) add(step.input(0), for_root);
    } else if (step.is_any({"Acos", "Acosh", "Asin", "Atanh", "Sqrt"})) {
      add(step.input(0), for_root);
    } else if (step.is("STFT")) {
      add(step.input(2), for_window);
    } else if (has_trait(*step.node, Trait::comparison)) {
      add(step.inputs, for_comparison);
    } else if (step.is_any({"GridSample", "RoiAlign"})) {
      add(step.input(1), for_comparison);
    }
  }

  void pass_back(const FlowStep& step, Needs needs) {
    if (step.kind == OperatorKind::normalization || normalizations_.scalings.contains(&step))
      return;
    if (normalizations_.statistics.contains(&step)) needs &= ~(for_divisor | for_root);
    // These are positive, and a small error in their input is a small share of their result.
    if (step.is_any({"Exp", "ReduceLogSumExp", "Sigmoid", "Softplus"})) needs &= ~needs_near_zero;
    if (step.kind == OperatorKind::product) needs &= ~needs_of_tables;
    if (needs == 0) return;
    if (!flow_.applies_weight(step)) {
      add(step.operands(), needs);
      return;
    }
    add(step.operands().subspan(step.factors().size()), needs);
    for (const FlowPoint factor : step.factors()) {
      if (flow_[factor].is_stored) {
        add(factor, needs);
      } else if (is_spectrum(flow_, factor)) {
        // The weight is a filter bank, and what comes before it is a Fourier transform.
        add(factor, for_spectrum);
      } else if ((needs & for_spectrum) != 0) {
        add(factor, for_window);
      }
    }
  }

  const DataFlow& flow_;
  const PassContext& context_;
  Normalizations normalizations_;
  std::vector<Needs> needs_;
  std::vector<FlowPoint> pending_;
};

/// Whether a very large or small input may make the step's results so too.
bool hands_size_on(const FlowStep& step, FlowPoint input) {
  if (step.kind == OperatorKind::normalization ||
      step.is_any({"Cos", "Erf", "HardSigmoid", "Log", "Sigmoid", "Sin", "Softsign", "Tanh"})) {
    return false;
  }
  const bool joins = step.kind == OperatorKind::elementwise || step.kind == OperatorKind::product;
  // Exporters write "no limit" as the largest float.
  if (joins && !step.is("Clip")) return true;
  return step.kind != OperatorKind::other && step.input(0) == input;
}

}  // namespace

Sensitivity::Sensitivity(const DataFlow& flow, const PassContext& context)
    : needs_(flow.model.value_limit()) {
  const std::vector<Needs> by_point = NeedTracer(flow, context).run();
  for (const auto& [value, point] : flow.names) needs_[value.index] |= by_point[point];
  if (flow.unfollowed.empty()) return;
  for (const ValueId weight : weights(flow.model)) {
    if (root_graph(flow.model, flow.model.value(weight).graph) != main_graph)
      needs_[weight.index] |= for_unknown;
  }
}

const char* Sensitivity::reason(ValueId weight) const {
  if (weight.index >= needs_.size() || needs_[weight.index] == 0) return nullptr;
  return need_reasons.at(std::countr_zero(needs_[weight.index]));
}

bool Sensitivity::needs_digits(ValueId value) const {
  return value.index < needs_.size() && (needs_[value.index] & ~needs_of_tables) != 0;
}

std::vector<bool> sized_by(const DataFlow& flow, const std::vector<ValueId>& weights,
                           Progress& progress) {
  std::vector<bool> values(flow.model.value_limit());
  if (weights.empty()) return values;
  for (const ValueId weight : weights) values[weight.index] = true;
  const Normalizations normalizations = find_normalizations(flow, progress);
  std::vector<bool> reached(flow.points.size());
  std::vector<FlowPoint> pending;
  const auto reach = [&](FlowPoint point) {
    if (point == 0 || reached[point]) return;
    reached[point] = true;
    pending.push_back(point);
  };
  for (const auto& [value, point] : flow.names) {
    if (values[value.index]) reach(point);
  }
  while (!pending.empty()) {
    const FlowPoint point = pending.back();
    pending.pop_back();
    for (const FlowStep* reader : flow[point].readers) {
      if (hands_size_on(*reader, point) && !normalizations.scalings.contains(reader))
        std::ranges::for_each(reader->results(), reach);
    }
  }
  for (const auto& [value, point] : flow.names) {
    if (reached[point]) values[value.index] = true;
  }
  return values;
}

}  // namespace tare
