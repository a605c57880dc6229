// `tare optimize` beside other tools that do the same job, each as a whole process from file to
// file. $TARE_PEER_PYTHON is a Python that has the peers, and $TARE_BENCH_MODEL one more model.
#include <cstdlib>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "tests/bench/timed_run.h"
#include "tests/support/generated_models.h"

namespace {

using namespace tare::testing;
namespace fs = std::filesystem;

struct Contest {
  std::vector<std::string> flags;
  /// Python that does the same from `a` to `b`.
  std::string script;
};

const Contest onnx_ir{{"--only", "dedup,prune"},
                      "import onnx_ir as ir, onnx_ir.passes.common as p; m = ir.load(a); "
                      "p.DeduplicateHashedInitializersPass()(m); p.RemoveUnusedNodesPass()(m); "
                      "ir.save(m, b)"};
const Contest onnxslim{{"--preset", "simplify"}, "from onnxslim import slim; slim(a, b)"};
const Contest ort_fp16{{"--preset", "fp16", "--no-verify"},
                       "import onnx; from onnxruntime.transformers import float16; onnx.save("
                       "float16.convert_float_to_float16(onnx.load(a), keep_io_types=True), b)"};
const Contest ort_int8{{"--preset", "int8", "--no-verify"},
                       "from onnxruntime import quantization as q; "
                       "q.quantize_dynamic(a, b, per_channel=True)"};

fs::path generated_gpt(const std::string& name, const GptSizes& sizes) {
  static const TempFolder folder;
  if (!fs::exists(folder / name)) write_gpt_model(folder / name, sizes);
  return folder / name;
}

fs::path deep_model() {
  return generated_gpt("deep.onnx", {.layers = 104, .width = 32, .vocabulary = 256});
}

fs::path gpt_model() {
  return generated_gpt("gpt.onnx", {});
}

fs::path given_model() {
  const char* path = std::getenv("TARE_BENCH_MODEL");
  return path ? path : "";
}

void report_race(benchmark::State& state, const std::pair<Timing, Timing>& timings) {
  const auto& [ours, peer] = timings;
  state.SetIterationTime(ours.seconds);
  state.counters["peak_MiB"] = ours.peak_mib;
  state.counters["peer_s"] = peer.seconds;
  state.counters["peer_MiB"] = peer.peak_mib;
  state.counters["ratio"] = ours.seconds / peer.seconds;
}

void beside_peer(benchmark::State& state, fs::path (*model)(), const Contest& contest) {
  const char* python = std::getenv("TARE_PEER_PYTHON");
  if (python == nullptr || *python == '\0') return state.SkipWithError("no Python has the peers");
  const fs::path path = model();
  const auto peer = [&] {
    const TempFolder out;
    // The quantizer writes beside its input.
    fs::create_symlink(fs::absolute(path), out / "in.onnx");
    return time_command({python, "-c", "import sys; _, a, b = sys.argv; " + contest.script,
                         out / "in.onnx", out / "out.onnx"});
  };
  while (state.KeepRunning())
    report_race(state, race([&] { return time_optimize(path, contest.flags); }, peer));
}

/// The copy is of as many bytes as Tare's result has.
void race_a_copy(benchmark::State& state, const fs::path& model) {
  const uint64_t bytes = [&] {
    const TempFolder out;
    run_tare({"optimize", model, "-o", out / "out.onnx"});
    return out.bytes();
  }();
  const fs::path data = model.string() + ".data";
  const auto copy = [&] {
    const TempFolder out;
    return time_command({"dd", "if=" + (fs::exists(data) ? data : model).string(),
                         "of=" + (out / "copy").string(), "bs=4M", "conv=fsync",
                         "iflag=count_bytes", fmt::format("count={}", bytes)});
  };
  while (state.KeepRunning())
    report_race(state, race([&] { return time_optimize(model, {}); }, copy));
}

/// Needs 7 GB in $TMPDIR.
void large_beside_copy(benchmark::State& state) {
  const TempFolder folder;
  write_large_model(folder / "large.onnx");
  race_a_copy(state, folder / "large.onnx");
}

bool register_races() {
  const auto add = [](const std::string& name, const auto& run) {
    benchmark::RegisterBenchmark(name.c_str(), run)
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kSecond);
  };
  const auto add_peer = [&](const std::string& name, fs::path (*model)(), const Contest& contest) {
    add(name, [=](benchmark::State& state) { beside_peer(state, model, contest); });
  };
  add_peer("deep/onnx_ir", deep_model, onnx_ir);
  add_peer("deep/onnxslim", deep_model, onnxslim);
  add_peer("gpt/fp16", gpt_model, ort_fp16);
  add_peer("gpt/int8", gpt_model, ort_int8);
  add("gpt/copy", [](benchmark::State& state) { race_a_copy(state, gpt_model()); });
  add("large/copy", large_beside_copy);
  if (given_model().empty()) return true;
  add_peer("given/onnx_ir", given_model, onnx_ir);
  add_peer("given/onnxslim", given_model, onnxslim);
  add_peer("given/fp16", given_model, ort_fp16);
  add_peer("given/int8", given_model, ort_int8);
  add("given/copy", [](benchmark::State& state) { race_a_copy(state, given_model()); });
  return true;
}

const bool races_registered = register_races();

}  // namespace
