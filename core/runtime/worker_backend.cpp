#include "core/runtime/worker_backend.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "core/base/os/child_process.h"
#include "core/base/os/descriptor.h"
#include "core/base/os/own_code.h"
#include "core/base/os/scratch_folder.h"
#include "core/base/os/signals.h"
#include "core/base/text.h"
#include "core/runtime/messages.h"

namespace tare {
namespace {

std::filesystem::path default_worker() {
  if (const char* chosen = std::getenv("TARE_WORKER")) return chosen;
  // This code is in a program in bin, in a test beside bin, or in the library in lib/tare.
  const std::filesystem::path folder = own_code_folder();
  for (const char* way : {"tare-worker", "../bin/tare-worker", "../../bin/tare-worker"}) {
    if (std::error_code ignored; std::filesystem::exists(folder / way, ignored))
      return (folder / way).lexically_normal();
  }
  return folder / "tare-worker";
}

std::chrono::seconds default_limit() {
  const char* chosen = std::getenv("TARE_WORKER_TIMEOUT");
  const long seconds = chosen ? std::strtol(chosen, nullptr, 10) : 0;
  return std::chrono::seconds(seconds > 0 ? std::min<long>(seconds, INT32_MAX) : 600);
}

std::string last_words(const std::filesystem::path& log) {
  std::ifstream file(log);
  std::string last;
  for (std::string line; std::getline(file, line);) {
    if (!line.empty()) last = ": " + line.substr(0, 300);
  }
  return last;
}

/// The loader and the C and C++ libraries end a program themselves when they get no memory, and
/// their message is all that tells why.
bool tell_of_no_memory(std::string_view words) {
  constexpr std::array signs{"bad_alloc", "annot allocate memory", "failed to map segment",
                             "cannot map zero-fill pages", "out of memory"};
  return std::ranges::any_of(
      signs, [&](const char* sign) { return words.find(sign) != std::string_view::npos; });
}

void require_success(const ChildExit& exit, const std::filesystem::path& log) {
  if (exit.signal == 0 && exit.status == 0) return;
  const std::string words = last_words(log);
  if (exit.status == worker_exhausted_status || tell_of_no_memory(words))
    fail<BackendExhausted>("the worker lacked memory or disk space{}", words);
  if (exit.signal == 0) fail("the worker failed with status {}{}", exit.status, words);
  if (comes_from_outside(exit.signal)) {
    fail<BackendExhausted>("the worker was stopped from outside, as when memory runs out ({})",
                           signal_name(exit.signal));
  }
  fail<BackendCrashed>("the worker crashed ({}){}", signal_name(exit.signal), words);
}

}  // namespace

WorkerBackend::WorkerBackend() : WorkerBackend(default_worker(), default_limit()) {}

WorkerBackend::WorkerBackend(std::filesystem::path program, std::chrono::seconds limit)
    : program_(std::move(program)), limit_(limit) {}

RunResult WorkerBackend::run(const RunRequest& request, Progress& progress) {
  if (std::error_code ignored; !std::filesystem::exists(program_, ignored)) {
    fail<BackendMissing>("the worker that runs models is missing: there is no {}",
                         program_.string());
  }
  try {
    return ask(request, progress);
  } catch (const OutOfResources& error) {
    throw BackendExhausted(error.what());
  } catch (const std::bad_alloc&) {
    throw BackendExhausted("there is not enough memory for the worker's request or reply");
  }
}

RunResult WorkerBackend::ask(const RunRequest& request, Progress& progress) const {
  const ScratchFolder folder;
  write_request(folder.path(), request, progress);
  const std::filesystem::path log = folder.path() / "log";
  const ChildExit exit = run_child(program_, {folder.path()}, log, limit_, [&] {
    progress.check();
    if (request.interrupted && request.interrupted()) throw Cancelled();
  });
  if (exit.timed_out) {
    fail<BackendHung>(
        "the worker gave no answer in {} and was stopped; TARE_WORKER_TIMEOUT sets this limit",
        counted(limit_.count(), "second"));
  }
  require_success(exit, log);
  return read_reply(folder.path());
}

}  // namespace tare
