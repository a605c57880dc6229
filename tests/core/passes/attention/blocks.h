// Attention blocks put together from parts of ONNX text, fused, and run beside the original.
#pragma once

#include <string>

#include <gmock/gmock.h>

#include "core/analysis/cost/input_sizes.h"
#include "tests/support/running.h"

namespace tare::testing {

/// Self-attention over x, with 4 heads of size 8. Each part can be replaced.
struct Parts {
  /// Further inputs and outputs, each after a comma. An input `seen` of bool[b,s] or bool[b,t] gets
  /// a full row, one that is padded on the left, and one that is padded throughout.
  std::string inputs;
  std::string outputs;
  /// Gives q.
  std::string query = heads("q", "x", "wq");
  /// Gives k and v.
  std::string pairs = heads("k", "x", "wk") + heads("v", "x", "wv");
  /// From q and k, gives scaled.
  std::string product =
      "kt = Transpose<perm = [0, 1, 3, 2]>(k) raw = MatMul(q, kt) scaled = Mul(raw, scale)";
  /// From scaled, gives masked.
  std::string mask = "masked = Identity(scaled)";
  /// From masked, gives weights.
  std::string softmax = "weights = Softmax<axis = -1>(masked)";
  /// From weights and v, gives y.
  std::string result =
      "mixed = MatMul(weights, v) turned = Transpose<perm = [0, 2, 1, 3]>(mixed) "
      "y = Reshape(turned, join)";

  /// Projects `source` and splits it into heads of size 8.
  static std::string heads(const std::string& name, const std::string& source,
                           const std::string& weight);
  static std::string constants();
  std::string nodes() const;
  std::string text(int version) const;
};

/// What the attention pass says of each block, fused or not, joined by "; ".
std::string attention_report(const Outcome& outcome);

/// Runs with the opset of each of the two operators.
class AttentionTest : public ::testing::TestWithParam<int> {
 protected:
  /// Returns the report. Fails the test unless the outputs stay the same, both with the pass alone
  /// and among those of `simplify`, and unless just the Softmaxes that it skipped are left.
  std::string fuse(const Parts& parts) { return fuse_text(parts.text(GetParam())); }
  std::string fuse_text(const std::string& text);

  bool is_standard() const { return GetParam() >= 23; }
  std::string fused_op() const { return is_standard() ? "Attention" : "MultiHeadAttention"; }
  /// The operators after the pass alone, with "*" for the fused one.
  std::string remaining() const;

  InputSizes sizes{{"b", 3}, {"s", 5}, {"p", 4}, {"t", 9}, {"frames", 7}};
  std::optional<double> tolerance;
  Recipe recipe;
  /// The result of the pass alone.
  Snapshot fused;

 private:
  void expect_same_outputs(const Snapshot& model, const Outcome& outcome) const;
};

inline constexpr const char* unmasked = "4 heads of size 8, no mask";
inline constexpr const char* causal = "4 heads of size 8, causal mask";
inline constexpr const char* additive = "4 heads of size 8, additive mask";

}  // namespace tare::testing
