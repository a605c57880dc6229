// Rounds a matrix so that its product with typical inputs changes least (GPTQ, by Frantar et al.).
// Inputs are correlated, so the error of rounding one input's weights can be made up for by those
// of the inputs still to come. With the inputs' Gram matrix as UᵀU, the product's squared error is
// |U (W - Q)|². U is triangular, so rounding the rows from the last to the first lets each cancel
// what the rows after it left:
//
//   Q[t] = round(W[t] + Σ over s > t of U[t][s] / U[t][t] × (W[s] - Q[s]))
//
// The inputs are ordered so that the largest are rounded first. Each block's grid is fixed before
// that, so the blocks stay whole, and kernels need no table of the order.
#pragma once

#include <vector>

#include "core/tensor/quantization.h"
#include "core/tensor/rounding/grid_search.h"
#include "core/tensor/rounding/matrix.h"

namespace tare {

/// Sums over the rows that a matrix is multiplied by.
class InputStatistics {
 public:
  explicit InputStatistics(size_t length);

  /// Whole rows of finite values.
  void add(std::span<const float> rows);

 private:
  friend class ErrorFeedback;

  uint64_t rows_ = 0;
  std::vector<double> sums_;
  /// Long rows are taken in several stretches, so that memory does not grow with their square.
  std::vector<SquareMatrix> grams_;
};

struct GridChoice {
  GridKind kind = GridKind::eight_bits;
  /// It divides the length. With 0, each channel has one scale, of the matrix's type.
  uint64_t block = 0;
};

struct Calibrated {
  /// As channels × length, however the matrix is stored.
  Quantized data;
  /// By channel: what to add to the product so that its mean stays as it was.
  std::vector<float> shifts;
};

class ErrorFeedback {
 public:
  /// Nothing if the rows were too few to tell more than chance would, or were all zero.
  static std::optional<ErrorFeedback> from(InputStatistics statistics, const Progress& progress);

  /// One result for each choice, from one reading of a finite float32 or float16 matrix. Advances
  /// `progress` by its bytes.
  std::vector<Calibrated> round(const Tensor& matrix, size_t summed_axis,
                                std::span<const GridChoice> choices, Progress& progress) const;

 private:
  class Rounder;
  struct Stretch {
    /// The inputs, smallest first.
    std::vector<uint32_t> order;
    /// U, with each row divided by its diagonal element.
    SquareMatrix upper;
  };

  std::vector<Stretch> stretches_;
  /// By input: how much of an error in its weights no other input can make up for.
  std::vector<float> importance_;
  std::vector<float> means_;
};

}  // namespace tare
