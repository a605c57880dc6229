// How far a lossy pass moves the values of a weight.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>

namespace tare {

class Progress;

struct LossFigures {
  uint64_t count = 0;
  /// How many values become another.
  uint64_t changed = 0;
  /// The extremes of those, as they were; 0 if none changes.
  double least = 0;
  double most = 0;
  /// These two leave out what was not finite. The first is |after - before| / |before|, with the
  /// tensor as one vector.
  double relative_error = 0;
  double largest_error = 0;
  /// If all values below one magnitude become zero: that magnitude.
  std::optional<double> threshold;
};

/// May be asked from any thread.
class Loss {
 public:
  virtual ~Loss() = default;

  /// The figures, if measuring or saving has found them. Reads nothing.
  virtual std::optional<LossFigures> known() const = 0;
  /// Reads the weight unless they are known, and advances `progress` by its bytes.
  virtual LossFigures measure(Progress& progress) const = 0;
};

using LossPtr = std::shared_ptr<const Loss>;

}  // namespace tare
