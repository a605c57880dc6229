// Runs the fuzzer's targets on their seeds, and on every input that once showed a fault.
#include <gtest/gtest.h>

#include "tests/fuzz/targets.h"
#include "tests/support/models.h"

namespace tare::testing {
namespace {

TEST(Fuzzing, SeedsPass) {
  for (const fuzz::Target* target : fuzz::all_targets()) {
    const std::vector<std::string> seeds = target->seeds();
    ASSERT_FALSE(seeds.empty());
    for (size_t index = 0; index < seeds.size(); ++index) {
      EXPECT_NO_THROW(target->run(seeds[index], fuzz::Effort::one_job))
          << target->name << " seed " << index + 1;
    }
  }
}

TEST(Fuzzing, FormerFaultsStayFixed) {
  size_t replayed = 0;
  for (const fuzz::Target* target : fuzz::all_targets()) {
    const std::filesystem::path folder = fuzz::regressions_folder() / target->name;
    if (!std::filesystem::exists(folder)) continue;
    for (const auto& entry : std::filesystem::directory_iterator(folder)) {
      EXPECT_NO_THROW(target->run(read_file(entry.path()), fuzz::Effort::all_jobs)) << entry.path();
      ++replayed;
    }
  }
  EXPECT_GT(replayed, 0);
}

}  // namespace
}  // namespace tare::testing
