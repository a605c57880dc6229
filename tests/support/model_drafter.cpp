#include "tests/support/model_drafter.h"

#include <utility>

#include <fmt/format.h>

#include "core/tensor/lazy_tensors.h"

namespace tare::testing {
namespace {

double noise_at(uint64_t index, uint64_t seed) {
  uint64_t bits = ((seed << 36 | index) + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ bits >> 31) * 0xBF58476D1CE4E5B9;
  return static_cast<int32_t>(bits >> 32) * (0.05 / 0x1p31);
}

}  // namespace

TensorPtr noise_tensor(Dims dims, uint64_t seed) {
  return computed(ElementType::float32, std::move(dims),
                  [seed](uint64_t index, std::span<double> out) {
                    for (double& value : out) value = noise_at(index++, seed);
                  });
}

TensorPtr transposed_noise(int64_t rows, int64_t columns, uint64_t seed) {
  return computed(ElementType::float32, {columns, rows},
                  [=](uint64_t index, std::span<double> out) {
                    for (size_t i = 0; i < out.size(); ++i, ++index)
                      out[i] = noise_at(index % rows * columns + index / rows, seed);
                  });
}

ModelDrafter::ModelDrafter() {
  builder_.set_header({.ir_version = 8, .opsets = {{"", 17}}});
  builder_.edit(main_graph).name = "main";
}

ValueId ModelDrafter::input(std::string name, Type type) {
  const Shared<Type> shared(std::move(type));
  inputs_.push_back(
      {builder_.add_value({.name = std::move(name), .graph = main_graph, .type = shared}), shared});
  return inputs_.back().value;
}

ValueId ModelDrafter::weight(std::string name, TensorPtr tensor) {
  return builder_.add_value(
      {.name = std::move(name), .graph = graph, .initializer = std::move(tensor)});
}

ValueId ModelDrafter::node(std::string op, std::vector<ValueId> inputs,
                           std::vector<Attribute> attributes) {
  std::string name = fmt::format("{}{}_{}", scope, op, ++nodes_);
  const ValueId output = builder_.add_value({.name = name + "_output_0", .graph = graph});
  builder_.add_node({.op_type = std::move(op),
                     .inputs = std::move(inputs),
                     .outputs = {output},
                     .attributes = std::move(attributes),
                     .name = std::move(name),
                     .graph = graph});
  return output;
}

ValueId ModelDrafter::constant(TensorPtr tensor) {
  return node("Constant", {}, {tensor_attribute("value", std::move(tensor))});
}

GraphId ModelDrafter::subgraph(const std::function<ValueId()>& fill, const Type& type) {
  const GraphId inner = builder_.add_graph(Graph::Kind::nested, graph);
  builder_.edit(inner).name = "inner";
  const GraphId outer = std::exchange(graph, inner);
  builder_.set_graph_outputs(inner, {{fill(), type}});
  graph = outer;
  return inner;
}

Snapshot ModelDrafter::finish(ValueId output, Type type) {
  builder_.set_graph_inputs(main_graph, std::move(inputs_));
  builder_.set_graph_outputs(main_graph, {{output, std::move(type)}});
  return builder_.snapshot();
}

}  // namespace tare::testing
