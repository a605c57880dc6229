#include "core/runtime/worker_backend.h"

#include <cstdlib>
#include <fstream>

#include "core/base/child_process.h"
#include "core/base/own_code.h"
#include "core/base/signals.h"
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

}  // namespace

WorkerBackend::WorkerBackend() : WorkerBackend(default_worker(), default_limit()) {}

WorkerBackend::WorkerBackend(std::filesystem::path program, std::chrono::seconds limit)
    : program_(std::move(program)), limit_(limit) {}

RunResult WorkerBackend::run(const RunRequest& request, Progress& progress) {
  if (std::error_code ignored; !std::filesystem::exists(program_, ignored)) {
    fail<BackendMissing>("the worker that runs models is missing: there is no {}",
                         program_.string());
  }
  const ScratchFolder folder;
  write_request(folder.path(), request, progress);
  const std::filesystem::path log = folder.path() / "log";
  const ChildExit exit = run_child(program_, {folder.path()}, log, limit_, [&] {
    progress.check();
    if (request.interrupted && request.interrupted()) throw Cancelled();
  });
  if (exit.timed_out) {
    fail("the worker gave no answer in {} and was stopped; TARE_WORKER_TIMEOUT sets this limit",
         counted(limit_.count(), "second"));
  }
  if (exit.signal != 0)
    fail<BackendCrashed>("the worker crashed or was killed ({}){}", signal_name(exit.signal),
                         last_words(log));
  if (exit.status != 0) fail("the worker failed with status {}{}", exit.status, last_words(log));
  return read_reply(folder.path());
}

}  // namespace tare
