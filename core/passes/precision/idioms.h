// Recognizes computations that exporters spell out in several nodes: normalizations, spectra and
// the snake activation. The sensitivity analysis treats each as a whole. They are found by data
// flow and not by a fixed pattern, since every framework spells them differently and none is
// rewritten here.
#pragma once

#include <unordered_set>

#include "core/passes/precision/data_flow.h"

namespace tare {

/// The places where a value is divided by a statistic of itself, as in layer, RMS and L2
/// normalization:
///
///   x ──────────────────────────────────────────── Div    scaling
///   └── Pow ── ReduceMean ── Add ── Sqrt ──────────┘
///              statistic
struct Normalizations {
  /// The Div, or the Mul by a reciprocal.
  std::unordered_set<const FlowStep*> scalings;
  std::unordered_set<const FlowStep*> statistics;
  /// Weights, and products with weights, that enter a statistic and are not what is normalized.
  std::vector<FlowPoint> other_divisors;
};

Normalizations find_normalizations(const DataFlow& flow, Progress& progress);

/// What a Div, a Reciprocal or a negative power divides by, or 0.
FlowPoint divisor_of(const DataFlow& flow, const FlowStep& step);

/// Whether it is a sum of squares or a power of one, as the power or magnitude of a spectrum is.
bool is_spectrum(const DataFlow& flow, FlowPoint point);

/// Whether this Sin is part of x + sin²(ax) / b, the "snake" activation of vocoders. That x is an
/// activation like any other, not an angle of many turns.
bool is_snake_activation(const DataFlow& flow, const FlowStep& sine);

}  // namespace tare
