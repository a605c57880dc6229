#include <gmock/gmock.h>

#include "tests/support/passes.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

TEST(Repack, RewritesOnlyWhatIsSmallerRaw) {
  const Snapshot model =
      parse("g () => () <int8[4] wide = {-1, -2, -3, 4}, int64[4] tight = {1, 2, 3, 4}> {}");
  const Outcome outcome = run_passes(model, "repack");
  ASSERT_EQ(outcome.passes[0].changes.size(), 1);
  EXPECT_EQ(outcome.passes[0].saved_bytes, 27);
  EXPECT_EQ(weight_data(load_bytes(saved_bytes(outcome.model)), "wide"), "\xff\xfe\xfd\x04");
}

}  // namespace
}  // namespace tare::testing
