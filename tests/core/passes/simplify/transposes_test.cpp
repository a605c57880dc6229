#include <gmock/gmock.h>

#include "tests/support/running.h"

namespace tare::testing {
namespace {

/// `t` and `u` are x and z with the channels last.
std::string after_pushing(const std::string& nodes, const std::string& outputs = "float[?,?,?] y") {
  return operators_after(
      "transposes,prune",
      "g (float[n,3,4] x, float[n,3,4] z, float[n,4,3] last, float[3] row) => (" + outputs + R"()
      <float[3] channels = {1}, float[4,3] table = {2}, float low = {-0.5}, float scale = {0.1}> {
        t = Transpose<perm = [0, 2, 1]>(x)
        u = Transpose<perm = [0, 2, 1]>(z) )" +
          nodes + "}");
}

const std::string back = " y = Transpose<perm = [0, 2, 1]>(r)";

TEST(Transposes, CancelAcrossElementwiseNodes) {
  EXPECT_EQ(after_pushing("r = Elu(t)" + back), "Elu");
  EXPECT_EQ(after_pushing("c = Clip(t, low)  s = Mul(c, channels)  r = Sub(table, s)" + back),
            "Clip Mul Sub");
  EXPECT_EQ(after_pushing("a = Relu(u)  s = Sigmoid(t)  m = Mul(t, s)  r = Add(m, a)" + back),
            "Relu Sigmoid Mul Add");
  EXPECT_EQ(after_pushing("c = Less(t, u)  r = Where(c, t, low)" + back), "Less Where");
  EXPECT_EQ(after_pushing("r = Concat<axis = -1>(t, u)" + back), "Concat");
}

TEST(Transposes, MoveOnlyWhereFewerAreLeft) {
  EXPECT_EQ(after_pushing("y = Add(t, u)"), "Add Transpose");
  EXPECT_EQ(after_pushing("r = Add(t, last)" + back), "Transpose Add");
  EXPECT_EQ(after_pushing("r = Relu(t)  y = Transpose<perm = [2, 0, 1]>(r)"), "Relu Transpose");
  EXPECT_EQ(after_pushing("r = Relu(t)" + back, "float[?,?,?] y, float[?,?,?] r"),
            "Relu Transpose");
  EXPECT_EQ(after_pushing("y = Relu(t)"), "Transpose Relu");
  EXPECT_EQ(after_pushing("y = Add(t, last)"), "Transpose Add");
}

TEST(Transposes, CancelWithAnOrderThatIsNotItsOwnInverse) {
  EXPECT_EQ(after_pushing("a = Transpose<perm = [1, 2, 0]>(last)  c = Concat<axis = 1>(a, a)"
                          "r = Neg(c)  y = Transpose<perm = [2, 0, 1]>(r)"),
            "Concat Neg");
  EXPECT_EQ(after_pushing("a = Transpose<perm = [2, 0, 1]>(t)  c = Transpose<perm = [1, 2, 0]>(a)"
                          "r = Add(c, table)  y = Transpose<perm = [2, 0, 1]>(r)"),
            "Transpose Transpose Add");
}

TEST(Transposes, StayAroundWhatDependsOnTheAxes) {
  EXPECT_EQ(after_pushing("r = Softmax(t)" + back), "Transpose Softmax Transpose");
  EXPECT_EQ(after_pushing("r = Add(t, row)" + back), "Transpose Add Transpose");
  EXPECT_EQ(after_pushing("r = Relu(t)  q = Transpose<perm = [0, 2, 1]>(r)"
                          "l = QuantizeLinear(q, scale)  y = DequantizeLinear(l, scale)"),
            "Transpose Relu Transpose QuantizeLinear DequantizeLinear");
}

TEST(Transposes, JoinAGemm) {
  const auto after_joining = [](const std::string& nodes, int version = 21) {
    return operators_after("transposes", opset(version) +
                                             R"(g (float[2,3] a, float[5,2] b, float[2,5] c)
        => (float[?,?] y) <float[5] bias = {1}> {
          left = Transpose<perm = [1, 0]>(a) )" +
                                             nodes + "}");
  };
  EXPECT_EQ(after_joining("right = Transpose(b)  y = Gemm(left, right, bias)"), "Gemm");
  EXPECT_EQ(after_joining("y = Gemm<transB = 1>(left, left)"), "Gemm");
  EXPECT_EQ(after_joining("r = Relu(left)  y = Gemm(r, c)"), "Relu Gemm");
  EXPECT_EQ(after_joining("y = MatMul(left, c)"), "Gemm");
  EXPECT_EQ(after_joining("y = MatMul(left, c)", 10), "Transpose MatMul");
}

TEST(Transposes, OfUnitAxesAreReshapes) {
  const auto after_windows = [](const std::string& split) {
    return operators_after("transposes", R"(g (float[n,6,6,2] x) => (float[?,?,2] y)
        <int64[6] split = {)" + split + R"(}, int64[3] joined = {-1, 36, 2}> {
          windows = Reshape(x, split)
          gathered = Transpose<perm = [0, 1, 3, 2, 4, 5]>(windows)
          y = Reshape(gathered, joined)
        })");
  };
  EXPECT_EQ(after_windows("-1, 1, 6, 1, 6, 2"), "Reshape");
  EXPECT_EQ(after_windows("-1, 2, 3, 2, 3, 2"), "Reshape Transpose Reshape");
}

}  // namespace
}  // namespace tare::testing
