// What was measured for each node of the open model: its time, or the error that arises there.
#pragma once

#include <QString>
#include <memory>
#include <vector>

#include "core/ir/model.h"

namespace tare::ui {

/// By node id. Null if nothing was measured.
using NodeFigures = std::shared_ptr<const std::vector<double>>;

/// The bits that a search gave each node's weight, and how many values that has.
struct NodeBits {
  NodeFigures bits;
  NodeFigures values;
};

/// 0 for a node without one.
double figure_of(const NodeFigures& figures, NodeId node);

/// "0.42 ms".
QString seconds_text(double seconds);
/// "0.42 ms (12%)".
QString seconds_text(double seconds, double total);
/// "0.0031".
QString error_text(double error);

}  // namespace tare::ui
