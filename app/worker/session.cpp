#include "app/worker/session.h"

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <new>

#include <fmt/format.h>
#include <onnxruntime_cxx_api.h>

#include "core/base/os/child_process.h"
#include "core/tensor/hashing.h"

namespace tare {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Ort::Value to_runtime(const Tensor& tensor) {
  Ort::AllocatorWithDefaultOptions allocator;
  Ort::Value value = Ort::Value::CreateTensor(allocator, tensor.dims.data(), tensor.dims.size(),
                                              static_cast<ONNXTensorElementDataType>(tensor.type));
  if (tensor.type == ElementType::string) {
    size_t index = 0;
    for (const std::string& item : string_items(tensor))
      value.FillStringTensorElement(item.c_str(), index++);
  } else {
    tensor.data->read(0,
                      {static_cast<std::byte*>(value.GetTensorMutableRawData()), tensor.bytes()});
  }
  return value;
}

void collect(const std::string& name, const Ort::Value& value, NamedArrays& arrays) {
  if (value == nullptr || !value.HasValue()) return;
  if (!value.IsTensor()) {
    const Ort::AllocatorWithDefaultOptions allocator;
    for (size_t i = 0; i < value.GetCount(); ++i)
      collect(fmt::format("{}[{}]", name, i), value.GetValue(static_cast<int>(i), allocator),
              arrays);
    return;
  }
  const Ort::TensorTypeAndShapeInfo info = value.GetTensorTypeAndShapeInfo();
  const auto type = static_cast<ElementType>(info.GetElementType());
  if (type == ElementType::string) {
    std::vector<std::string> items(info.GetElementCount());
    for (size_t i = 0; i < items.size(); ++i) items[i] = value.GetStringTensorElement(i);
    arrays.emplace_back(name, make_string_tensor(info.GetShape(), items));
    return;
  }
  std::string bytes(static_cast<const char*>(value.GetTensorRawData()),
                    packed_bytes(type, info.GetElementCount()));
  // The bits after the last of an odd number of packed elements are not initialized.
  if (const size_t used = info.GetElementCount() * bit_width(type) % 8)
    bytes.back() = static_cast<char>(bytes.back() & ((1 << used) - 1));
  arrays.emplace_back(name, make_tensor(type, info.GetShape(), memory_payload(std::move(bytes))));
}

NamedArrays run_once(Ort::Session& session, const NamedArrays& feed, double& seconds) {
  std::vector<const char*> input_names;
  std::vector<Ort::Value> inputs;
  for (const auto& [name, tensor] : feed) {
    input_names.push_back(name.c_str());
    inputs.push_back(to_runtime(*tensor));
  }
  const std::vector<std::string> names = session.GetOutputNames();
  std::vector<const char*> output_names(names.size());
  std::ranges::transform(names, output_names.begin(), &std::string::c_str);

  const Clock::time_point start = Clock::now();
  const std::vector<Ort::Value> values = session.Run(
      {}, input_names.data(), inputs.data(), inputs.size(), output_names.data(), names.size());
  seconds = seconds_since(start);
  NamedArrays outputs;
  for (size_t i = 0; i < names.size(); ++i) collect(names[i], values[i], outputs);
  return outputs;
}

std::string first_unequal(const NamedArrays& first, const NamedArrays& second) {
  Progress progress;
  const auto [left, right] = std::ranges::mismatch(
      first, second,
      [&](const auto& a, const auto& b) { return same_content(*a.second, *b.second, progress); });
  return left != first.end() ? left->first : right != second.end() ? right->first : "";
}

Ort::SessionOptions session_options(const RunRequest& request) {
  Ort::SessionOptions options;
  if (!request.optimizing) {
    options.SetGraphOptimizationLevel(ORT_DISABLE_ALL);
    // A pre-packed constant matrix is summed in another order than a computed one.
    options.AddConfigEntry("session.disable_prepacking", "1");
  }
  options.AddConfigEntry("session.intra_op.allow_spinning", "0");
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
  try {
    return call();
  } catch (const Ort::Exception& error) {
    if (!out_of_memory && errno != ENOMEM) throw Rejection(plain_reason(error.what()));
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): reported below
  }
  throw BackendExhausted("the worker ran out of memory");
}

void run_feeds(Ort::Session& session, const RunRequest& request, RunResult& result) {
  for (const NamedArrays& feed : request.feeds) {
    double seconds = 0;
    result.outputs.push_back(run_once(session, feed, seconds));
    if (request.twice) {
      const std::string unequal =
          first_unequal(result.outputs.back(), run_once(session, feed, seconds));
      if (!unequal.empty()) result.unrepeatable_output = unequal;
    }
    result.measures.run_seconds += seconds / static_cast<double>(request.feeds.size());
  }
}

}  // namespace

RunResult run_with_onnx_runtime(const RunRequest& request) {
  std::set_new_handler([] {
    out_of_memory = true;
    throw std::bad_alloc();
  });
  Ort::Env environment(ORT_LOGGING_LEVEL_FATAL, "tare");
  environment.DisableTelemetryEvents();
  RunResult result;
  const Clock::time_point start = Clock::now();
  Ort::Session session = call_runtime<LoadRejected>(
      [&] { return Ort::Session(environment, request.model.c_str(), session_options(request)); });
  result.measures.load_seconds = seconds_since(start);
  call_runtime<ModelRejected>([&] { run_feeds(session, request, result); });
  result.measures.peak_bytes = peak_resident_bytes();
  return result;
}

}  // namespace tare
