#include "core/passes/precision/data_flow.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "core/ir/functions.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/tensor/numbers.h"

namespace tare {

bool FlowStep::is_any(std::initializer_list<std::string_view> ops) const {
  return std::ranges::any_of(ops, [&](std::string_view op) { return is(op); });
}

std::span<const FlowPoint> FlowStep::operands() const {
  if (kind == OperatorKind::other) return {};
  if (kind == OperatorKind::elementwise || kind == OperatorKind::product) return inputs;
  return std::span(inputs).first(std::min<size_t>(1, inputs.size()));
}

std::span<const FlowPoint> FlowStep::results() const {
  if (is("Split") || !node->is_standard()) return outputs;
  return std::span(outputs).first(std::min<size_t>(1, outputs.size()));
}

std::span<const FlowPoint> FlowStep::factors() const {
  if (is("Einsum") || !node->is_standard()) return inputs;
  return std::span(inputs).first(std::min<size_t>(2, inputs.size()));
}

class DataFlow::Builder {
 public:
  Builder(DataFlow& flow, Progress& progress)
      : flow_(flow), model_(flow.model), progress_(progress), functions_(flow.model) {}

  void run() {
    Call top;
    walk(main_graph, top);
  }

 private:
  using Points = std::vector<FlowPoint>;

  /// The main graph or one call of a function, with the graphs nested in it.
  struct Call {
    const Node* caller = nullptr;
    const Function* function = nullptr;
    size_t depth = 0;
    std::unordered_map<ValueId, FlowPoint> points;
  };

  void name(ValueId value, FlowPoint point, Call& call) {
    if (!value) return;
    call.points[value] = point;
    flow_.names.emplace_back(value, point);
  }

  FlowPoint point_of(ValueId value, Call& call) {
    if (!value) return 0;
    if (const auto found = call.points.find(value); found != call.points.end())
      return found->second;
    const auto point = static_cast<FlowPoint>(flow_.points.size());
    flow_.points.push_back({value});
    name(value, point, call);
    return point;
  }

  Points points_of(const std::vector<ValueId>& values, Call& call) {
    Points found;
    found.reserve(values.size());
    for (const ValueId value : values) found.push_back(point_of(value, call));
    return found;
  }

  Points points_of(const std::vector<ValueInfo>& infos, Call& call) {
    Points found;
    found.reserve(infos.size());
    for (const ValueInfo& info : infos) found.push_back(point_of(info.value, call));
    return found;
  }

  const FlowStep& add(FlowStep made) {
    const FlowStep& step = flow_.steps.emplace_back(std::move(made));
    for (const FlowPoint input : step.inputs) {
      if (input != 0) flow_.points[input].readers.push_back(&step);
    }
    for (const FlowPoint output : step.outputs) {
      if (output != 0) flow_.points[output].producer = &step;
    }
    return step;
  }

  void join(FlowPoint output, FlowPoint first, FlowPoint second) {
    static const Node joining{.op_type = "join"};
    add({&joining, OperatorKind::elementwise, {first, second}, {output}});
  }

  static FlowPoint at(const Points& list, size_t index) {
    return index < list.size() ? list[index] : 0;
  }

  void walk(GraphId graph, Call& call) {
    for (const NodeId id : model_.nodes(graph)) {
      progress_.check();
      const Node& written = model_.node(id);
      const Node& node = bound(written, call);
      FlowStep step{&node, operator_kind(node), points_of(node.inputs, call)};
      const GraphId callee = functions_.callee(node);
      const std::vector<GraphId> graphs = written.subgraphs();
      if (callee && graphs.empty() && may_follow(call)) {
        follow(step, callee, call);
        continue;
      }
      step.outputs = points_of(node.outputs, call);
      for (const GraphId inner : graphs) walk(inner, call);
      if (callee || node.subgraphs() != graphs) {
        for (const GraphId inner : graphs) {
          const Points results = points_of(*model_.graph(inner).outputs, call);
          step.inputs.insert(step.inputs.end(), results.begin(), results.end());
        }
        flow_.unfollowed.push_back(&add(std::move(step)));
      } else if (node.is("If") && graphs.size() == 2) {
        join_branches(step, graphs, call);
      } else if (has_trait(node, Trait::control_flow) && graphs.size() == 1) {
        join_body(step, model_.graph(graphs[0]), call);
      } else {
        add(std::move(step));
      }
    }
  }

  const Node& bound(const Node& node, const Call& call) {
    if (call.caller == nullptr || std::ranges::none_of(node.attributes, &Attribute::is_reference))
      return node;  // NOLINT(bugprone-return-const-ref-from-parameter): it is the model's
    Node& copy = flow_.bound_nodes_.emplace_back(node);
    copy.attributes = bind_attributes(node.attributes, *call.caller, *call.function);
    return copy;
  }

  /// Functions that each call the next one twice would double the copies at every level.
  bool may_follow(const Call& call) const {
    return call.depth < 32 && flow_.steps.size() + calls_ < 200'000 + 4 * model_.node_count();
  }

  void follow(const FlowStep& step, GraphId body, Call& outer) {
    ++calls_;
    const Graph& graph = model_.graph(body);
    Call inner{step.node, function_of(model_, body), outer.depth + 1};
    for (size_t i = 0; i < graph.inputs->size(); ++i)
      name((*graph.inputs)[i].value, step.input(i), inner);
    walk(body, inner);
    const Points results = points_of(*graph.outputs, inner);
    for (size_t i = 0; i < step.node->outputs.size(); ++i)
      name(step.node->outputs[i], at(results, i), outer);
  }

  void join_branches(const FlowStep& step, const std::vector<GraphId>& branches, Call& call) {
    const Points first = points_of(*model_.graph(branches[0]).outputs, call);
    const Points second = points_of(*model_.graph(branches[1]).outputs, call);
    for (size_t i = 0; i < step.outputs.size(); ++i)
      join(step.outputs[i], at(first, i), at(second, i));
  }

  /// The three operators list what they carry from turn to turn first, and then what they scan.
  void join_body(const FlowStep& step, const Graph& body, Call& call) {
    Points taken = points_of(*body.inputs, call);
    Points given = points_of(*body.outputs, call);
    Points arguments = step.inputs;
    const auto drop = [](Points& list, size_t count) {
      list.erase(list.begin(), list.begin() + std::min(count, list.size()));
    };
    size_t carried = 0;
    if (step.is("Loop")) {
      // The count and the condition.
      drop(taken, 2);
      drop(arguments, 2);
      drop(given, 1);
      carried = taken.size();
    } else if (step.is("Scan")) {
      // At opset 8, the lengths come first.
      if (arguments.size() > taken.size()) drop(arguments, 1);
      const Attribute* scanned = step.node->attribute("num_scan_inputs");
      if (scanned != nullptr && !scanned->integers.empty())
        carried = taken.size() - std::min<size_t>(scanned->integers[0], taken.size());
    }
    for (size_t i = 0; i < taken.size(); ++i)
      join(taken[i], at(arguments, i), i < carried ? at(given, i) : 0);
    for (size_t i = 0; i < step.outputs.size(); ++i)
      join(step.outputs[i], at(given, i), i < carried ? at(arguments, i) : 0);
  }

  DataFlow& flow_;
  const Model& model_;
  Progress& progress_;
  FunctionIndex functions_;
  size_t calls_ = 0;
};

DataFlow::DataFlow(const Model& source, Progress& progress) : model(source) {
  Builder(*this, progress).run();
  find_stored();
}

void DataFlow::find_stored() {
  std::vector<FlowPoint> pending;
  const auto varies = [&](FlowPoint point) {
    if (point != 0 && std::exchange(points[point].is_stored, false)) pending.push_back(point);
  };
  for (FlowPoint point = 1; point < points.size(); ++point) {
    const FlowStep* step = points[point].producer;
    if (step == nullptr ? !is_weight(model, points[point].value)
                        : step->inputs.empty() && !step->is("Constant")) {
      varies(point);
    }
  }
  while (!pending.empty()) {
    const FlowPoint point = pending.back();
    pending.pop_back();
    for (const FlowStep* reader : points[point].readers) {
      // A weight that is sliced or expanded to the input's size is still a weight.
      if (reader->kind != OperatorKind::layout || reader->input(0) == point)
        std::ranges::for_each(reader->outputs, varies);
    }
  }
}

std::optional<double> DataFlow::number(FlowPoint point) const {
  const FlowStep* step = points[point].producer;
  for (int hops = 0; hops < 4 && step != nullptr && step->kind == OperatorKind::layout; ++hops) {
    point = step->input(0);
    step = points[point].producer;
  }
  TensorPtr tensor = point == 0 ? nullptr : stored_tensor(model, points[point].value);
  if (step != nullptr && step->is("Constant") && step->node->attributes.size() == 1) {
    const Attribute& value = step->node->attributes[0];
    if (value.reals.size() == 1) return value.reals[0];
    if (value.integers.size() == 1) return static_cast<double>(value.integers[0]);
    if (value.tensors.size() == 1) tensor = value.tensors[0];
  }
  if (!tensor || !is_numeric(*tensor) || tensor->count() != 1) return std::nullopt;
  return read_numbers(*tensor)[0];
}

bool DataFlow::applies_weight(const FlowStep& step) const {
  return step.kind == OperatorKind::product &&
         std::ranges::any_of(step.factors(), [&](FlowPoint factor) {
           return factor != 0 && points[factor].is_stored;
         });
}

}  // namespace tare
