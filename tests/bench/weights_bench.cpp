// Times the real Weights tab on 100,000 tensors, from an action until its result is painted.

#include <QApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QTreeView>

#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include "tests/support/models.h"
#include "ui/panels/weights/weights_page.h"

namespace tare::ui {
namespace {

constexpr int tensor_count = 100'000;

Snapshot many_tensors() {
  std::string text = "g (float[1] x) => (float[1] y) <";
  for (int i = 0; i < tensor_count; ++i) {
    text += fmt::format("int64[2] model_layers_{}_weight = {{{}, 1}},", i * 7919 % tensor_count, i);
  }
  text.back() = '>';
  return testing::parse(text + "{ y = Relu(x) }");
}

struct Table {
  Table() {
    page.resize(1200, 900);
    page.show();
    document.open(many_tensors());
    settle();
  }

  void settle() {
    while (!document.jobs().idle()) QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    QApplication::processEvents();
    page.repaint();
  }

  Document document;
  DuplicateScan scan{document};
  SizeAnalysis analysis{document, scan, nullptr};
  WeightsPage page{document, analysis};
  QTreeView& view = *page.findChild<QTreeView*>();
};

void time_action(benchmark::State& state, const std::function<void(Table&, bool)>& act) {
  Table table;
  for (bool odd = false; state.KeepRunning(); odd = !odd) {
    act(table, odd);
    table.settle();
  }
}

void sort_by_name(Table& table, bool odd) {
  table.view.sortByColumn(0, odd ? Qt::AscendingOrder : Qt::DescendingOrder);
}

void filter(Table& table, bool odd) {
  table.page.findChild<QLineEdit*>()->setText(odd ? "layers" : "layers_1");
}

void scroll(Table& table, bool odd) {
  table.view.scrollTo(table.view.model()->index(odd ? 0 : tensor_count - 1, 0));
}

void copy_all(Table& table, bool /*odd*/) {
  table.view.selectAll();
  QKeyEvent copy(QEvent::KeyPress, Qt::Key_C, Qt::ControlModifier);
  QApplication::sendEvent(&table.view, &copy);
}

void ten_times(benchmark::internal::Benchmark* benchmark) {
  benchmark->Iterations(10)->UseRealTime()->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(time_action, sort_by_name, sort_by_name)->Apply(ten_times);
BENCHMARK_CAPTURE(time_action, filter, filter)->Apply(ten_times);
BENCHMARK_CAPTURE(time_action, scroll, scroll)->Apply(ten_times);
BENCHMARK_CAPTURE(time_action, copy_all, copy_all)->Apply(ten_times);

}  // namespace
}  // namespace tare::ui
