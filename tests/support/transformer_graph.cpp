#include "tests/support/transformer_graph.h"

#include <fmt/core.h>

#include "core/ir/model_builder.h"

namespace tare::testing {
namespace {

constexpr int64_t model_width = 256;

class TransformerWriter {
 public:
  explicit TransformerWriter(bool named) : named_(named) {
    builder_.set_header({.ir_version = 10, .opsets = {{"", 21}}});
  }

  Snapshot write(size_t node_count) {
    const ValueInfo hidden = input("hidden", {1, 64, model_width});
    const ValueInfo mask = input("mask", {1, 1, 64, 64});
    builder_.set_graph_inputs(main_graph, {hidden, mask});
    ValueId x = hidden.value;
    const ValueId bias = op("", "Log", {mask.value});
    for (int i = 0; builder_.model().node_count() < node_count; ++i) {
      const std::string block = fmt::format("/net/h.{}", i);
      x = op(block, "Add", {x, attention(block + "/attn", norm(block + "/ln_1", x), bias)});
      x = op(block, "Add", {x, feed_forward(block + "/mlp", norm(block + "/ln_2", x))});
    }
    builder_.set_graph_outputs(main_graph,
                               {{linear("/head", x, model_width, model_width), hidden.type}});
    return builder_.snapshot();
  }

 private:
  ValueId value(Value record) {
    record.graph = main_graph;
    if (record.name.empty()) record.name = fmt::format("v{}", builder_.model().value_limit());
    return builder_.add_value(std::move(record));
  }

  ValueInfo input(std::string name, const Dims& dims) {
    const Shared<Type> type = tensor_type(ElementType::float32, dims);
    return {value({.name = std::move(name), .type = type}), type};
  }

  ValueId weight(const std::string& name, const Dims& dims) {
    const PayloadPtr data = absent_payload(4 * *element_count(dims), "this weight has no bytes");
    return value({.name = name, .initializer = make_tensor(ElementType::float32, dims, data)});
  }

  ValueId integers(const std::vector<int64_t>& values) {
    return value({.initializer = make_tensor(ElementType::int64, {std::ssize(values)}, values)});
  }

  ValueId op(const std::string& scope, const std::string& type, std::vector<ValueId> inputs,
             std::vector<Attribute> attributes = {}) {
    const ValueId output = value({});
    builder_.add_node({.op_type = type,
                       .inputs = std::move(inputs),
                       .outputs = {output},
                       .attributes = std::move(attributes),
                       .name = named_ ? fmt::format("{}/{}_{}", scope, type, output.index) : "",
                       .graph = main_graph});
    return output;
  }

  ValueId norm(const std::string& scope, ValueId x) {
    return op(scope, "LayerNormalization", {x, weight(scope + ".scale", {model_width})});
  }

  ValueId linear(const std::string& scope, ValueId x, int64_t from, int64_t to) {
    const ValueId product = op(scope, "MatMul", {x, weight(scope + ".weight", {from, to})});
    return op(scope, "Add", {product, weight(scope + ".bias", {to})});
  }

  ValueId transpose(const std::string& scope, ValueId x, std::vector<int64_t> order) {
    return op(scope, "Transpose", {x}, {integers_attribute("perm", std::move(order))});
  }

  ValueId attention(const std::string& scope, ValueId x, ValueId bias) {
    const ValueId sizes = op(scope, "Gather", {op(scope, "Shape", {x}), integers({0, 1})});
    const auto reshape = [&](ValueId data, const std::vector<int64_t>& rest) {
      const ValueId shape =
          op(scope, "Concat", {sizes, integers(rest)}, {integer_attribute("axis", 0)});
      return op(scope, "Reshape", {data, shape});
    };
    const auto heads = [&](const char* name, std::vector<int64_t> order) {
      const ValueId projected = linear(scope + name, x, model_width, model_width);
      return transpose(scope, reshape(projected, {8, model_width / 8}), std::move(order));
    };
    const ValueId scores =
        op(scope, "MatMul", {heads("/q", {0, 2, 1, 3}), heads("/k", {0, 2, 3, 1})});
    const ValueId odds = op(scope, "Softmax", {op(scope, "Add", {scores, bias})});
    const ValueId mixed = op(scope, "MatMul", {odds, heads("/v", {0, 2, 1, 3})});
    const ValueId joined = reshape(transpose(scope, mixed, {0, 2, 1, 3}), {model_width});
    return linear(scope + "/out", joined, model_width, model_width);
  }

  ValueId feed_forward(const std::string& scope, ValueId x) {
    const ValueId wide = linear(scope + "/up", x, model_width, 4 * model_width);
    const ValueId gated = op(scope, "Mul", {wide, op(scope, "Sigmoid", {wide})});
    return linear(scope + "/down", gated, 4 * model_width, model_width);
  }

  bool named_;
  ModelBuilder builder_;
};

}  // namespace

Snapshot transformer_graph(size_t node_count, bool named) {
  return TransformerWriter(named).write(node_count);
}

}  // namespace tare::testing
