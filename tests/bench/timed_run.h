// Timing whole programs, for benchmarks that compare Tare with a peer or with itself.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <sstream>
#include <stdexcept>

#include <unistd.h>

#include "tests/support/models.h"
#include "tests/support/programs.h"

namespace tare::testing {

struct Timing {
  double seconds = 0;
  double processor_seconds = 0;
  double peak_mib = 0;
};

/// Through GNU time, since a direct child would start with this program's own peak memory. Throws
/// if the command fails.
inline Timing time_command(std::vector<std::string> command) {
  const TempFolder folder;
  command.insert(command.begin(), {"-f", "%U %S %M", "-o", folder / "figures"});
  ::sync();
  const auto start = std::chrono::steady_clock::now();
  const ProgramRun run = run_program("/usr/bin/time", std::move(command));
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  if (run.status != 0) throw std::runtime_error("a timed command failed: " + run.error);
  double user = 0;
  double system = 0;
  double peak_kib = 0;
  std::istringstream(read_file(folder / "figures")) >> user >> system >> peak_kib;
  return {elapsed.count(), user + system, peak_kib / 1024};
}

/// Alternates two runs three times, and gives the round in which their ratio was the median.
template <typename First, typename Second>
std::pair<Timing, Timing> race(First first, Second second) {
  std::array<std::pair<Timing, Timing>, 3> rounds;
  for (auto& round : rounds) round = {first(), second()};
  std::ranges::sort(rounds, {},
                    [](const auto& round) { return round.first.seconds / round.second.seconds; });
  return rounds[1];
}

/// Optimizes into a folder that is then removed. `launcher` goes before the program.
inline Timing time_optimize(const std::filesystem::path& model,
                            const std::vector<std::string>& flags,
                            std::vector<std::string> launcher = {}) {
  const TempFolder out;
  launcher.insert(launcher.end(), {program("tare"), "optimize", model, "-o", out / "out.onnx"});
  launcher.insert(launcher.end(), flags.begin(), flags.end());
  return time_command(std::move(launcher));
}

}  // namespace tare::testing
