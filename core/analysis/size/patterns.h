// Recognizes stored tensors that an operator could compute instead: all one value
// (ConstantOfShape), evenly spaced (Range), or triangular (Trilu).
#pragma once

#include <optional>
#include <string>

#include "core/base/progress.h"
#include "core/tensor/tensor.h"

namespace tare {

struct Pattern {
  enum class Kind : uint8_t {
    uniform,   ///< Every element is `value`.
    range,     ///< Whole numbers from `start` in steps of `step`.
    triangle,  ///< In each matrix, `value` on one side of a diagonal and zero on the other.
  };

  Kind kind = Kind::uniform;
  /// The bytes of one element.
  std::string value;
  int64_t start = 0;
  int64_t step = 0;
  /// As Trilu takes them.
  bool upper = false;
  int64_t diagonal = 0;
};

/// Matches bit for bit. Reads only a few elements of a tensor that has no pattern.
std::optional<Pattern> find_pattern(const Tensor& tensor, Progress& progress);

}  // namespace tare
