// Inspects and optimizes a model of 4 GiB, of which three eighths are duplicate or dead, beside a
// plain synced copy of the result's bytes. It needs 7 GB in $TMPDIR.

#include <chrono>
#include <fstream>
#include <random>

#include <benchmark/benchmark.h>
#include <unistd.h>

#include "core/base/child_process.h"
#include "core/base/output_file.h"
#include "core/io/writer.h"
#include "core/pipeline/registry.h"
#include "core/report/inspect_report.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

constexpr uint64_t weight_floats = 2048 * 2048;
constexpr uint64_t weight_count = 256;

class LargeModel {
 public:
  LargeModel() {
    std::ofstream data(folder_ / "large.onnx.data", std::ios::binary);
    std::vector<uint64_t> words(weight_floats / 2);
    std::vector<StoredWeight> weights;
    for (uint64_t index = 0; index < weight_count; ++index) {
      const bool repeats = index % 8 == 2 || index % 8 == 5;
      if (!repeats) std::ranges::generate(words, std::mt19937_64(index));
      data.write(reinterpret_cast<const char*>(words.data()), 4 * weight_floats);
      weights.push_back(
          {"large.onnx.data", index * 4 * weight_floats, weight_floats, index % 8 != 7});
    }
    write_external_model(folder_ / "large.onnx", weights);
  }

  static const TempFolder& folder() {
    static const LargeModel model;
    return model.folder_;
  }

 private:
  TempFolder folder_;
};

double seconds_of(const std::function<void()>& work) {
  ::sync();
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void report_memory(benchmark::State& state, const Model& model) {
  const SourceFile& data = *model.origin().data_files[0].file;
  state.counters["share_read"] =
      static_cast<double>(data.bytes_read()) / static_cast<double>(data.size());
  state.counters["peak_MiB"] = static_cast<double>(peak_resident_bytes() >> 20);
}

void inspect_large(benchmark::State& state) {
  const TempFolder& folder = LargeModel::folder();
  while (state.KeepRunning()) {
    Progress progress;
    const Snapshot model = open_model(folder / "large.onnx");
    state.SetIterationTime(seconds_of([&] { inspect(model, {}, progress); }));
    report_memory(state, *model);
  }
}

void copy_start(const SourceFile& source, uint64_t bytes, const std::filesystem::path& path) {
  const OutputFile out(path, 0, path);
  std::vector<std::byte> buffer(size_t{4} << 20);
  for (uint64_t offset = 0; offset + buffer.size() <= bytes; offset += buffer.size()) {
    source.read(offset, buffer);
    out.write(offset, buffer);
  }
  out.sync();
}

void optimize_large(benchmark::State& state) {
  const TempFolder& folder = LargeModel::folder();
  while (state.KeepRunning()) {
    Progress progress;
    const Snapshot model = open_model(folder / "large.onnx");
    uint64_t bytes = 0;
    const double ours = [&] {
      const TempFolder out;
      return seconds_of([&] {
        const Outcome outcome = optimize(model, {choose_passes({})}, out / "small.onnx", progress);
        bytes = outcome.after.file_bytes;
        save(outcome.plan, progress);
      });
    }();
    state.SetIterationTime(ours);
    report_memory(state, *model);
    const TempFolder out;
    state.counters["times_a_copy"] =
        ours /
        seconds_of([&] { copy_start(*model->origin().data_files[0].file, bytes, out / "copy"); });
  }
}

BENCHMARK(inspect_large)->Iterations(1)->UseManualTime()->Unit(benchmark::kSecond);
BENCHMARK(optimize_large)->Iterations(1)->UseManualTime()->Unit(benchmark::kSecond);

}  // namespace
}  // namespace tare::testing
