#include "core/tensor/rounding/matrix.h"

#include <random>

#include <gmock/gmock.h>

#include "core/base/progress.h"

namespace tare::testing {
namespace {

std::vector<float> random_floats(size_t count, uint32_t seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<float> values(count);
  for (float& value : values) value = uniform(random);
  return values;
}

TEST(MatrixProduct, EqualsItsDefinitionAtEveryEdgeOfATile) {
  for (const auto& [rows, depth, columns] :
       {std::array<size_t, 3>{1, 1, 1}, {6, 256, 32}, {7, 257, 33}, {13, 5, 300}}) {
    const std::vector<float> left = random_floats(depth * rows, 1);
    const std::vector<float> right = random_floats(depth * columns, 2);
    // One more column than the product has shows a write past its edge.
    std::vector<float> sum(rows * (columns + 1), 1);
    matrix_kernels().add_product(MatrixView{left.data(), depth, rows, rows}.transposed(),
                                 {right.data(), depth, columns, columns}, -2, sum.data(),
                                 columns + 1);
    for (size_t row = 0; row < rows; ++row) {
      for (size_t column = 0; column <= columns; ++column) {
        double expected = 1;
        for (size_t k = 0; k < depth && column < columns; ++k)
          expected -= 2.0 * left[k * rows + row] * right[k * columns + column];
        ASSERT_NEAR(sum[row * (columns + 1) + column], expected, 1e-4) << rows << " " << column;
      }
    }
  }
}

TEST(SquareMatrix, ItsFactorGivesTheGramMatrixBack) {
  constexpr size_t size = 277;
  const std::vector<float> rows = random_floats(600 * size, 3);
  SquareMatrix upper(size);
  upper.add_gram({rows.data(), 600, size, size}, 1);
  ASSERT_TRUE(upper.factor(Progress()));
  for (size_t row = 0; row < size; row += 3) {
    for (size_t column = row; column < size; ++column) {
      double expected = 0;
      double found = 0;
      for (size_t k = 0; k < 600; ++k) expected += rows[k * size + row] * rows[k * size + column];
      for (size_t k = 0; k <= row; ++k) found += upper(k, row) * upper(k, column);
      ASSERT_NEAR(found, expected, 2e-3) << row << " " << column;
    }
  }
  EXPECT_FALSE(SquareMatrix(3).factor(Progress()));
}

}  // namespace
}  // namespace tare::testing
