#include "tests/support/faults.h"

#include <algorithm>
#include <csignal>
#include <cstddef>
#include <future>
#include <stdexcept>

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/fsuid.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/passes.h"

// Newer architectures have only the calls whose names end in "at".
#ifdef SYS_rename
#define TARE_OLD_CALLS(...) __VA_ARGS__
#else
#define TARE_OLD_CALLS(...)
#endif

namespace tare::testing {
namespace {

using CallNumbers = std::vector<uint32_t>;

CallNumbers numbers_of_calls(Calls calls) {
  switch (calls) {
    case Calls::reserve:
      return {SYS_fallocate};
    case Calls::write:
      return {SYS_pwrite64, SYS_copy_file_range};
    case Calls::read:
      return {SYS_pread64, SYS_copy_file_range};
    case Calls::sync:
      return {SYS_fsync, SYS_fdatasync};
    case Calls::write_back:
      return {SYS_sync_file_range};
    case Calls::rename:
      return {SYS_renameat, SYS_renameat2, TARE_OLD_CALLS(SYS_rename)};
    case Calls::link:
      return {SYS_linkat, TARE_OLD_CALLS(SYS_link)};
    case Calls::kernel_copy:
      return {SYS_copy_file_range};
  }
  return {};
}

bool is_entering_a_change(pid_t child) {
  static const CallNumbers changes = [] {
    CallNumbers all{SYS_mkdirat, SYS_unlinkat, TARE_OLD_CALLS(SYS_mkdir, SYS_unlink, SYS_rmdir)};
    for (const Calls calls : {Calls::write, Calls::rename, Calls::link})
      std::ranges::copy(numbers_of_calls(calls), std::back_inserter(all));
    return all;
  }();
  __ptrace_syscall_info call{};
  ::ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof call, &call);
  return call.op == PTRACE_SYSCALL_INFO_ENTRY && std::ranges::count(changes, call.entry.nr) > 0;
}

[[noreturn]] void run_traced(const Action& action) {
  try {
    if (::ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) != 0 || ::raise(SIGSTOP) != 0) ::_exit(2);
    action();
  } catch (...) {
    ::_exit(1);
  }
  ::_exit(0);
}

/// `prepare` changes the thread, and those that it starts, for good.
std::string error_in_thread(const Action& prepare, const Action& action) {
  const auto run = [&] {
    prepare();
    return error_of(action);
  };
  return std::async(std::launch::async, run).get();
}

uint64_t set_open_file_limit(uint64_t most) {
  rlimit limit{};
  ::getrlimit(RLIMIT_NOFILE, &limit);
  const uint64_t before = std::exchange(limit.rlim_cur, most);
  ::setrlimit(RLIMIT_NOFILE, &limit);
  return before;
}

}  // namespace

bool killed_before_step(int step, const Action& action) {
  const pid_t child = ::fork();
  if (child == 0) run_traced(action);
  int status = 0;
  ::waitpid(child, &status, 0);
  ::ptrace(PTRACE_SETOPTIONS, child, nullptr, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL);
  for (long pending = 0; WIFSTOPPED(status);) {
    if (is_entering_a_change(child) && step-- == 0) {
      ::kill(child, SIGKILL);
      ::waitpid(child, &status, 0);
      return true;
    }
    ::ptrace(PTRACE_SYSCALL, child, nullptr, pending);
    ::waitpid(child, &status, 0);
    pending = WSTOPSIG(status) == (SIGTRAP | 0x80) ? 0 : WSTOPSIG(status);
  }
  if (status != 0) throw std::runtime_error("the action failed, or could not be traced");
  return false;
}

std::string error_with_failing(const std::vector<Calls>& calls, int error, const Action& action) {
  std::vector<sock_filter> rules{{BPF_LD | BPF_W | BPF_ABS, 0, 0, offsetof(seccomp_data, nr)}};
  for (const Calls each : calls) {
    for (const uint32_t number : numbers_of_calls(each)) {
      rules.push_back({BPF_JMP | BPF_JEQ | BPF_K, 0, 1, number});
      rules.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ERRNO | static_cast<uint32_t>(error)});
    }
  }
  rules.push_back({BPF_RET | BPF_K, 0, 0, SECCOMP_RET_ALLOW});
  const sock_fprog filter{static_cast<uint16_t>(rules.size()), rules.data()};
  const auto install = [&] {
    if (::prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        ::prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) != 0)
      throw std::runtime_error("cannot make system calls fail");
  };
  return error_in_thread(install, action);
}

std::string error_without_privilege(const Action& action) {
  constexpr uid_t nobody = 65534;
  // For anyone but root this does nothing, and need not.
  return error_in_thread([] { ::setfsuid(nobody); }, action);
}

OpenFileLimit::OpenFileLimit(uint64_t most) : before_(set_open_file_limit(most)) {}

OpenFileLimit::~OpenFileLimit() {
  set_open_file_limit(before_);
}

}  // namespace tare::testing
