#include "core/base/os/signals.h"

#include <csignal>
#include <cstdlib>

#include <gtest/gtest.h>
#include <sys/resource.h>

namespace tare::testing {
namespace {

void crash_with_memory_limit(rlim_t bytes) {
  exit_on_crash_without_memory(75);
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  const rlimit memory{bytes, bytes};
  ::setrlimit(RLIMIT_AS, &memory);
  std::abort();
}

TEST(CrashDeathTest, IsToldApartFromALackOfMemory) {
  EXPECT_EXIT(crash_with_memory_limit(1), ::testing::ExitedWithCode(75), "");
  EXPECT_EXIT(crash_with_memory_limit(RLIM_INFINITY), ::testing::KilledBySignal(SIGABRT), "");
}

}  // namespace
}  // namespace tare::testing
