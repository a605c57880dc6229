#include "core/measure/error_meter.h"

#include <cmath>

#include <gmock/gmock.h>

#include "tests/support/models.h"

namespace tare::testing {
namespace {

OutputComparison metered(ScoreHint hint, const Dims& dims, const std::vector<float>& reference,
                         const std::vector<float>& found, std::optional<Measure> chosen = {}) {
  Progress progress;
  ErrorMeter meter(hint, chosen);
  meter.add(*make_tensor(ElementType::float32, dims, reference),
            *make_tensor(ElementType::float32, dims, found), progress);
  OutputComparison output;
  meter.report(output);
  return output;
}

TEST(ErrorMeter, ScoresGiveTheDivergenceAsLogitsOrAsProbabilities) {
  const double expected = (0.9 * std::log(0.9 / 0.4) + 0.1 * std::log(0.1 / 0.6)) / 2;
  const std::vector<float> before{0.9F, 0.1F, 0.05F, 0.95F};
  const std::vector<float> after{0.4F, 0.6F, 0.05F, 0.95F};
  const auto logits = [](std::vector<float> values, float shift) {
    for (float& value : values) value = std::log(value) + shift;
    return values;
  };
  for (const OutputComparison& output :
       {metered({true}, {2, 2}, before, after),
        metered({true}, {2, 2}, logits(before, 3), logits(after, 3.25))}) {
    EXPECT_EQ(output.measure, Measure::scores);
    EXPECT_NEAR(output.error.value(), expected, 1e-5);
    EXPECT_EQ(output.agreement, 0.5);
  }
}

TEST(ErrorMeter, ScoresThatAreAllAlikeWouldHideAnyErrorSoTheyCountAsNumbers) {
  const std::vector<float> flat{0.01F, -0.02F, 0.03F, 0.02F};
  EXPECT_EQ(metered({true}, {1, 4}, flat, {0, 0, 0, 0}).error, 1);
  EXPECT_LT(metered({true}, {1, 4}, flat, {0, 0, 0, 0}, Measure::scores).error, 0.001);
}

TEST(ErrorMeter, LargeColumnsDoNotHideSmallOnesAlongAnyAxis) {
  EXPECT_NEAR(
      metered({}, {4, 2}, {500, 0.5, 400, 0.25, 300, 1, 600, 0.5}, {500, 0, 400, 0, 300, 0, 600, 0})
          .error.value(),
      0.5, 1e-4);
  EXPECT_NEAR(metered({}, {1, 2, 4}, {500, 400, 300, 600, 0.5, 0.25, 1, 0.5},
                      {500, 400, 300, 600, 0, 0, 0, 0})
                  .error.value(),
              0.5, 1e-4);
}

TEST(ErrorMeter, AQuietSampleOfAWaveIsNoColumnAndAMaskIsNoSignal) {
  EXPECT_NEAR(metered({}, {1, 3}, {3, 0.001F, -4}, {3, 0.501F, -4}).error.value(), 0.01, 1e-5);
  EXPECT_EQ(metered({}, {2}, {-1e9, 2}, {-1e9, 0}).error, 1);
}

TEST(ErrorMeter, ASoftmaxDoesNotHideLogitsThatMovedFar) {
  const OutputComparison output = metered({true}, {1, 3}, {60, 20, 10}, {5, -70, -30});
  EXPECT_EQ(output.measure, Measure::noise);
  EXPECT_GT(output.error, 1);
}

TEST(ErrorMeter, ALargeNumberIsAMaskOnlyIfItStaysOne) {
  EXPECT_EQ(metered({}, {2}, {-INFINITY, 2}, {-65504, 2}).error, 0);
  EXPECT_EQ(metered({}, {2}, {-INFINITY, 2}, {100, 2}).error, 1);
  EXPECT_GT(metered({}, {2}, {-20000, -20001}, {-900000, -900000}).error, 100);
}

TEST(ErrorMeter, OneRuinedColumnAmongManyShows) {
  std::vector<float> before(20 * 85, 0.5);
  for (size_t i = 0; i < before.size(); i += 85) before[i] = 600;
  std::vector<float> after = before;
  for (size_t i = 4; i < after.size(); i += 85) after[i] = 0;
  EXPECT_GT(metered({}, {20, 85}, before, after).error, 0.1);
  EXPECT_NEAR(metered({}, {2, 2}, {600, 0.5, 500, 1}, {600, 0, 500, 0}).error.value(), 0.5, 1e-4);
}

TEST(ErrorMeter, BeforeAChoiceWhatARowHasInCommonIsNoSignal) {
  EXPECT_NEAR(metered({.is_chosen_from = true}, {1, 4}, {101, 99, 101, 99}, {99, 101, 99, 101})
                  .error.value(),
              4, 1e-6);
}

TEST(ErrorMeter, TheGraphAndTheNamesSuggestScores) {
  const Snapshot model = parse(
      R"(g (float[1,4] x) => (float[1,4] a, float[1,4] my_Logits, float[1,4] c, float[1,4] embedding, float[1,4] probs, float[1,4] f)
      <float[4,4] w = {1}, float[4] b = {1}> {
        a = Softmax(x)
        my_Logits = Neg(x)
        c = Gemm(x, w, b)
        embedding = Gemm(x, w, b)
        probs = Sigmoid(x)
        f = Relu(x)
      })");
  std::vector<bool> hints;
  for (const ValueInfo& output : *model->graph(main_graph).outputs)
    hints.push_back(score_hint(*model, output.value).may_be_scores);
  EXPECT_THAT(hints, ::testing::ElementsAre(true, true, true, false, false, false));
}

}  // namespace
}  // namespace tare::testing
