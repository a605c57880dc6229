#include "core/base/os/child_process.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <optional>
#include <thread>

#include <fcntl.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/os/descriptor.h"

namespace tare {
namespace {

/// Kills and reaps the process unless it has been seen to end.
class Child {
 public:
  Child(const std::filesystem::path& program, std::vector<std::string> arguments,
        const std::filesystem::path& log) {
    arguments.insert(arguments.begin(), program);
    std::vector<char*> pointers(arguments.size() + 1);
    for (size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail_with_errno("start", program);
    const Descriptor childs_end(ends[0]);
    lifeline_.emplace(ends[1]);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, childs_end.get(), STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT,
                                     0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    // In a group of its own, Ctrl+C reaches only the parent, which then stops it.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    const int failure =
        posix_spawn(&id_, program.c_str(), &actions, &attributes, pointers.data(), environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    errno = failure;
    if (failure != 0) fail_with_errno("start", program);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  ~Child() {
    if (ended_) return;
    ::kill(-id_, SIGKILL);
    // One that holds gigabytes takes longer to go than a cancel may.
    int status = 0;
    for (int tries = 0; tries < 25; ++tries) {
      if (has_ended(status)) return;
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    const auto reap = [id = id_] {
      while (::waitpid(id, nullptr, 0) < 0 && errno == EINTR) continue;
    };
    try {
      std::thread(reap).detach();
    } catch (const std::exception&) {
      reap();
    }
  }

  bool has_ended(int& status) { return ended_ = ::waitpid(id_, &status, WNOHANG) != 0; }

 private:
  /// The only writing end of the child's standard input.
  std::optional<Descriptor> lifeline_;
  pid_t id_ = 0;
  bool ended_ = false;
};

}  // namespace

ChildExit run_child(const std::filesystem::path& program, const std::vector<std::string>& arguments,
                    const std::filesystem::path& log, std::chrono::seconds limit,
                    const std::function<void()>& poll) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + limit;
  Child child(program, arguments, log);
  int status = 0;
  while (!child.has_ended(status)) {
    if (std::chrono::steady_clock::now() > deadline) return {.timed_out = true};
    poll();
    std::this_thread::sleep_for(2ms);
  }
  return WIFSIGNALED(status) ? ChildExit{.signal = WTERMSIG(status)}
                             : ChildExit{.status = WEXITSTATUS(status)};
}

void exit_with_parent() {
  // PR_SET_PDEATHSIG would miss a parent that is gone already, and fire when only its thread ends.
  struct stat input{};
  if (::fstat(STDIN_FILENO, &input) != 0 || !S_ISFIFO(input.st_mode)) return;
  std::thread([] {
    char byte = 0;
    while (::read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR) continue;
    ::_exit(EXIT_FAILURE);
  }).detach();
}

uint64_t peak_resident_bytes() {
  // getrusage would also count what the parent held when it started this program.
  std::ifstream status("/proc/self/status");
  uint64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes << 10;
}

}  // namespace tare
