#include "core/tensor/rounding/matrix.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/base/progress.h"

namespace tare {

void SquareMatrix::add_gram(MatrixView rows, float factor) {
  constexpr size_t band = 192;
  const size_t start = size_ - rows.columns;
  parallel_for((rows.columns + band - 1) / band, [&](size_t task) {
    const size_t first = task * band;
    MatrixView right = rows;
    right.first += first * rows.column_stride;
    right.columns -= first;
    MatrixView left = right.transposed();
    left.rows = std::min(band, left.rows);
    matrix_kernels().add_product(left, right, factor, &(*this)(start + first, start + first),
                                 size_);
  });
}

bool SquareMatrix::factor(const Progress& progress) {
  constexpr size_t band = 128;
  constexpr size_t few = 12;
  SquareMatrix& own = *this;
  for (size_t first = 0; first < size_; first += band) {
    progress.check();
    const size_t end = std::min(size_, first + band);
    for (size_t row = first; row < end; ++row) {
      // What the band's earlier rows take from the next few, in one product.
      const size_t recent = row - (row - first) % few;
      if (row == recent)
        matrix_kernels().add_product(
            part(first, row, row - first, std::min(few, end - row)).transposed(),
            part(first, row, row - first, size_ - row), -1, &own(row, row), size_);
      float* items = &own(row, 0);
      for (size_t above = recent; above < row; ++above) {
        const float* theirs = &own(above, 0);
        const float share = theirs[row];
        for (size_t column = row; column < size_; ++column) items[column] -= share * theirs[column];
      }
      if (!(items[row] > 0)) return false;
      const float inverse = 1 / std::sqrt(items[row]);
      for (size_t column = row; column < size_; ++column) items[column] *= inverse;
    }
    add_gram(part(first, end, end - first, size_ - end), -1);
  }
  return true;
}

}  // namespace tare
