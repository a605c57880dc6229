// The seeded property test of the passes that are not lossy. It runs the models itself, so that a
// fault in verification cannot hide one in a pass.

#include <cmath>
#include <random>

#include <gmock/gmock.h>

#include "core/pipeline/registry.h"
#include "core/runtime/worker_backend.h"
#include "core/tensor/numbers.h"
#include "tests/support/passes.h"
#include "tests/support/random_model.h"

namespace tare::testing {
namespace {

NamedArrays feed_of(int64_t rows, std::mt19937& random) {
  const auto noise = [&](Dims dims) {
    std::vector<float> values(*element_count(dims));
    for (float& value : values) value = static_cast<float>(random() % 2001) / 1000 - 1;
    return make_tensor(ElementType::float32, std::move(dims), values);
  };
  return {{"x", noise({rows, 32})},
          {"flag", make_tensor(ElementType::boolean, {}, std::vector<uint8_t>{rows == 1})},
          {"seed", make_tensor(ElementType::int64, {1}, std::vector<int64_t>{20261229})},
          {"samples", noise({rows + 1})}};
}

/// All the numbers that a model gives for these feeds, each output after its dimensions.
std::vector<double> numbers_from(const Snapshot& model, const std::vector<NamedArrays>& feeds,
                                 bool optimizing) {
  Progress progress;
  WorkerBackend worker;
  const auto session =
      worker.open(load_bytes(saved_bytes(model)), {.optimizing = optimizing}, progress);
  std::vector<double> numbers;
  for (const NamedArrays& feed : feeds) {
    const RunResult result = session->run({feed}, progress);
    for (const auto& [name, tensor] : result.outputs) {
      numbers.insert(numbers.end(), tensor->dims.begin(), tensor->dims.end());
      std::ranges::copy(read_numbers(*tensor), std::back_inserter(numbers));
    }
  }
  return numbers;
}

bool are_close(const std::vector<double>& left, const std::vector<double>& right) {
  double largest = 1;
  for (const double number : left) largest = std::max(largest, std::abs(number));
  return std::ranges::equal(left, right,
                            [&](double a, double b) { return std::abs(a - b) <= 1e-4 * largest; });
}

std::vector<const Pass*> random_passes(uint32_t seed, std::mt19937& random) {
  constexpr std::array presets{"smallest", "lossless", "simplify"};
  if (seed % 4 < presets.size()) return find_preset(presets[seed % 4]).passes;
  std::vector<const Pass*> passes(2 + random() % 10);
  for (const Pass*& pass : passes) pass = all_passes()[random() % all_passes().size()];
  std::erase_if(passes, [](const Pass* pass) { return pass->fidelity == Fidelity::lossy; });
  return passes;
}

TEST(RandomRewrites, KeepTheOutputsAtTwoSizesWithOptimizationsOffAndOn) {
  int compared_with_optimizations = 0;
  for (uint32_t seed = 0; seed < 64; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Snapshot original = parse(random_model_with_traps(seed));
    const Snapshot result = run_passes(original, "", {random_passes(seed, random)}).model;
    const std::vector<NamedArrays> feeds{feed_of(1, random), feed_of(3, random)};
    const std::vector<double> expected = numbers_from(original, feeds, false);
    EXPECT_TRUE(are_close(expected, numbers_from(result, feeds, false)));
    // The runtime's optimizer falls for some of the traps itself, and then sets no standard.
    try {
      if (!are_close(expected, numbers_from(original, feeds, true))) continue;
    } catch (const ModelRejected&) {
      continue;
    }
    EXPECT_TRUE(are_close(expected, numbers_from(result, feeds, true)));
    ++compared_with_optimizations;
  }
  EXPECT_GE(compared_with_optimizations, 12);
}

}  // namespace
}  // namespace tare::testing
