// What a result must stay within, and what the search for its precisions found.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/measure/verification.h"

namespace tare {

/// A number of bytes, or a share of the source's.
struct SizeLimit {
  uint64_t bytes = 0;
  double percent = 0;

  /// "106MB" or "25%". Throws a UsageError.
  static SizeLimit parse(std::string_view text);
  /// What parse() takes.
  std::string text() const;
  uint64_t of(uint64_t source_bytes) const;
  bool operator==(const SizeLimit&) const = default;
};

struct Budget {
  std::optional<SizeLimit> size;
  /// With `fit`, the goal. With other lossy passes, their bound.
  std::optional<double> error;

  bool is_set() const { return size || error; }
  bool operator==(const Budget&) const = default;
};

struct WeightPrecision {
  std::string name;
  /// "encoder/layers.0/attention", or "" for the model itself.
  std::string layer;
  /// In the model before the quantizing pass.
  std::vector<NodeId> readers;
  uint64_t values = 0;
  int bits = 0;
  uint64_t block = 0;
  std::string_view form;
  /// Of the predicted error, if the weights were measured.
  std::optional<double> error_share;
  /// It has more bits than the preset's own, to keep the error within its bound.
  bool is_raised = false;
};

struct CurvePoint {
  uint64_t bytes = 0;
  double error = 0;
};

struct PrecisionReport {
  /// What the search ran on, if it ran.
  std::optional<Verification::Inputs> inputs;
  std::vector<WeightPrecision> weights;
  /// The least error that each size allows, from the smallest on. Errors are predicted by adding up
  /// those of the weights, and scaled to the result's measured one where that is known.
  std::vector<CurvePoint> curve;
  /// The result's, on that curve.
  std::optional<double> predicted_error;

  void scale_to(double measured_error);
};

}  // namespace tare
