// How long each of the window's jobs takes to answer Cancel. A job is started again and again on a
// freshly read model, and cancelled later each time, until it ends by itself or 6 s have passed.
// The time reported is the longest from a cancel to the answer on the UI thread; `ended_ms` is the
// longest until the work itself had ended.

#include <QEventLoop>
#include <QTimer>
#include <chrono>
#include <cstdlib>

#include <benchmark/benchmark.h>
#include <unistd.h>

#include "core/analysis/cost/cost.h"
#include "core/analysis/diff/diff.h"
#include "core/analysis/size/duplicates.h"
#include "core/analysis/size/transposes.h"
#include "core/analysis/structure/search.h"
#include "core/io/read/reader.h"
#include "core/io/write/writer.h"
#include "core/ir/model_builder.h"
#include "core/ir/queries.h"
#include "core/pipeline/combine.h"
#include "core/pipeline/findings.h"
#include "core/pipeline/registry.h"
#include "core/pipeline/verify.h"
#include "core/shapes/types.h"
#include "core/tensor/numbers.h"
#include "core/tensor/statistics.h"
#include "tests/support/generated_models.h"
#include "tests/support/models.h"
#include "tests/support/saving.h"
#include "tests/support/stored_models.h"
#include "ui/document/preview.h"
#include "ui/graph/render.h"
#include "ui/jobs/jobs.h"

namespace tare::ui {
namespace {

using ModelPath = std::function<std::filesystem::path()>;
using Clock = std::chrono::steady_clock;
using Work = std::function<void(const Snapshot&, const std::filesystem::path& out, Progress&)>;

Work preview_of(const char* preset) {
  return [preset](const Snapshot& model, const std::filesystem::path& out, Progress& progress) {
    make_preview(model, {find_preset(preset).passes}, out / "model.onnx", progress);
  };
}

/// Only an SVG holds a deep model with every layer open.
Work drawing_to(const std::string& name) {
  return [name](const Snapshot& model, const std::filesystem::path& out, Progress& progress) {
    render_graph(model, out / name, {.expand_all = name.ends_with(".svg")}, progress);
  };
}

/// The model as if it had been read from another file.
Snapshot twin_of(const Snapshot& model, Progress& progress) {
  ModelBuilder twin(*read_model(model->origin().path, progress));
  Origin origin = twin.model().origin();
  origin.path.replace_filename("twin.onnx");
  twin.set_origin(std::move(origin));
  return twin.snapshot();
}

void merge_with_twin(const Snapshot& model, const std::filesystem::path& out, Progress& progress) {
  const Recipe recipe{find_preset(default_preset).passes};
  testing::save_combination(
      plan_merge(model, twin_of(model, progress), recipe, out / "model.onnx", progress), progress);
}

void share_with_twin(const Snapshot& model, const std::filesystem::path& out, Progress& progress) {
  const std::array models{model, twin_of(model, progress)};
  testing::save_combination(plan_share(models, {find_preset(default_preset).passes}, out, progress),
                            progress);
}

void study_weights(const Snapshot& model, const std::filesystem::path&, Progress& progress) {
  for_each_tensor(*model, [&](const TensorPtr& tensor) {
    if (!is_floating(tensor->type)) return;
    statistics_of(*tensor, progress);
    heat_map(*tensor, 256, 256, progress);
  });
}

std::vector<std::pair<std::string, Work>> all_work() {
  return {{"open",
           [](auto& model, auto&, auto& progress) { read_model(model->origin().path, progress); }},
          {"infer", [](auto& model, auto&, auto& progress) { infer_types(*model, progress); }},
          {"draw_svg", drawing_to("graph.svg")},
          {"draw_png", drawing_to("graph.png")},
          {"draw_pdf", drawing_to("graph.pdf")},
          {"statistics", study_weights},
          {"merge", merge_with_twin},
          {"share", share_with_twin},
          {"search_index",
           [](auto& model, auto&, auto& progress) {
             SearchIndex(*model, Layers(*model, progress), nullptr, progress);
           }},
          {"duplicates",
           [](auto& model, auto&, auto& progress) {
             find_duplicates(*model, progress);
             find_transposes(*model, progress);
           }},
          {"explain_size",
           [](auto& model, auto&, auto& progress) {
             explain_size(make_ledger(model, progress), progress);
           }},
          {"cost", [](auto& model, auto&, auto& progress) { estimate_cost(*model, {}, progress); }},
          {"compare",
           [](auto& model, auto&, auto& progress) {
             diff_models(*model, *read_model(model->origin().path, progress), progress);
           }},
          {"preview_lossless", preview_of("lossless")},
          {"preview_smallest", preview_of("smallest")},
          {"preview_int8", preview_of("int8")},
          {"save", [](auto& model, auto& out,
                      auto& progress) { save(plan_write(model, out / "model.onnx"), progress); }},
          {"verify", [](auto& model, auto&, auto& progress) {
             verify(model, model, Fidelity::exact, {}, progress);
           }}};
}

/// In seconds from the cancel.
struct Waits {
  double answered = 0;
  double ended = 0;
};

/// Nothing if the work ended before the delay.
std::optional<Waits> cancel_after(benchmark::State& state, const Work& work,
                                  const std::filesystem::path& path, int delay) {
  const testing::TempFolder out;
  Jobs jobs;
  Job job(jobs, "work");
  QEventLoop loop;
  std::optional<Clock::time_point> cancelled;
  Clock::time_point answered;
  QObject::connect(&jobs, &Jobs::changed, &loop, [&] {
    if (jobs.idle()) loop.quit();
  });
  job.start(
      [&, model = testing::open_model(path)](Progress& progress) {
        work(model, out.path(), progress);
        return true;
      },
      [&](bool) { answered = Clock::now(); },
      [&](const JobFailure& failure) {
        if (!failure.cancelled) state.SkipWithError(qPrintable(failure.message));
        answered = Clock::now();
      });
  QTimer::singleShot(delay, &loop, [&] {
    cancelled = Clock::now();
    jobs.cancel_activity();
  });
  loop.exec();
  if (!cancelled) return std::nullopt;
  using Seconds = std::chrono::duration<double>;
  return Waits{Seconds(answered - *cancelled).count(), Seconds(Clock::now() - *cancelled).count()};
}

void cancel(benchmark::State& state, const Work& work, const ModelPath& model) {
  const std::filesystem::path path = model();
  constexpr int latest_delay = 6000;
  while (state.KeepRunning()) {
    Waits longest;
    for (int delay = 1; delay < latest_delay; delay += 20 + delay / 2) {
      const std::optional<Waits> waits = cancel_after(state, work, path, delay);
      if (!waits) break;
      state.counters["cancels"] += 1;
      if (waits->answered > longest.answered) state.counters["worst_at_ms"] = delay;
      longest = {std::max(longest.answered, waits->answered),
                 std::max(longest.ended, waits->ended)};
    }
    state.counters["ended_ms"] = 1000 * longest.ended;
    state.SetIterationTime(longest.answered);
  }
}

/// Writes the model when it is first asked for.
ModelPath generated(const std::function<void(const std::filesystem::path&)>& write) {
  return [write, folder = std::make_shared<std::optional<testing::TempFolder>>()] {
    if (!*folder) {
      write(folder->emplace() / "model.onnx");
      // Or the first job to sync a file would wait for this model to reach the disk.
      ::sync();
    }
    return **folder / "model.onnx";
  };
}

std::map<std::string, ModelPath> models_to_cancel_on() {
  if (const char* given = std::getenv("TARE_BENCH_MODEL")) {
    return {{"given", [given] { return given; }}};
  }
  return {{"deep", generated([](const std::filesystem::path& path) {
             testing::write_gpt_model(path, {.layers = 104, .width = 8});
           })},
          {"large",
           generated([](const std::filesystem::path& path) { testing::write_large_model(path); })}};
}

bool register_cancels() {
  for (const auto& [model_name, model] : models_to_cancel_on()) {
    for (const auto& [name, work] : all_work()) {
      benchmark::RegisterBenchmark(fmt::format("cancel/{}/{}", model_name, name).c_str(), cancel,
                                   work, model)
          ->Iterations(1)
          ->UseManualTime()
          ->Unit(benchmark::kMillisecond);
    }
  }
  return true;
}

const bool cancels_registered = register_cancels();

}  // namespace
}  // namespace tare::ui
