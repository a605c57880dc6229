#include "ui/document/node_figures.h"

#include "core/report/verify_report.h"

namespace tare::ui {

double figure_of(const NodeFigures& figures, NodeId node) {
  return figures && node && node.index < figures->size() ? (*figures)[node.index] : 0;
}

QString seconds_text(double seconds) {
  if (seconds > 0 && seconds < 1e-4) return QString::number(seconds * 1e6, 'f', 1) + " µs";
  return QString::fromStdString(format_seconds(seconds));
}

QString seconds_text(double seconds, double total) {
  if (total <= 0) return seconds_text(seconds);
  return QString("%1 (%2%)").arg(seconds_text(seconds)).arg(100 * seconds / total, 0, 'f', 1);
}

QString error_text(double error) {
  return QString::number(error, 'g', error < 1 ? 2 : 3);
}

}  // namespace tare::ui
