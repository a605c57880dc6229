#include "core/base/signals.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

namespace tare {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};
Progress* interruptible = nullptr;

}  // namespace

StopSignals::StopSignals(Progress& progress) {
  interruptible = &progress;
  for (const int signal : stop_signals) {
    // A signal that the caller chose to ignore, as nohup does, stays ignored.
    if (std::signal(signal, [](int) { interruptible->cancel(); }) == SIG_IGN)
      std::signal(signal, SIG_IGN);
  }
}

StopSignals::~StopSignals() {
  for (const int signal : stop_signals) std::signal(signal, SIG_IGN);
}

void survive_file_size_limit() {
  std::signal(SIGXFSZ, SIG_IGN);
}

bool comes_from_outside(int signal) {
  constexpr std::array signals{SIGKILL, SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGXCPU, SIGXFSZ};
  return std::ranges::count(signals, signal) > 0;
}

std::string signal_name(int signal) {
  return ::strsignal(signal);
}

}  // namespace tare
