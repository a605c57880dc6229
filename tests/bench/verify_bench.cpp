// Verification on given inputs, beside the bare runs that it needs: loading both models and running
// each sample, with nothing read back. `./dev bench --model FILE verify` takes that model, and the
// samples in the folder that $TARE_BENCH_INPUTS names.

#include <chrono>
#include <cstdlib>

#include <benchmark/benchmark.h>

#include "core/io/read/reader.h"
#include "core/pipeline/registry.h"
#include "core/pipeline/verify.h"
#include "tests/support/models.h"
#include "tests/support/saving.h"

namespace tare {
namespace {

double seconds_of(const std::function<void()>& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::filesystem::path generated_model(const testing::TempFolder& folder) {
  std::string weights;
  std::string nodes;
  for (int layer = 0; layer < 12; ++layer) {
    weights += fmt::format("float[1024,1024] w{0} = {{{1}}}, ", layer, layer + 1);
    nodes += fmt::format(
        "p{0} = MatMul(h{0}, w{0}) q{0} = Mul(p{0}, k) i{0} = Identity(q{0}) h{1} = Tanh(i{0})\n",
        layer, layer + 1);
  }
  testing::write_file(
      folder / "model.onnx",
      testing::encode_text(fmt::format(
          "g (float[512,1024] h0) => (float[512,1024] h12) <{} float k = {{0.05}}> {{ {} }}",
          weights, nodes)));
  return folder / "model.onnx";
}

void bare_runs(const Snapshot& original, const Snapshot& result, std::span<const Sample> samples,
               bool is_lossy) {
  Progress progress;
  WorkerBackend worker;
  for (const bool optimizing : {true, false}) {
    for (const Snapshot& model : {original, result}) {
      const auto session = worker.open(model, {.optimizing = optimizing}, progress);
      for (const Sample& sample : samples)
        session->run({.inputs = sample.arrays, .wants_outputs = false}, progress);
    }
    if (is_lossy) break;
  }
}

void verification(benchmark::State& state, const char* preset, bool refuses) {
  const testing::TempFolder folder;
  Progress progress;
  const char* chosen = std::getenv("TARE_BENCH_MODEL");
  const Snapshot model = read_model(chosen ? chosen : generated_model(folder), progress);
  VerifyOptions options;
  if (const char* inputs = std::getenv("TARE_BENCH_INPUTS")) {
    options.inputs.sources = {{.path = inputs}};
  } else {
    options.inputs.arrays.assign(16,
                                 complete_samples(*model, input_sizes(*model), {}).at(0).arrays);
  }
  if (refuses) options.max_error = 1e-9;
  const std::vector<Sample> samples = read_samples(*model, options.inputs, progress);
  const Outcome outcome =
      optimize(model, {find_preset(preset).passes}, folder / "out.onnx", progress);
  const History history = History(model).after(outcome);
  run(commands::SaveRequest{history, outcome.plan}, progress).throw_if_failed();
  const Snapshot written = read_model(folder / "out.onnx", progress);
  for ([[maybe_unused]] auto iteration : state) {
    const double bare = seconds_of(
        [&] { bare_runs(model, written, samples, history.fidelity() == Fidelity::lossy); });
    Verification found;
    const double whole = seconds_of([&] { found = verify(history, options, progress, written); });
    state.SetIterationTime(whole);
    state.counters["of_bare_runs"] = whole / bare;
    state.SetLabel(std::string(verdict_name(found.verdict)));
  }
}

BENCHMARK_CAPTURE(verification, simplify, "simplify", false)
    ->UseManualTime()
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(verification, int8, "int8", false)
    ->UseManualTime()
    ->Iterations(1)
    ->Unit(benchmark::kSecond);
BENCHMARK_CAPTURE(verification, int8_refused, "int8", true)
    ->UseManualTime()
    ->Iterations(1)
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace tare
