// Every benchmark's entry point. Windows are drawn offscreen unless a platform is chosen.

#include <QApplication>

#include <benchmark/benchmark.h>

#include "ui/common/theme.h"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) qputenv("QT_QPA_PLATFORM", "offscreen");
  const QApplication application(argc, argv);
  QApplication::setOrganizationName("Tare");
  QApplication::setApplicationName("benchmarks");
  tare::ui::ThemeSwitch::instance().choose(tare::ui::ThemeChoice::light);
  benchmark::RunSpecifiedBenchmarks();
}
