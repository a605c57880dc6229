#include "app/worker/sessions.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <fstream>
#include <new>

#include "app/worker/tap_operator.h"
#include "core/base/os/child_process.h"
#include "core/io/write/model_encoder.h"
#include "core/ir/model_builder.h"
#include "core/runtime/taps.h"

namespace tare {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Ort::SessionOptions session_options(const WorkerRequest& request,
                                    const std::filesystem::path& folder) {
  Ort::SessionOptions options;
  if (!request.optimizing) {
    options.SetGraphOptimizationLevel(ORT_DISABLE_ALL);
    // A pre-packed constant matrix is summed in another order than a computed one.
    options.AddConfigEntry("session.disable_prepacking", "1");
  }
  if (request.model.points_from_root)
    options.AddConfigEntry("session.model_external_initializers_file_folder_path", "/");
  if (request.profiling) {
    options.EnableProfiling((folder / "events").c_str());
    options.SetOptimizedModelFilePath((folder / optimized_model_name).c_str());
    options.AddConfigEntry("session.optimized_model_external_initializers_file_name",
                           "optimized.data");
  }
  options.SetIntraOpNumThreads(request.threads);
  // Threads that spin after a run would take the cores on which Tare compares its outputs.
  options.AddConfigEntry("session.force_spinning_stop", "1");
  options.SetDeterministicCompute(true);
  options.SetLogSeverityLevel(ORT_LOGGING_LEVEL_FATAL);
  return options;
}

/// ONNX Runtime's messages quote the model's path and its own source, which help nobody here.
std::string plain_reason(std::string message) {
  if (const size_t end = message.find(" failed:");
      message.starts_with("Load model from ") && end != std::string::npos)
    message.erase(0, end + 8);
  std::ranges::replace(message, '\n', ' ');
  constexpr size_t longest = 400;
  if (message.size() > longest)
    message = message.substr(0, longest / 2) + " … " + message.substr(message.size() - longest / 2);
  return message.erase(message.find_last_not_of(' ') + 1);
}

/// Set by whichever thread first fails to get memory from `new`.
std::atomic<bool> out_of_memory = false;

/// Calls the runtime, and throws `Rejection` if it refuses. It reports a lack of memory with the
/// same codes as a bad model, so that is noticed at its source: in `new`, or in errno, which the
/// runtime's own allocator and its threads' stacks leave at ENOMEM.
template <typename Rejection, typename Call>
auto call_runtime(Call call) {
  errno = 0;
  out_of_memory = false;
  try {
    return call();
  } catch (const Ort::Exception& error) {
    if (!out_of_memory && errno != ENOMEM) throw Rejection(plain_reason(error.what()));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): reported below
  }
  throw BackendExhausted("the worker ran out of memory");
}

/// The first session also sets up the runtime's operators, which would count as its load time.
void warm_up(const Ort::Env& environment) {
  ModelBuilder builder;
  builder.set_header({.ir_version = 8, .opsets = {{"", 17}}});
  const ValueId value = builder.add_value({.name = "x", .graph = main_graph});
  const ValueInfo declared{value, tensor_type(ElementType::float32, {1})};
  builder.set_graph_inputs(main_graph, {declared});
  builder.set_graph_outputs(main_graph, {declared});
  std::string bytes;
  for (const Piece& piece :
       encode_model(builder.model(), [](const Tensor&) { return std::vector<Entry>(); }))
    bytes += piece.bytes->read_all();
  const Ort::Session session(environment, bytes.data(), bytes.size(), Ort::SessionOptions());
}

}  // namespace

class Sessions::Loaded {
 public:
  Loaded(const Ort::Env& environment, const WorkerRequest& request,
         const std::filesystem::path& folder)
      : folder_(folder), tap_count_(request.tap_count) {
    Ort::SessionOptions options = session_options(request, folder);
    if (tap_count_ > 0) {
      domain_.Add(&tap_);
      options.Add(domain_);
    }
    if (!request.model.points_from_root) {
      session_ = Ort::Session(environment, request.model.path.c_str(), options);
      return;
    }
    // The runtime lets a file point only into its own folder.
    std::string bytes(file_size(request.model.path), '\0');
    std::ifstream(request.model.path, std::ios::binary).read(bytes.data(), std::ssize(bytes));
    session_ = Ort::Session(environment, bytes.data(), bytes.size(), options);
  }

  RunResult run(const Run& run) {
    std::vector<const char*> input_names;
    std::vector<Ort::Value> inputs;
    for (const auto& [name, tensor] : run.inputs) {
      input_names.push_back(name.c_str());
      inputs.push_back(to_runtime(*tensor));
    }
    const std::vector<std::string> names = session_.GetOutputNames();
    std::vector<const char*> output_names(names.size());
    std::ranges::transform(names, output_names.begin(), &std::string::c_str);
    taps_ = {run.imposed, std::vector<TapResult>(tap_count_)};

    const Clock::time_point start = Clock::now();
    std::vector<Ort::Value> values = session_.Run({}, input_names.data(), inputs.data(),
                                                  inputs.size(), output_names.data(), names.size());
    RunResult result{.taps = std::move(taps_.results), .seconds = seconds_since(start)};
    for (size_t i = 0; i < names.size() && run.wants_outputs; ++i)
      collect(names[i], std::move(values[i]), result.outputs);
    if (run.ends_profile) {
      std::filesystem::rename(
          session_.EndProfilingAllocated(Ort::AllocatorWithDefaultOptions()).get(),
          folder_ / profile_events_name);
    }
    return result;
  }

 private:
  std::filesystem::path folder_;
  size_t tap_count_;
  TapState taps_;
  TapOperator tap_{taps_};
  Ort::CustomOpDomain domain_{tap_domain};
  Ort::Session session_{nullptr};
};

Sessions::Sessions(std::filesystem::path folder, std::filesystem::path library)
    : folder_(std::move(folder)), library_(std::move(library)) {
  std::set_new_handler([] {
    out_of_memory = true;
    throw std::bad_alloc();
  });
}

Sessions::~Sessions() = default;

WorkerReply Sessions::answer(const WorkerRequest& request) {
  if (!environment_) {
    load_onnx_runtime(library_);
    environment_.emplace(ORT_LOGGING_LEVEL_FATAL, "tare").DisableTelemetryEvents();
    call_runtime<LoadRejected>([&] { warm_up(*environment_); });
  }
  std::erase_if(loaded_, [&](const auto& entry) {
    return std::ranges::count(request.open_sessions, entry.first) == 0;
  });
  if (request.model.path.empty()) {
    return {
        call_runtime<ModelRejected>([&] { return loaded_.at(request.session)->run(request.run); }),
        peak_resident_bytes()};
  }
  reset_peak_resident_bytes();
  const Clock::time_point start = Clock::now();
  loaded_[request.session] = call_runtime<LoadRejected>(
      [&] { return std::make_unique<Loaded>(*environment_, request, folder_); });
  return {{.seconds = seconds_since(start)}, peak_resident_bytes()};
}

}  // namespace tare
