#include "tests/support/capped_run.h"

#include <thread>

#include <fmt/format.h>

#include "tests/support/models.h"

namespace tare::testing {

std::string cap_commands([[maybe_unused]] const Caps& caps) {
#ifdef TARE_SANITIZED
  return "";
#else
  constexpr unsigned stack_mib = 8;
  return fmt::format("ulimit -s {}; ulimit -d {}; ulimit -t {}; ", stack_mib << 10,
                     (caps.memory_mib + stack_mib * std::thread::hardware_concurrency()) << 10,
                     caps.processor_seconds);
#endif
}

ProgramRun run_tare_capped(const std::vector<std::string>& arguments, const Caps& caps) {
  std::vector<std::string> words{"-c", cap_commands(caps) + R"(exec "$0" "$@")", program("tare")};
  words.insert(words.end(), arguments.begin(), arguments.end());
  return run_program("/bin/sh", std::move(words));
}

}  // namespace tare::testing
