#include "tests/support/generated_models.h"

#include <algorithm>
#include <fstream>
#include <random>

#include <fmt/format.h>

#include "tests/support/model_drafter.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

class GptDrafter {
 public:
  explicit GptDrafter(const GptSizes& sizes) : sizes_(sizes) {}

  Snapshot run() {
    Shape shape{{.symbol = "batch"}, {.symbol = "sequence"}};
    const ValueId ids = draft_.input("input_ids", {Type::Kind::tensor, ElementType::int64, shape});
    const TensorPtr table = noise_tensor({sizes_.vocabulary, sizes_.width}, 0);
    ValueId x = draft_.node("Gather", {draft_.weight("wte.weight", table), ids});
    for (int layer = 0; layer < sizes_.layers; ++layer) {
      draft_.scope = fmt::format("/transformer/h.{}/attn/", layer);
      x = draft_.node("Add", {x, attention(normalized(x))});
      draft_.scope = fmt::format("/transformer/h.{}/mlp/", layer);
      const ValueId wide = gelu(linear(normalized(x), sizes_.width, 4 * sizes_.width));
      x = draft_.node("Add", {x, linear(wide, 4 * sizes_.width, sizes_.width)});
    }
    draft_.scope = "/lm_head/";
    const ValueId head =
        draft_.weight("lm_head.weight", transposed_noise(sizes_.vocabulary, sizes_.width, 0));
    shape.push_back({sizes_.vocabulary});
    return draft_.finish(draft_.node("MatMul", {normalized(x), head}),
                         {Type::Kind::tensor, ElementType::float32, shape});
  }

 private:
  ValueId weight(Dims dims) {
    ++weights_;
    return draft_.weight(fmt::format("weight_{}", weights_),
                         noise_tensor(std::move(dims), weights_));
  }
  ValueId integer(int64_t number, Dims dims = {1}) {
    return draft_.constant(make_tensor<int64_t>(ElementType::int64, std::move(dims), {number}));
  }
  ValueId real(float number) {
    return draft_.constant(make_tensor<float>(ElementType::float32, {}, {number}));
  }
  ValueId size_of(ValueId x, int64_t axis) {
    const ValueId size = draft_.node("Gather", {draft_.node("Shape", {x}), integer(axis, {})});
    return draft_.node("Unsqueeze", {size, integer(0)});
  }
  ValueId reshaped(ValueId x, std::vector<ValueId> sizes) {
    return draft_.node(
        "Reshape", {x, draft_.node("Concat", std::move(sizes), {integer_attribute("axis", 0)})});
  }
  ValueId permuted(ValueId x, std::vector<int64_t> order) {
    return draft_.node("Transpose", {x}, {integers_attribute("perm", std::move(order))});
  }

  ValueId normalized(ValueId x) {
    return draft_.node("LayerNormalization", {x, weight({sizes_.width}), weight({sizes_.width})});
  }

  ValueId linear(ValueId x, int64_t from, int64_t to) {
    const ValueId rows = reshaped(x, {integer(-1), size_of(x, 2)});
    return reshaped(draft_.node("Gemm", {rows, weight({from, to}), weight({to})}),
                    {size_of(x, 0), size_of(x, 1), integer(to)});
  }

  ValueId gelu(ValueId x) {
    const ValueId cubic = draft_.node("Mul", {draft_.node("Pow", {x, real(3)}), real(0.044715F)});
    const ValueId inner = draft_.node("Mul", {draft_.node("Add", {x, cubic}), real(0.7978846F)});
    const ValueId gate = draft_.node("Add", {draft_.node("Tanh", {inner}), real(1)});
    return draft_.node("Mul", {draft_.node("Mul", {x, real(0.5F)}), gate});
  }

  ValueId heads(ValueId x, std::vector<int64_t> order) {
    const ValueId projected = linear(x, sizes_.width, sizes_.width);
    return permuted(reshaped(projected, {size_of(projected, 0), size_of(projected, 1), integer(4),
                                         integer(sizes_.width / 4)}),
                    std::move(order));
  }

  ValueId attention(ValueId x) {
    const ValueId scores = draft_.node("MatMul", {heads(x, {0, 2, 1, 3}), heads(x, {0, 2, 3, 1})});
    const ValueId scaled = draft_.node("Div", {scores, real(8)});
    const ValueId shares =
        draft_.node("Cast", {draft_.node("Softmax", {scaled})}, {integer_attribute("to", 1)});
    const ValueId mixed =
        permuted(draft_.node("MatMul", {shares, heads(x, {0, 2, 1, 3})}), {0, 2, 1, 3});
    return linear(reshaped(mixed, {size_of(mixed, 0), size_of(mixed, 1), integer(sizes_.width)}),
                  sizes_.width, sizes_.width);
  }

  GptSizes sizes_;
  ModelDrafter draft_;
  uint64_t weights_ = 0;
};

}  // namespace

void write_gpt_model(const std::filesystem::path& path, const GptSizes& sizes) {
  save_model(GptDrafter(sizes).run(), path);
}

void write_large_model(const std::filesystem::path& path, uint64_t weights) {
  constexpr uint64_t floats = 2048 * 2048;
  const std::string location = path.filename().string() + ".data";
  std::ofstream data(path.parent_path() / location, std::ios::binary);
  std::vector<uint64_t> words(floats / 2);
  std::vector<StoredWeight> stored;
  for (uint64_t index = 0; index < weights; ++index) {
    const bool repeats = index % 8 == 2 || index % 8 == 5;
    if (!repeats) std::ranges::generate(words, std::mt19937_64(index));
    data.write(reinterpret_cast<const char*>(words.data()), 4 * floats);
    stored.push_back({location, index * 4 * floats, floats, index % 8 != 7});
  }
  write_external_model(path, stored);
}

}  // namespace tare::testing
