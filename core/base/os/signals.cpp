#include "core/base/os/signals.h"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>

#include <sys/mman.h>
#include <unistd.h>

namespace tare {
namespace {

constexpr std::array stop_signals{SIGINT, SIGTERM, SIGHUP};
Progress* interruptible = nullptr;
int status_without_memory = 0;

void on_crash(int signal) {
  // More than a thread's stack or a library takes.
  constexpr size_t probe_bytes = size_t{32} << 20;
  if (::mmap(nullptr, probe_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
      MAP_FAILED)
    ::_exit(status_without_memory);
  std::raise(signal);
}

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

void exit_on_crash_without_memory(int status) {
  status_without_memory = status;
  // The crash may be that the stack cannot grow.
  static std::array<char, size_t{64} << 10> spare;
  const stack_t stack{.ss_sp = spare.data(), .ss_size = spare.size()};
  ::sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = on_crash;
  action.sa_flags = static_cast<int>(SA_ONSTACK | SA_RESETHAND);
  for (const int signal : {SIGABRT, SIGSEGV, SIGBUS}) ::sigaction(signal, &action, nullptr);
}

bool comes_from_outside(int signal) {
  constexpr std::array signals{SIGKILL, SIGTERM, SIGINT, SIGQUIT, SIGHUP, SIGXCPU, SIGXFSZ};
  return std::ranges::count(signals, signal) > 0;
}

std::string signal_name(int signal) {
  return ::strsignal(signal);
}

}  // namespace tare
