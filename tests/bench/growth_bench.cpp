// How time and memory grow when the work grows tenfold. Each benchmark's argument is the larger
// size; `growth` is its time over that of a tenth, and `bytes_each` the memory of one more item.
#include <chrono>

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <malloc.h>

#include "core/edits/hand_edits.h"
#include "tests/bench/timed_run.h"
#include "tests/support/capped_run.h"
#include "tests/support/generated_models.h"
#include "tests/support/model_drafter.h"
#include "tests/support/stored_models.h"

namespace {

using namespace tare;
using namespace tare::testing;

constexpr int64_t row_floats = 512;

/// x, then `step` so many times on what the last one gave.
template <typename Step>
Snapshot chain_of(int64_t count, Step step) {
  const Type row = tensor_type(ElementType::float32, {row_floats});
  ModelDrafter draft;
  const ValueId x = draft.input("x", row);
  ValueId last = x;
  for (int64_t index = 0; index < count; ++index) last = step(draft, x, last, index);
  return draft.finish(last, row);
}

/// One in four can be removed.
Snapshot nodes(int64_t count) {
  return chain_of(count, [](ModelDrafter& draft, ValueId, ValueId last, int64_t index) {
    return draft.node(std::array{"Sin", "Identity", "Tanh", "Softmax"}[index % 4], {last});
  });
}

/// They differ in one element, which no sample of a few stretches happens to cover.
Snapshot near_twins(int64_t count) {
  return chain_of(count, [](ModelDrafter& draft, ValueId, ValueId last, int64_t index) {
    std::vector<float> row(row_floats, 0.5F);
    row[row_floats * 2 / 5] = static_cast<float>(index);
    const TensorPtr tensor = make_tensor(ElementType::float32, {row_floats}, row);
    return draft.node("Add", {last, draft.weight(fmt::format("w{}", index), tensor)});
  });
}

Snapshot copies(int64_t count) {
  return chain_of(count, [](ModelDrafter& draft, ValueId, ValueId last, int64_t index) {
    const TensorPtr tensor = noise_tensor({row_floats}, 1);
    return draft.node("Add", {last, draft.weight(fmt::format("w{}", index), tensor)});
  });
}

/// Every other reader of x repeats the one before.
Snapshot readers(int64_t count) {
  return chain_of(count / 2, [](ModelDrafter& draft, ValueId x, ValueId last, int64_t) {
    return draft.node("Add", {draft.node("Mul", {last, x}), draft.node("Sin", {x})});
  });
}

/// Each branch has a copy of one weight.
Snapshot subgraphs(int64_t count) {
  const Type row = tensor_type(ElementType::float32, {row_floats});
  ValueId choice;
  return chain_of(count / 2, [&](ModelDrafter& draft, ValueId, ValueId last, int64_t) {
    if (!choice) choice = draft.input("choice", tensor_type(ElementType::boolean, {}));
    const auto branch = [&](const char* name, const char* op) {
      const auto fill = [&] {
        return draft.node(op, {last, draft.weight("w", noise_tensor({row_floats}, 1))});
      };
      return graph_attribute(name, draft.subgraph(fill, row));
    };
    return draft.node("If", {choice}, {branch("then_branch", "Add"), branch("else_branch", "Mul")});
  });
}

void report_growth(benchmark::State& state, const std::pair<Timing, Timing>& timings) {
  const auto& [large, small] = timings;
  state.SetIterationTime(large.seconds);
  state.counters["growth"] = large.seconds / small.seconds;
  if (small.processor_seconds > 0)
    state.counters["processor_growth"] = large.processor_seconds / small.processor_seconds;
  state.counters["peak_MiB"] = large.peak_mib;
  state.counters["bytes_each"] =
      (large.peak_mib - small.peak_mib) * (1 << 20) / (0.9 * static_cast<double>(state.range(0)));
}

void simplify(benchmark::State& state, Snapshot (*model_of)(int64_t)) {
  const TempFolder folder;
  save_model(model_of(state.range(0)), folder / "large");
  save_model(model_of(state.range(0) / 10), folder / "small");
  const auto timer = [&](const char* name) {
    return [&folder, name] { return time_optimize(folder / name, {"--preset", "simplify"}); };
  };
  while (state.KeepRunning()) report_growth(state, race(timer("large"), timer("small")));
}

/// Weights of 16 MiB, with 64 MiB allowed.
void weights_under_a_cap(benchmark::State& state) {
  const TempFolder folder;
  write_large_model(folder / "large", state.range(0));
  write_large_model(folder / "small", state.range(0) / 10);
  const std::string capped = cap_commands({64, 600}) + R"(exec "$0" "$@")";
  const auto timer = [&](const char* name) {
    return [&, name] { return time_optimize(folder / name, {}, {"sh", "-c", capped}); };
  };
  while (state.KeepRunning()) report_growth(state, race(timer("large"), timer("small")));
}

/// Renames nodes of a model of 25,000, and keeps every snapshot, as the undo history does.
void undo_steps(benchmark::State& state) {
  const Snapshot base = nodes(25'000);
  const auto timer = [&](int64_t steps) {
    return [&base, steps] {
      const size_t held = mallinfo2().uordblks;
      const auto start = std::chrono::steady_clock::now();
      std::vector<Snapshot> history{base};
      for (uint32_t step = 0; step < steps; ++step)
        history.push_back(rename_node(history.back(), {step * 23}, fmt::format("n{}", step)).model);
      const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
      return Timing{.seconds = elapsed.count(),
                    .peak_mib = static_cast<double>(mallinfo2().uordblks - held) / (1 << 20)};
    };
  };
  while (state.KeepRunning())
    report_growth(state, race(timer(state.range(0)), timer(state.range(0) / 10)));
}

void once(benchmark::internal::Benchmark* run) {
  run->Iterations(1)->UseManualTime()->Unit(benchmark::kSecond);
}

BENCHMARK_CAPTURE(simplify, nodes, nodes)->Arg(100'000)->Arg(1'000'000)->Apply(once);
BENCHMARK_CAPTURE(simplify, near_twins, near_twins)->Arg(100'000)->Apply(once);
BENCHMARK_CAPTURE(simplify, copies, copies)->Arg(100'000)->Apply(once);
BENCHMARK_CAPTURE(simplify, readers, readers)->Arg(100'000)->Apply(once);
BENCHMARK_CAPTURE(simplify, subgraphs, subgraphs)->Arg(100'000)->Apply(once);
BENCHMARK(undo_steps)->Arg(1000)->Apply(once);
BENCHMARK(weights_under_a_cap)->Arg(160)->Apply(once);

}  // namespace
