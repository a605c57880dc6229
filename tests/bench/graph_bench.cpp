// Times the real graph view, layer tree included, on generated transformer-like graphs.

#include <QApplication>
#include <QHBoxLayout>
#include <QTimer>
#include <chrono>

#include <benchmark/benchmark.h>

#include "tests/support/transformer_graph.h"
#include "ui/graph/graph_canvas.h"
#include "ui/graph/graph_page.h"
#include "ui/graph/layer_panel.h"

namespace tare::ui {
namespace {

using Clock = std::chrono::steady_clock;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

class Viewer {
 public:
  Viewer() : page_(new GraphPage(document_)) {
    auto* row = new QHBoxLayout(&window_);
    row->setContentsMargins({});
    row->addWidget(new LayerPanel(*page_), 1);
    row->addWidget(page_, 5);
    window_.resize(1920, 1080);
    window_.show();
    QApplication::processEvents();
  }

  Document& document() { return document_; }
  GraphSession& session() { return page_->session(); }
  GraphNavigator& navigator() { return page_->canvas().navigator(); }
  /// The longest that the UI thread has gone without returning to its event loop.
  double longest_stall() const { return longest_stall_; }

  /// Milliseconds from `act` until its result has been painted.
  double time(const std::function<void()>& act) {
    const Clock::time_point start = Clock::now();
    act();
    note_stall(start);
    run_while([&] { return session().busy(); });
    frame();
    return milliseconds_since(start);
  }

  void finish_jobs() {
    run_while([&] { return !document_.jobs().idle(); });
  }

  double frame() {
    const Clock::time_point start = Clock::now();
    page_->canvas().repaint();
    note_stall(start);
    return milliseconds_since(start);
  }

 private:
  void note_stall(Clock::time_point since) {
    longest_stall_ = std::max(longest_stall_, milliseconds_since(since));
  }

  void run_while(const std::function<bool()>& condition) {
    QTimer tick;
    tick.setTimerType(Qt::PreciseTimer);
    tick.start(1);
    while (condition()) {
      const Clock::time_point start = Clock::now();
      QApplication::processEvents(QEventLoop::WaitForMoreEvents);
      note_stall(start);
    }
  }

  Document document_;
  QWidget window_;
  GraphPage* page_;
  double longest_stall_ = 0;
};

/// Pans down the middle of the scene, and reports the mean and the slowest frame.
void pan(Viewer& viewer, int percent, benchmark::State& state) {
  constexpr int frames = 100;
  GraphNavigator& navigator = viewer.navigator();
  navigator.zoom(percent / 100.0 / navigator.camera().zoom);
  navigator.centre_on(viewer.session().scene()->bounds().center());
  viewer.frame();
  double sum = 0;
  double slowest = 0;
  for (int i = 0; i < frames; ++i) {
    const Clock::time_point start = Clock::now();
    navigator.pan({0, i % 40 < 20 ? -40.0 : 40.0});
    viewer.frame();
    const double took = milliseconds_since(start);
    sum += took;
    slowest = std::max(slowest, took);
  }
  state.counters["frame@" + std::to_string(percent) + "%"] = sum / frames;
  state.counters["frame_max"] = std::max<double>(state.counters["frame_max"], slowest);
}

void graph_view(benchmark::State& state, bool named) {
  const Snapshot model = testing::transformer_graph(state.range(0), named);
  for ([[maybe_unused]] auto iteration : state) {
    Viewer viewer;
    const double first = viewer.time([&] { viewer.document().open(model); });
    viewer.finish_jobs();
    state.SetIterationTime(first / 1000);
    state.counters["first_picture"] = first;
    state.counters["expand_all"] =
        viewer.time([&] { viewer.session().set_all_open(root_layer, true); });
    for (const int percent : {100, 40, 5}) pan(viewer, percent, state);
    state.counters["collapse_all"] =
        viewer.time([&] { viewer.session().set_all_open(root_layer, false); });
    state.counters["stall"] = viewer.longest_stall();
  }
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->RangeMultiplier(10)->Range(1'000, 100'000)->Iterations(1)->UseManualTime();
  benchmark->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(graph_view, named, true)->Apply(sizes);
BENCHMARK_CAPTURE(graph_view, unnamed, false)->Apply(sizes);

}  // namespace
}  // namespace tare::ui
