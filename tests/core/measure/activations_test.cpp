#include "core/measure/activations.h"

#include <cmath>
#include <numeric>
#include <random>

#include <gmock/gmock.h>

#include "core/measure/inputs/held_out.h"
#include "core/runtime/worker_backend.h"
#include "core/tensor/numbers.h"
#include "tests/support/models.h"

namespace tare::testing {
namespace {

TensorPtr positive_noise(const Dims& dims) {
  std::mt19937 random(1);
  std::uniform_real_distribution<float> uniform(0, 1);
  std::vector<float> values(element_count(dims).value());
  for (float& value : values) value = uniform(random);
  return make_tensor(ElementType::float32, dims, values);
}

TEST(Ranges, ClipARareExtremeButNotWhatIsCommon) {
  const std::array common{positive_noise({1'000'000})};
  EXPECT_NEAR(best_range(common, false).most, 1, 0.01);
  const std::array with_extreme{common[0],
                                make_tensor(ElementType::float32, {2}, std::vector{8.0F, NAN})};
  EXPECT_EQ(whole_range(with_extreme).most, 8);
  EXPECT_THAT(best_range(with_extreme, false).most,
              ::testing::AllOf(::testing::Gt(1), ::testing::Lt(5)));
  EXPECT_EQ(ActivationGrid({-1, 3}, false).round(0), 0);
  EXPECT_EQ(ActivationGrid({-1, 3}, true).zero, 0);
}

/// The shift of the bias is the mean patch times the weights' errors. The runtime's own Conv of
/// those errors must have that mean.
TEST(InputStatistics, AConvolutionsPatchesAreThoseOfTheRuntime) {
  for (const char* attributes : {"strides = [2, 3], pads = [1, 0, 2, 1]", "dilations = [2, 1]",
                                 "auto_pad = \"SAME_UPPER\""}) {
    const Snapshot model = parse(fmt::format(
        "g (float[2,3,11,13] x, float[1,3,3,2] w) => (float[2,1,h,v] y) {{ y = Conv<{}>(x, w) }}",
        attributes));
    const std::array inputs{positive_noise({2, 3, 11, 13})};
    const TensorPtr weight = positive_noise({1, 18});
    Progress progress;
    const Calibrated found =
        ErrorFeedback::from(input_statistics(model->node(model->nodes(main_graph)[0]), {1, 3, 3, 2},
                                             18, inputs, progress),
                            progress)
            ->round(*weight, 1, std::array{GridChoice{GridKind::four_bits}}, progress)[0];
    const std::vector<double> before = read_numbers(*weight);
    const std::vector<double> after =
        read_numbers(*restored(found.data, {0}, ElementType::float32));
    std::vector<float> errors(18);
    for (size_t i = 0; i < errors.size(); ++i) errors[i] = static_cast<float>(before[i] - after[i]);

    WorkerBackend backend;
    const tare::Run run{
        {{"x", inputs[0]}, {"w", make_tensor(ElementType::float32, {1, 3, 3, 2}, errors)}}};
    const std::vector<double> gaps =
        read_numbers(*backend.open(model, {}, progress)->run(run, progress).outputs[0].second);
    EXPECT_NEAR(found.shifts[0],
                std::accumulate(gaps.begin(), gaps.end(), 0.0) / static_cast<double>(gaps.size()),
                1e-5)
        << attributes;
  }
}

TEST(HeldOut, EveryFourthSampleOrAPartOfALoneBatch) {
  for (const auto& [count, held] : {std::pair(1, 1), {2, 1}, {3, 1}, {7, 1}, {16, 4}}) {
    EXPECT_EQ(samples_where(std::vector<Sample>(count), true).size(), held);
    EXPECT_EQ(samples_where(std::vector<Sample>(count), false).size(), count - held);
  }
  const Sample batch{
      "", {{"x", make_tensor(ElementType::float32, {3, 1}, std::vector{1.0F, 2.0F, 3.0F})}}};
  const std::vector<Sample> parts =
      with_lone_batch_split(*parse("g (float[n,1] x) => (float[n,1] y) { y = Neg(x) }"), {batch});
  ASSERT_EQ(parts.size(), 3);
  EXPECT_THAT(read_numbers(*parts[2].arrays[0].second), ::testing::ElementsAre(3));
  EXPECT_EQ(
      with_lone_batch_split(*parse("g (float[3,1] x) => (float[3,1] y) { y = Neg(x) }"), {batch})
          .size(),
      1);
}

}  // namespace
}  // namespace tare::testing
