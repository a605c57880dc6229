// How long the UI thread is busy when the Duplicates tab and the preview hold 100,000 rows or more.

#include <QApplication>
#include <QLineEdit>
#include <QTest>
#include <QTreeView>

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include "tests/support/models.h"
#include "ui/panels/duplicates_page.h"
#include "ui/panels/preview_pane.h"

namespace tare::ui {
namespace {

constexpr int listed_pairs = 100'000;

/// Pairs of equal weights that nothing reads.
Snapshot model_of_pairs() {
  std::string text = R"(ir_version: 10 opset_import { version: 21 } graph {
    node { op_type: "Relu" input: "x" output: "y" } input { name: "x" } output { name: "y" })";
  for (int index = 0; index < 2 * listed_pairs; ++index) {
    text +=
        fmt::format(R"( initializer {{ name: "layers.{}.weight" data_type: 7 int64_data: {} }})",
                    index, index / 2);
  }
  return testing::load_bytes(testing::encode_proto_text(text + "}"));
}

struct Lists {
  Document document;
  DuplicateScan scan{document};
  RunInputs inputs{document};
  Optimizer optimizer{document, scan, inputs};
  DuplicatesPage duplicates{document, scan, optimizer};
  PreviewPane preview{document, optimizer};

  Lists() {
    duplicates.resize(900, 600);
    duplicates.show();
    preview.resize(900, 600);
    document.open(model_of_pairs());
    while (!document.jobs().idle()) QTest::qWait(10);
  }
};

void time_list_step(benchmark::State& state, void (*step)(Lists&, bool odd_turn)) {
  Lists lists;
  for (bool odd_turn = true; state.KeepRunning(); odd_turn = !odd_turn) {
    step(lists, odd_turn);
    QApplication::processEvents();
  }
}

void sort_duplicates(Lists& lists, bool odd_turn) {
  lists.duplicates.findChild<QTreeView*>()->sortByColumn(
      0, odd_turn ? Qt::AscendingOrder : Qt::DescendingOrder);
}

void filter_duplicates(Lists& lists, bool odd_turn) {
  lists.duplicates.findChild<QLineEdit*>()->setText(odd_turn ? "layers" : "weight");
}

void show_preview(Lists& lists, bool /*odd_turn*/) {
  lists.optimizer.set_shown(false);
  lists.optimizer.set_shown(true);
}

void filter_preview(Lists& lists, bool odd_turn) {
  lists.optimizer.set_shown(true);
  lists.preview.findChild<QLineEdit*>()->setText(odd_turn ? "layers.1" : "layers.2");
}

void six_times(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(6)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(time_list_step, sort_duplicates, sort_duplicates)->Apply(six_times);
BENCHMARK_CAPTURE(time_list_step, filter_duplicates, filter_duplicates)->Apply(six_times);
BENCHMARK_CAPTURE(time_list_step, show_preview, show_preview)->Apply(six_times);
BENCHMARK_CAPTURE(time_list_step, filter_preview, filter_preview)->Apply(six_times);

}  // namespace
}  // namespace tare::ui
