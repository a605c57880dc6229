#include "core/passes/precision/idioms.h"

#include <algorithm>

namespace tare {
namespace {

using FlowPoints = std::vector<FlowPoint>;

/// An idiom spans a few nodes. Looking no further keeps the search linear in the model's size.
constexpr size_t idiom_reach = 64;

bool has_point(const FlowPoints& points, FlowPoint point) {
  return std::ranges::find(points, point) != points.end();
}

void add_within_reach(FlowPoints& points, std::span<const FlowPoint> more) {
  for (const FlowPoint point : more) {
    if (points.size() == idiom_reach) return;
    if (point != 0 && !has_point(points, point)) points.push_back(point);
  }
}

bool is_square(const DataFlow& flow, const FlowStep* step) {
  return step != nullptr && ((step->is("Mul") && step->input(0) == step->input(1)) ||
                             (step->is("Pow") && flow.number(step->input(1)) == 2.0));
}

class NormalizationFinder {
 public:
  explicit NormalizationFinder(const DataFlow& flow) : flow_(flow) {}

  Normalizations run(Progress& progress) && {
    for (const FlowStep& step : flow_.steps) {
      progress.check();
      const FlowPoint divisor = divisor_of(flow_, step);
      if (divisor == 0) continue;
      const std::vector<const FlowStep*> statistics = statistics_in(divisor);
      if (statistics.empty()) continue;
      if (step.is("Div") && match(step, step.input(0), statistics)) continue;
      match_multiplications(step.output(), statistics);
    }
    return std::move(found_);
  }

 private:
  /// A product of two activations, such as x·x, sums over them as a reduction does.
  bool is_statistic(const FlowStep& step) const {
    return step.kind == OperatorKind::reduction ||
           (step.kind == OperatorKind::product && !flow_.applies_weight(step));
  }

  /// `from` and, nearest first, what it is computed from by the steps that `passes` accepts.
  template <typename Passes>
  FlowPoints upstream(std::span<const FlowPoint> from, Passes passes) const {
    FlowPoints points;
    add_within_reach(points, from);
    for (size_t i = 0; i < points.size(); ++i) {
      const FlowStep* step = flow_[points[i]].producer;
      if (step != nullptr && step->kind != OperatorKind::normalization &&
          !found_.scalings.contains(step) && passes(points[i], *step)) {
        add_within_reach(points, step->operands());
      }
    }
    return points;
  }

  /// Up to the nearest reductions and products.
  FlowPoints elementwise_sources(FlowPoint point) const {
    return upstream({&point, 1}, [](FlowPoint /*point*/, const FlowStep& step) {
      return step.kind != OperatorKind::reduction && step.kind != OperatorKind::product;
    });
  }

  std::vector<const FlowStep*> statistics_in(FlowPoint divisor) const {
    std::vector<const FlowStep*> statistics;
    for (const FlowPoint point : elementwise_sources(divisor)) {
      const FlowStep* step = flow_[point].producer;
      if (step != nullptr && is_statistic(*step)) statistics.push_back(step);
    }
    return statistics;
  }

  /// Whether `scaling` divides `dividend` by statistics of its own. Records those.
  bool match(const FlowStep& scaling, FlowPoint dividend,
             const std::vector<const FlowStep*>& statistics) {
    const FlowPoints near = elementwise_sources(dividend);
    FlowPoints own = upstream({&dividend, 1}, [](FlowPoint, const FlowStep&) { return true; });
    std::erase_if(own, [&](FlowPoint point) { return flow_.number(point).has_value(); });
    bool matched = false;
    for (const FlowStep* statistic : statistics) {
      const FlowPoints sources =
          upstream(statistic->operands(), [&](FlowPoint point, const FlowStep& step) {
            return !has_point(own, point) && !flow_.applies_weight(step);
          });
      const auto is_own = [&](FlowPoint point) { return has_point(own, point); };
      if (std::ranges::none_of(sources, is_own)) continue;
      matched = true;
      found_.statistics.insert(statistic);
      for (const FlowPoint source : sources) {
        const FlowStep* step = flow_[source].producer;
        const bool is_leaf = step == nullptr || step->is("Constant") || flow_.applies_weight(*step);
        if (!is_own(source)) {
          if (is_leaf) found_.other_divisors.push_back(source);
        } else if (has_point(near, source) && !statistic->is_any({"ReduceMax", "ReduceMin"})) {
          // A weighted mean only sums its values, and decibels below a peak keep their whole range.
          found_.scalings.insert(&scaling);
        }
      }
    }
    return matched;
  }

  /// The reciprocal may be reshaped or scaled before it meets the value.
  void match_multiplications(FlowPoint reciprocal, const std::vector<const FlowStep*>& statistics) {
    FlowPoints factors{reciprocal};
    size_t visits = 0;
    for (size_t i = 0; i < factors.size(); ++i) {
      const FlowPoint factor = factors[i];
      for (const FlowStep* reader : flow_[factor].readers) {
        if (++visits > idiom_reach) return;
        if (reader->is("Mul")) {
          if (match(*reader, reader->input(reader->input(0) == factor ? 1 : 0), statistics))
            continue;
        } else if (reader->input(0) != factor ||
                   (reader->kind != OperatorKind::layout &&
                    !reader->is_any({"Sqrt", "Clip", "Min", "Max"}))) {
          continue;
        }
        add_within_reach(factors, reader->results());
      }
    }
  }

  const DataFlow& flow_;
  Normalizations found_;
};

}  // namespace

Normalizations find_normalizations(const DataFlow& flow, Progress& progress) {
  return NormalizationFinder(flow).run(progress);
}

FlowPoint divisor_of(const DataFlow& flow, const FlowStep& step) {
  if (step.is("Div")) return step.input(1);
  const bool inverts =
      step.is("Reciprocal") || (step.is("Pow") && flow.number(step.input(1)).value_or(0) < 0);
  return inverts ? step.input(0) : 0;
}

bool is_spectrum(const DataFlow& flow, FlowPoint point) {
  const auto is_squared = [&](FlowPoint term) { return is_square(flow, flow[term].producer); };
  for (size_t hops = 0; hops < idiom_reach; ++hops) {
    const FlowStep* step = flow[point].producer;
    if (step == nullptr) return false;
    if (step->is_any({"ReduceSumSquare", "ReduceL2"}) ||
        (step->is_any({"Add", "Sum", "ReduceSum"}) &&
         std::ranges::all_of(step->operands(), is_squared))) {
      return true;
    }
    const bool scales = step->is_any({"Add", "Div", "Max", "Mul"});
    if (scales && flow.number(step->input(0))) {
      point = step->input(1);
    } else if (step->kind == OperatorKind::layout || step->is_any({"Clip", "Pow", "Sqrt"}) ||
               is_square(flow, step) || (scales && flow.number(step->input(1)))) {
      point = step->input(0);
    } else {
      return false;
    }
  }
  return false;
}

bool is_snake_activation(const DataFlow& flow, const FlowStep& sine) {
  const auto only_reader = [&](const FlowStep* step) -> const FlowStep* {
    if (step == nullptr) return nullptr;
    const auto& readers = flow[step->output()].readers;
    return !readers.empty() && readers.front() == readers.back() ? readers.front() : nullptr;
  };
  const FlowStep* angle = flow[sine.input(0)].producer;
  const FlowStep* square = only_reader(&sine);
  if (!sine.is("Sin") || angle == nullptr || !angle->is("Mul") || !is_square(flow, square))
    return false;
  const FlowStep* sum = only_reader(square);
  if (sum != nullptr && sum->is_any({"Mul", "Div"})) sum = only_reader(sum);
  return sum != nullptr && sum->is("Add") && std::ranges::any_of(sum->inputs, [&](FlowPoint term) {
           return has_point(angle->inputs, term);
         });
}

}  // namespace tare
