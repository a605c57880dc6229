#include "core/runtime/worker_backend.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <set>

#include "core/base/os/child_process.h"
#include "core/base/os/descriptor.h"
#include "core/base/os/own_code.h"
#include "core/base/os/scratch_folder.h"
#include "core/base/os/signals.h"
#include "core/base/text.h"
#include "core/io/read/reader.h"
#include "core/runtime/messages.h"
#include "core/runtime/pieces.h"
#include "core/runtime/taps.h"

namespace tare {
namespace {

std::filesystem::path default_worker() {
  if (const char* chosen = std::getenv("TARE_WORKER")) return chosen;
  // This code is in a program in bin, in a test beside bin, in the library in lib/tare, or in the
  // Python module above bin.
  const std::filesystem::path folder = own_code_folder();
  for (const char* way :
       {"tare-worker", "../bin/tare-worker", "../../bin/tare-worker", "bin/tare-worker"}) {
    if (std::error_code ignored; std::filesystem::exists(folder / way, ignored))
      return (folder / way).lexically_normal();
  }
  return folder / "tare-worker";
}

std::filesystem::path& default_runtime() {
  static const char* const chosen = std::getenv("TARE_DEFAULT_RUNTIME");
  static std::filesystem::path library = chosen ? chosen : "";
  return library;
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

[[noreturn]] void explain_exit(const ChildExit& exit, const std::filesystem::path& log) {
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

template <typename Work>
auto noticing_shortage(Work work) {
  try {
    return work();
  } catch (const OutOfResources& error) {
    throw BackendExhausted(error.what());
  } catch (const std::bad_alloc&) {
    throw BackendExhausted("there is not enough memory for the worker's request or reply");
  }
}

}  // namespace

void set_default_runtime(std::filesystem::path library) {
  default_runtime() = std::move(library);
}

bool tell_of_no_memory(std::string_view words) {
  constexpr std::array signs{"bad_alloc", "annot allocate memory", "failed to map segment",
                             "cannot map zero-fill pages", "out of memory"};
  return std::ranges::any_of(
      signs, [&](const char* sign) { return words.find(sign) != std::string_view::npos; });
}

class WorkerBackend::Worker {
 public:
  explicit Worker(WorkerOptions options) : options_(std::move(options)) {
    if (options_.program.empty()) options_.program = default_worker();
    if (options_.runtime.empty()) options_.runtime = default_runtime();
    if (options_.limit.count() == 0) options_.limit = default_limit();
  }

  /// Returns the reply. `request` gets its session and its model file.
  WorkerReply load(const Snapshot& model, WorkerRequest& request, Progress& progress) {
    return noticing_shortage([&] {
      check(progress);
      start();
      request.model = files_->file_of(model, progress);
      request.session = ++last_session_;
      WorkerReply reply = exchange(request, progress);
      sessions_.insert(request.session);
      return reply;
    });
  }

  WorkerReply run(uint64_t session, const Run& run, Progress& progress) {
    if (!sessions_.contains(session)) fail("the worker that had the model has ended");
    return noticing_shortage([&] {
      WorkerReply reply = exchange({.session = session, .run = run}, progress);
      if (run.ends_profile) reply.result.profiles = {take_profile()};
      return reply;
    });
  }

  /// The worker hears of it with the next request.
  void close(uint64_t session) { sessions_.erase(session); }

 private:
  void check(const Progress& progress) const {
    progress.check();
    if (options_.interrupted && options_.interrupted()) throw Cancelled();
  }

  std::filesystem::path log() const { return folder_->path() / "log"; }

  void start() {
    if (process_) return;
    if (std::error_code ignored; !std::filesystem::exists(options_.program, ignored)) {
      fail<BackendMissing>("the worker that runs models is missing: there is no {}",
                           options_.program.string());
    }
    if (!folder_) files_.emplace(folder_.emplace().path());
    std::vector<std::string> arguments{folder_->path()};
    if (!options_.runtime.empty()) arguments.push_back(options_.runtime);
    process_.emplace(options_.program, std::move(arguments), log());
  }

  WorkerReply exchange(WorkerRequest request, Progress& progress) {
    request.open_sessions = {sessions_.begin(), sessions_.end()};
    write_request(folder_->path(), request, progress);
    try {
      const auto exit = process_->take_turn(options_.limit, [&] { check(progress); });
      if (exit && exit->timed_out) {
        fail<BackendHung>(
            "the worker gave no answer in {} and was stopped; TARE_WORKER_TIMEOUT sets this limit",
            counted(options_.limit.count(), "second"));
      }
      if (exit) explain_exit(*exit, log());
    } catch (...) {
      process_.reset();
      sessions_.clear();
      throw;
    }
    return read_reply(folder_->path());
  }

  RuntimeProfile take_profile() const {
    std::ifstream events(folder_->path() / profile_events_name);
    Progress reading;
    return {
        {std::istreambuf_iterator<char>(events), {}},
        read_model(folder_->path() / optimized_model_name, reading, {.allow_missing_data = true})};
  }

  WorkerOptions options_;
  std::optional<ScratchFolder> folder_;
  std::optional<ModelFiles> files_;
  std::optional<ChildProcess> process_;
  std::set<uint64_t> sessions_;
  uint64_t last_session_ = 0;
};

class WorkerBackend::WholeSession final : public Session {
 public:
  WholeSession(Worker& worker, Snapshot model, const SessionOptions& options, Progress& progress)
      : worker_(worker), model_(std::move(model)) {
    WorkerRequest request{.optimizing = options.optimizing,
                          .profiling = options.profiling,
                          .threads = options.threads,
                          .tap_count = options.taps.size()};
    const WorkerReply reply = worker.load(model_, request, progress);
    id_ = request.session;
    load_seconds = reply.result.seconds;
    peak_bytes = reply.peak_bytes;
  }
  WholeSession(const WholeSession&) = delete;
  WholeSession& operator=(const WholeSession&) = delete;
  ~WholeSession() override { worker_.close(id_); }

  std::vector<RunResult> run_all(std::span<const Run> runs, Progress& progress) override {
    std::vector<RunResult> results;
    for (const Run& run : runs) {
      WorkerReply reply = worker_.run(id_, run, progress);
      peak_bytes = reply.peak_bytes;
      results.push_back(std::move(reply.result));
    }
    return results;
  }

 private:
  Worker& worker_;
  /// Keeps the files of its computed weights.
  Snapshot model_;
  uint64_t id_ = 0;
};

WorkerBackend::WorkerBackend(WorkerOptions options)
    : worker_(std::make_unique<Worker>(std::move(options))) {}

WorkerBackend::~WorkerBackend() = default;

std::unique_ptr<Session> WorkerBackend::open(const Snapshot& model, const SessionOptions& options,
                                             Progress& progress) {
  const OpenWhole open_whole = [this](const Snapshot& whole, const SessionOptions& chosen,
                                      Progress& loading) {
    return std::make_unique<WholeSession>(*worker_, whole, chosen, loading);
  };
  const Snapshot prepared = instrumented(model, options.taps, options.seeds);
  std::unique_ptr<Session> pieces = open_in_pieces(prepared, options, open_whole, progress);
  return pieces ? std::move(pieces) : open_whole(prepared, options, progress);
}

}  // namespace tare
