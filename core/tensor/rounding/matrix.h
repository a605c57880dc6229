// Symmetric matrices in memory, of which only the upper triangle counts.
#pragma once

#include <vector>

#include "core/tensor/rounding/kernels_matrix.h"

namespace tare {

class Progress;

class SquareMatrix {
 public:
  /// Of zeros.
  explicit SquareMatrix(size_t size) : size_(size), items_(size * size) {}

  size_t size() const { return size_; }
  float& operator()(size_t row, size_t column) { return items_[row * size_ + column]; }
  const float& operator()(size_t row, size_t column) const { return items_[row * size_ + column]; }
  MatrixView part(size_t row, size_t column, size_t rows, size_t columns) const {
    return {items_.data() + row * size_ + column, rows, columns, size_};
  }

  /// Adds factor × rowsᵀ × rows to the last `rows.columns` rows and columns, on all cores.
  void add_gram(MatrixView rows, float factor);

  /// Cholesky: becomes the upper triangular U for which it was Uᵀ × U. Returns false if rounding
  /// has left it short of positive definite.
  bool factor(const Progress& progress);

 private:
  size_t size_;
  std::vector<float> items_;
};

}  // namespace tare
