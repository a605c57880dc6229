#include "core/base/os/child_process.h"

#include <array>
#include <cerrno>
#include <condition_variable>
#include <csignal>
#include <cstdlib>
#include <fstream>
#include <mutex>
#include <thread>

#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/os/descriptor.h"

namespace tare {
namespace {

/// If the other side is gone, the next read says so.
void send_signal(int socket) {
  const char byte = 0;
  while (::send(socket, &byte, 1, MSG_NOSIGNAL) < 0 && errno == EINTR) continue;
}

/// False once the other side is gone.
bool receive_signal(int socket) {
  char byte = 0;
  ssize_t count = 0;
  while ((count = ::read(socket, &byte, 1)) < 0 && errno == EINTR) continue;
  return count == 1;
}

}  // namespace

ChildProcess::ChildProcess(const std::filesystem::path& program, std::vector<std::string> arguments,
                           const std::filesystem::path& log) {
  arguments.insert(arguments.begin(), program);
  std::vector<char*> pointers(arguments.size() + 1);
  for (size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();
  std::array<int, 2> ends{};
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    fail_with_errno("start", program);
  const Descriptor childs_end(ends[0]);
  socket_ = std::make_unique<Descriptor>(ends[1]);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, childs_end.get(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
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

ChildProcess::~ChildProcess() {
  if (ended_) return;
  ::kill(-id_, SIGKILL);
  // One that holds gigabytes takes longer to go than a cancel may.
  int status = 0;
  for (int tries = 0; tries < 50; ++tries) {
    if (has_ended(status)) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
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

bool ChildProcess::has_ended(int& status) {
  return ended_ = ::waitpid(id_, &status, WNOHANG) != 0;
}

std::optional<ChildExit> ChildProcess::take_turn(std::chrono::seconds limit,
                                                 const std::function<void()>& poll) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  send_signal(socket_->get());
  int status = 0;
  while (!has_ended(status)) {
    if (std::chrono::steady_clock::now() > deadline) return ChildExit{.timed_out = true};
    poll();
    pollfd watched{.fd = socket_->get(), .events = POLLIN};
    if (::poll(&watched, 1, 5) <= 0) continue;
    if (receive_signal(socket_->get())) return std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return WIFSIGNALED(status) ? ChildExit{.signal = WTERMSIG(status)}
                             : ChildExit{.status = WEXITSTATUS(status)};
}

void serve_parent(const std::function<void()>& answer) {
  static std::mutex mutex;
  static std::condition_variable signalled;
  static bool is_asked = false;
  // PR_SET_PDEATHSIG would miss a parent that is gone already, and fire when only its thread ends.
  std::thread([] {
    while (receive_signal(STDIN_FILENO)) {
      const std::lock_guard lock(mutex);
      is_asked = true;
      signalled.notify_one();
    }
    ::_exit(EXIT_FAILURE);
  }).detach();
  for (;;) {
    std::unique_lock lock(mutex);
    signalled.wait(lock, [] { return is_asked; });
    is_asked = false;
    lock.unlock();
    answer();
    send_signal(STDIN_FILENO);
  }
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

void reset_peak_resident_bytes() {
  ::malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << "5";
}

}  // namespace tare
