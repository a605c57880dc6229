#include "core/tensor/numbers.h"

#include <cmath>
#include <numeric>

#include <gmock/gmock.h>

#include "core/tensor/statistics.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using enum ElementType;

std::vector<std::string> texts(ElementType type, int64_t count, const std::vector<uint8_t>& bytes,
                               uint64_t first = 0) {
  return element_texts(*make_tensor(type, {count}, bytes), first, 99);
}

TEST(Numbers, EveryNarrowTypeDecodes) {
  EXPECT_THAT(texts(float16, 4, {0xff, 0x7b, 0x01, 0x00, 0x00, 0xfc, 0x01, 0x7e}),
              ElementsAre("65504", "5.9604645e-08", "-inf", "nan"));
  EXPECT_THAT(texts(bfloat16, 1, {0xc0, 0xbf}), ElementsAre("-1.5"));
  EXPECT_THAT(texts(float8e4m3fn, 2, {0x7e, 0x7f}), ElementsAre("448", "nan"));
  EXPECT_THAT(texts(float8e4m3fnuz, 2, {0x7f, 0x80}), ElementsAre("240", "nan"));
  EXPECT_THAT(texts(float8e5m2, 2, {0x7b, 0x7c}), ElementsAre("57344", "inf"));
  EXPECT_THAT(texts(float8e5m2fnuz, 1, {0x7f}), ElementsAre("57344"));
  EXPECT_THAT(texts(float8e8m0, 1, {0x80}), ElementsAre("2"));
  EXPECT_THAT(texts(float4e2m1, 2, {0x97}), ElementsAre("6", "-0.5"));
  EXPECT_THAT(texts(int2, 5, {0xe4, 0x01}, 1), ElementsAre("1", "-2", "-1", "1"));
  EXPECT_THAT(texts(int64, 1, {1, 0, 0, 0, 0, 0, 0, 0x40}), ElementsAre("4611686018427387905"));
}

TEST(Statistics, LeaveOutWhatIsNotFinite) {
  Progress progress;
  const Statistics found = statistics_of(
      *make_tensor(float32, {6}, std::vector<float>{0, 3, NAN, -INFINITY, 3, 6}), progress);
  EXPECT_EQ(std::tuple(found.zeros, found.nans, found.infinities), std::tuple(1, 1, 1));
  EXPECT_EQ(std::tuple(found.min, found.max, found.mean), std::tuple(0, 6, 3));
  EXPECT_DOUBLE_EQ(found.deviation, std::sqrt(4.5));
  EXPECT_EQ(std::tuple(found.histogram.front(), found.histogram[32], found.histogram.back()),
            std::tuple(1, 2, 1));
}

TEST(Statistics, GiveIntegersBinsOfWholeLevels) {
  const auto of_levels = [](int32_t first, size_t count) {
    std::vector<int32_t> values(count);
    std::iota(values.begin(), values.end(), first);
    Progress progress;
    return statistics_of(*make_tensor(int32, {static_cast<int64_t>(count)}, values), progress);
  };
  EXPECT_EQ(of_levels(-127, 255).histogram, std::vector<uint64_t>(255, 1));
  EXPECT_EQ(of_levels(-8, 16).histogram, std::vector<uint64_t>(16, 1));
  EXPECT_EQ(of_levels(0, 600).histogram, std::vector<uint64_t>(200, 3));
  EXPECT_EQ(of_levels(0, 600).levels_per_bin, 3);
}

TEST(Statistics, AddUpOverManyBlocks) {
  Progress progress;
  const TensorPtr tensor =
      make_tensor(float32, {1, 500, 400}, memory_payload(counting_floats(200'000)));
  const Statistics found = statistics_of(*tensor, progress);
  EXPECT_DOUBLE_EQ(found.mean, 99'999.5);
  EXPECT_NEAR(found.deviation, std::sqrt((4e10 - 1) / 12), 1e-6);
  EXPECT_THAT(heat_map(*tensor, 2, 2, progress).values, ElementsAre(0, 200, 100'000, 100'200));
}

}  // namespace
}  // namespace tare::testing
