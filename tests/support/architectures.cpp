#include "tests/support/architectures.h"

#include <array>
#include <random>
#include <vector>

#include <fmt/format.h>

namespace tare::testing {
namespace {

class ResidualNetWriter {
 public:
  explicit ResidualNetWriter(bool quantized) : quantized_(quantized) {}

  std::string write(int blocks) {
    std::string x = "image";
    int before = 3;
    for (const int channels : {8, 16}) {
      x = relu(convolve(x, before, channels));
      for (int i = 0; i < blocks; ++i) {
        const std::string inner = relu(convolve(x, channels, channels));
        x = relu(op("Add", fmt::format("{}, {}", x, convolve(inner, channels, channels))));
      }
      before = channels;
    }
    return fmt::format(
        "g (float[1, 3, 8, 8] image) => (float[1, 16, 1, 1] y) <float scale = {{0.5}}, "
        "uint8 zero = {{0}} {}> {{ {} {} y = GlobalAveragePool({}) }}",
        weights_, unpacking_, body_, x);
  }

 private:
  std::string op(const std::string& type, const std::string& inputs) {
    std::string output = fmt::format("v{}", ++count_);
    body_ += fmt::format("{} = {}({})\n", output, type, inputs);
    return output;
  }

  std::string relu(const std::string& x) {
    std::string y = op("Relu", x);
    if (!quantized_) return y;
    body_ += fmt::format("q{0} = QuantizeLinear({1}, scale, zero)\n", pairs_, y);
    body_ += fmt::format("dq{0} = DequantizeLinear(q{0}, scale, zero)\n", pairs_);
    return fmt::format("dq{}", pairs_++);
  }

  std::string convolve(const std::string& x, int from, int to) {
    const int id = ++count_;
    weights_ += fmt::format(", float[{}] n{} = {{{}}}", to, id, id);
    if (quantized_) {
      const std::vector<int> levels(static_cast<size_t>(from) * to, 1);
      weights_ +=
          fmt::format(", int8[{}, {}, 1, 1] p{} = {{{}}}", to, from, id, fmt::join(levels, ","));
      unpacking_ += fmt::format("w{0} = DequantizeLinear(p{0}, scale)\n", id);
    } else {
      weights_ += fmt::format(", float[{}, {}, 1, 1] w{} = {{{}}}", to, from, id, id);
    }
    const std::string y = op("Conv", fmt::format("{}, w{}", x, id));
    return op("BatchNormalization", fmt::format("{0}, n{1}, n{1}, n{1}, n{1}", y, id));
  }

  bool quantized_;
  int count_ = 0;
  int pairs_ = 0;
  std::string weights_;
  /// At the start of the graph, where quantizers put it.
  std::string unpacking_;
  std::string body_;
};

}  // namespace

std::string language_model_text(int layers) {
  std::string weights;
  std::string body = R"(
    ["/model/embed/Gather"] h0 = Gather(table, ids)
    ["/model/Shape"] sizes = Shape(h0)
    ["/model/Gather"] length = Gather(sizes, one)
    ["/model/Range"] steps = Range(zero, length, one)
    ["/model/Less"] seen = Less(steps, attention_mask)
    ["/model/Cast"] kept = Cast<to = 1>(seen)
    ["/model/Unsqueeze"] bias = Unsqueeze(kept, last)
    ["/model/rotary/Cast"] places = Cast<to = 1>(steps)
    ["/model/rotary/Cos"] waves = Cos(places)
    ["/model/rotary/Unsqueeze"] turn = Unsqueeze(waves, last)
  )";
  for (int i = 0; i < layers; ++i) {
    weights += fmt::format(", float[32, 32] w{} = {{{}}}", i, i + 2);
    body += fmt::format(R"(
      ["/model/layers.{0}/Shape"] s{0} = Shape(h{0})
      ["/model/layers.{0}/Abs"] shape{0} = Abs(s{0})
      ["/model/layers.{0}/proj/MatMul"] p{0} = MatMul(h{0}, w{0})
      ["/model/layers.{0}/Reshape"] r{0} = Reshape(p{0}, shape{0})
      ["/model/layers.{0}/Mul"] t{0} = Mul(r{0}, turn)
      ["/model/layers.{0}/Sub"] m{0} = Sub(t{0}, bias)
      ["/model/layers.{0}/Add"] h{1} = Add(h{0}, m{0})
    )",
                        i, i + 1);
  }
  return fmt::format(R"(
    g (int64[1, n] ids, int64[1, n] attention_mask) => (float[1, n, 64] logits)
      <float[64, 32] table = {{1}}, float[32, 64] out = {{99}}, float[32] gain = {{98}},
       int64 zero = {{0}}, int64 one = {{1}}, int64[1] last = {{-1}} {}> {{
      {}
      ["/model/norm/LayerNormalization"] normed = LayerNormalization(h{}, gain)
      ["/head/MatMul"] logits = MatMul(normed, out)
    }})",
                     weights, body, layers);
}

std::string tangled_net_text(unsigned seed) {
  // Each makes v{0} from v{1} and v{2}. {3} is the name of its last node.
  constexpr std::array steps{
      "{3} v{0} = MatMul(v{1}, w)",
      "{3} v{0} = MatMul(v{1}, w)",
      "{3} v{0} = Relu(v{1})",
      "{3} v{0} = Add(v{1}, v{2})",
      "{3} v{0} = Mul(v{1}, v{2})",
      "{3} v{0} = Shape(v{1})",
      "s{0} = Shape(v{2}) {3} v{0} = Reshape(v{1}, s{0})",
      "t{0} = Transpose(w) {3} v{0} = MatMul(v{1}, t{0})",
      "m{0} = Not(mask) {3} v{0} = Where(m{0}, v{1}, v{2})",
      "q{0} = QuantizeLinear(v{1}, scale) {3} v{0} = DequantizeLinear(q{0}, scale)",
      "{3} v{0} = If(mask) <then_branch = a () => (float[4] a{0}) {{ a{0} = Neg(v{1}) }},"
      "  else_branch = b () => (float[4] b{0}) {{ c{0} = Shape(v{2}) b{0} = Expand(v{1}, c{0}) "
      "}}>"};
  std::mt19937 random(seed);
  const size_t count = 10 + random() % 90;
  std::string body;
  for (size_t i = 1; i <= count; ++i) {
    std::string scope;
    for (size_t depth = seed % 2 * (random() % 3); depth > 0; --depth) {
      scope += fmt::format("s{}/", random() % 3);
    }
    const char* step = steps[random() % steps.size()];
    const size_t earlier = i - 1 - random() % std::min<size_t>(i, 6);
    body +=
        fmt::format(fmt::runtime(step), i, i - 1, earlier, fmt::format("[\"{}n{}\"]", scope, i)) +
        '\n';
  }
  return fmt::format(
      "g (float[4] v0, bool mask) => (float[4] v{}) <float[4, 4] w = {{1}}, float scale = {{2}}> "
      "{{ {} }}",
      count, body);
}

std::string residual_net_text(int blocks, bool quantized) {
  return ResidualNetWriter(quantized).write(blocks);
}

}  // namespace tare::testing
