// A model as one flat graph, so that an analysis can follow data through subgraphs and functions
// without knowing of them. A FlowStep stands for a node, and a FlowPoint for a value.
//
// Each call of a function gets its own copy of the body, since one call may be given a filter bank
// and the next a learned weight. Control flow becomes steps that join the possible sources:
//
//   y = If(c) {a} {b}                   y = join(a, b)
//   y = Loop(n, c, x) {s -> next}       s = join(x, next);  y = join(x, next)
//
// It points into the model, so it is valid only until the next edit.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "core/base/progress.h"
#include "core/passes/precision/operator_kind.h"

namespace tare {

/// A value in one call: an index into DataFlow::points. 0 is an omitted input or output.
using FlowPoint = uint32_t;

struct FlowStep {
  /// With its caller's attributes filled in.
  const Node* node = nullptr;
  OperatorKind kind = OperatorKind::other;
  std::vector<FlowPoint> inputs;
  std::vector<FlowPoint> outputs;

  bool is(std::string_view op) const { return node->is(op); }
  bool is_any(std::initializer_list<std::string_view> ops) const;
  FlowPoint input(size_t index) const { return index < inputs.size() ? inputs[index] : 0; }
  FlowPoint output() const { return outputs.empty() ? 0 : outputs[0]; }
  /// The inputs whose numbers reach the results: not a Reshape's target, nor a Gather's indices.
  std::span<const FlowPoint> operands() const;
  /// The outputs that they reach: not a TopK's indices.
  std::span<const FlowPoint> results() const;
  /// What a product multiplies: its operands without the bias.
  std::span<const FlowPoint> factors() const;
};

class DataFlow {
 public:
  struct Point {
    ValueId value;
    const FlowStep* producer = nullptr;
    std::vector<const FlowStep*> readers;
    /// Its numbers come from stored tensors alone, as those of a transposed weight do.
    bool is_stored = true;
  };

  DataFlow(const Model& source, Progress& progress);
  DataFlow(const DataFlow&) = delete;
  DataFlow& operator=(const DataFlow&) = delete;

  const Point& operator[](FlowPoint point) const { return points[point]; }
  /// The value of a constant with one element.
  std::optional<double> number(FlowPoint point) const;
  /// Whether it is a product, one of whose factors is stored.
  bool applies_weight(const FlowStep& step) const;

  const Model& model;
  std::vector<Point> points = std::vector<Point>(1);
  std::deque<FlowStep> steps;
  /// Every value with each point that it stands for. A function's input stands for its arguments.
  std::vector<std::pair<ValueId, FlowPoint>> names;
  /// Calls whose bodies are left out: too deep, too many, or with a graph as an attribute.
  std::vector<const FlowStep*> unfollowed;

 private:
  class Builder;

  void find_stored();

  std::deque<Node> bound_nodes_;
};

}  // namespace tare
