#include "core/passes/simplify/gelu_pattern.h"

#include <cmath>
#include <numbers>

namespace tare {

GeluPattern::GeluPattern() {
  using namespace match;
  constexpr double root_two = std::numbers::sqrt2;
  const Pattern cube = either({op("Pow", {x, scalar(3)}), product(x, x, x)});
  const Pattern inner = op("Add", {x, op("Mul", {scalar(0.044715), cube})});
  approximation = op("Tanh", {op("Mul", {scalar(std::sqrt(2 / std::numbers::pi)), inner})});
  const Pattern exact =
      op("Erf", {either({op("Div", {x, scalar(root_two)}), op("Mul", {x, scalar(1 / root_two)})})});
  whole = product(x, half, op("Add", {scalar(1), either({exact, approximation})}));
}

const GeluPattern& gelu_pattern() {
  static const GeluPattern pattern;
  return pattern;
}

}  // namespace tare
