#include <gmock/gmock.h>

#include "core/tensor/transposition.h"
#include "tests/support/passes.h"

namespace tare::testing {
namespace {

TEST(Tie, KeepsTheTableAndDerivesTheHead) {
  EXPECT_EQ(
      after(
          "tie",
          R"(g (int64[1] i) => (float[1,64] y) <float[32,64] head = {-1}, float[64,32] table = {1}> {
      h = Gather(table, i)  y = MatMul(h, head) })"),
      "[table] head = Transpose(table); h = Gather(table, i); y = MatMul(h, head)");
}

TEST(Tie, PairsUpManyMatricesWithOneDiagonal) {
  EXPECT_EQ(
      after(
          "tie",
          R"(g () => (float[32,32] y) <float[32,32] a = {1}, float[32,32] b = {-1}, float[32,32] c = {-1}, float[32,32] d = {2}> {
      y = Sum(a, b, c, d) })"),
      "[a, d] b = Transpose(a); c = Transpose(a); y = Sum(a, b, c, d)");
}

TEST(Tie, MovesTheSourceToWhereBothSeeIt) {
  EXPECT_EQ(after("tie", R"(g (float[32] x, bool c) => (float[32] y) { y = If(c) <
      then_branch = t () => (float[32] a) <float[32,32] v = {1}> { a = MatMul(x, v) },
      else_branch = e () => (float[32] b) <float[32,32] w = {-1}> { b = MatMul(x, w) }> })"),
            "[v] y = If(c){a = MatMul(x, v)}{w = Transpose(v); b = MatMul(x, w)}");
}

TEST(Tie, ACustomOperatorKeepsItsStoredWeight) {
  EXPECT_EQ(after("tie", opset(21) + "g () => (float[32,32] y) <float[32,32] a = {1}, float[32,32] "
                                     "b = {-1}> { t = Neg(a) y = com.microsoft.Odd(t, b) }"),
            "[b] a = Transpose(b); t = Neg(a); y = Odd(t, b)");
}

TEST(Tie, OneElementAnywhereInAnyTileBreaksTheMatch) {
  constexpr size_t rows = 4200;
  constexpr size_t columns = 1030;
  std::vector<uint8_t> tall(rows * columns);
  std::vector<uint8_t> wide(tall.size());
  for (size_t i = 0; i < tall.size(); ++i)
    wide[i % columns * rows + i / columns] = tall[i] = static_cast<uint8_t>(i % 251);
  const TensorPtr left = make_tensor(ElementType::uint8, {rows, columns}, tall);
  Progress progress;
  const TensorPtr right = make_tensor(ElementType::uint8, {columns, rows}, wide);
  EXPECT_TRUE(is_transpose(*left, *right, progress));
  EXPECT_EQ(transpose_fingerprint(*left, progress).transposed,
            transpose_fingerprint(*right, progress).own);
  for (const size_t place : {size_t{1}, rows - 1, wide.size() / 2, wide.size() - 2}) {
    ++wide[place];
    EXPECT_FALSE(
        is_transpose(*left, *make_tensor(ElementType::uint8, {columns, rows}, wide), progress))
        << place;
    --wide[place];
  }
}

}  // namespace
}  // namespace tare::testing
