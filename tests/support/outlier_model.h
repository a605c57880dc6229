// A model in which one node breaks when its weight is rounded.
#pragma once

#include <random>
#include <string>

#include <fmt/format.h>

namespace tare::testing {

inline constexpr const char* outlier_node = "/blocks.1/down/MatMul";
inline constexpr const char* outlier_weight = "blocks.1.down.weight";

/// Three residual blocks. In each, the first hidden unit never fires. In the second, the weights
/// that it feeds are huge, which does no harm until they set the scale for all the others.
inline std::string outlier_model() {
  constexpr int width = 64;
  std::mt19937 random(1);
  const auto tensor = [&](const std::string& name, int rows, int special, float first) {
    std::string text = fmt::format(R"(float[{},{}] "{}" = {{)", rows, width, name);
    for (int index = 0; index < rows * width; ++index) {
      const float ordinary = static_cast<float>(random() % 2001) / 2500 - 0.4F;
      text += fmt::format("{:.4f},", index < special ? first : ordinary);
    }
    text.back() = '}';
    return text + ",\n";
  };
  std::string weights;
  std::string nodes;
  for (int block = 0; block < 3; ++block) {
    const std::string scope = fmt::format("blocks.{}", block);
    weights += tensor(scope + ".up.weight", width, 0, 0);
    weights += tensor(scope + ".up.bias", 1, 1, -1000);
    weights += tensor(scope + ".down.weight", width, block == 1 ? width : 0, 900);
    nodes += fmt::format(R"(
      ["/{0}/up/Gemm"] wide{1} = Gemm(h{1}, "{0}.up.weight", "{0}.up.bias")
      ["/{0}/act/Relu"] active{1} = Relu(wide{1})
      ["/{0}/down/MatMul"] narrow{1} = MatMul(active{1}, "{0}.down.weight")
      ["/{0}/Add"] h{2} = Add(h{1}, narrow{1}))",
                         scope, block, block + 1);
  }
  weights.resize(weights.size() - 2);
  return fmt::format(R"(
    encoder (float[batch,64] x) => (float[batch,64] features) <{}> {{
      ["/Tanh"] h0 = Tanh(x)
      {}
      ["/Softsign"] features = Softsign(h3)
    }})",
                     weights, nodes);
}

}  // namespace tare::testing
