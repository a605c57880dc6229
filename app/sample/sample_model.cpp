#include "app/sample/sample_model.h"

#include <algorithm>
#include <random>

#include <fmt/format.h>

#include "core/ir/model_builder.h"
#include "core/tensor/hashing.h"

namespace tare {
namespace {

constexpr int64_t vocabulary = 2000;
constexpr int64_t width = 128;
constexpr int layers = 2;

/// The same numbers for the same name, which is what makes the branches' weights equal.
std::vector<float> seeded_values(const std::string& name, int64_t count) {
  std::mt19937_64 random(hash_bytes(name));
  std::normal_distribution<float> normal(name.ends_with("scale") ? 1.0F : 0.0F, 0.05F);
  std::vector<float> values(count);
  std::ranges::generate(values, [&] { return normal(random); });
  return values;
}

Type activation_type(const char* length, int64_t features) {
  return {.kind = Type::Kind::tensor,
          .element = ElementType::float32,
          .shape = Shape{{.symbol = "batch"}, {.symbol = length}, {.size = features}}};
}

/// Adds one branch's nodes, named by module as PyTorch's exporter names them.
class DecoderBranch {
 public:
  DecoderBranch(ModelBuilder& builder, const char* name, ValueId past)
      : builder_(builder), graph_(builder.add_graph(Graph::Kind::nested, main_graph)), past_(past) {
    builder_.edit(graph_).name = name;
  }

  GraphId build(ValueId input_ids) {
    ValueId hidden =
        op("/embed", "Gather", {weight("embed.weight", {vocabulary, width}), input_ids});
    for (int layer = 0; layer < layers; ++layer) {
      const std::string scope = fmt::format("/layers.{}", layer);
      hidden = op(scope, "Add",
                  {hidden, attention(scope + "/attention", norm(scope + "/norm1", hidden))});
      const ValueId wide =
          linear(scope + "/mlp/up", norm(scope + "/norm2", hidden), width, 4 * width);
      const ValueId active = op(scope + "/mlp", "Relu", {wide});
      hidden = op(scope, "Add", {hidden, linear(scope + "/mlp/down", active, 4 * width, width)});
    }
    hidden = op("", "Identity", {norm("/norm", hidden)});
    op("/pooler", "Tanh", {linear("/pooler/dense", hidden, width, width)});
    const ValueId logits = op("/head", "MatMul", {hidden, tied_head()});
    builder_.set_graph_outputs(graph_, {{logits, activation_type("sequence", vocabulary)}});
    return graph_;
  }

 private:
  ValueId attention(const std::string& scope, ValueId x) {
    const ValueId context =
        past_ ? op(scope, "Concat", {past_, x}, {integer_attribute("axis", 1)}) : x;
    const ValueId queries = linear(scope + "/query", x, width, width);
    const ValueId keys = op(scope, "Transpose", {linear(scope + "/key", context, width, width)},
                            {integers_attribute("perm", {0, 2, 1})});
    const ValueId values = linear(scope + "/value", context, width, width);
    const ValueId scale = op(scope, "Constant", {}, {real_attribute("value_float", 0.088F)});
    const ValueId scores = op(scope, "Mul", {op(scope, "MatMul", {queries, keys}), scale});
    const ValueId shares = op(scope, "Softmax", {scores}, {integer_attribute("axis", -1)});
    return linear(scope + "/out", op(scope, "MatMul", {shares, values}), width, width);
  }

  ValueId norm(const std::string& scope, ValueId x) {
    return op(scope, "LayerNormalization",
              {x, parameter(scope, "scale", {width}), parameter(scope, "bias", {width})});
  }

  ValueId linear(const std::string& scope, ValueId x, int64_t in, int64_t out) {
    const ValueId product = op(scope, "MatMul", {x, parameter(scope, "weight", {in, out})});
    return op(scope, "Add", {product, parameter(scope, "bias", {out})});
  }

  ValueId parameter(const std::string& scope, const char* role, const Dims& dims) {
    std::string name = scope.substr(1) + "." + role;
    std::ranges::replace(name, '/', '.');
    return weight(name, dims);
  }

  ValueId tied_head() {
    const std::vector<float> table = seeded_values("embed.weight", vocabulary * width);
    std::vector<float> head(table.size());
    for (size_t i = 0; i < table.size(); ++i) head[i % width * vocabulary + i / width] = table[i];
    return initializer("head.weight", make_tensor(ElementType::float32, {width, vocabulary}, head));
  }

  ValueId weight(const std::string& name, const Dims& dims) {
    const auto count = static_cast<int64_t>(element_count(dims).value_or(0));
    return initializer(name, make_tensor(ElementType::float32, dims, seeded_values(name, count)));
  }

  ValueId initializer(const std::string& name, TensorPtr tensor) {
    return builder_.add_value({.name = name, .graph = graph_, .initializer = std::move(tensor)});
  }

  ValueId op(const std::string& scope, const std::string& type, std::vector<ValueId> inputs,
             std::vector<Attribute> attributes = {}) {
    std::string name = scope + "/" + type;
    if (const int earlier = uses_of_name_[name]++) name += fmt::format("_{}", earlier);
    const ValueId output = builder_.add_value({.name = name + "_output_0", .graph = graph_});
    builder_.add_node({.op_type = type,
                       .inputs = std::move(inputs),
                       .outputs = {output},
                       .attributes = std::move(attributes),
                       .name = name,
                       .graph = graph_});
    return output;
  }

  ModelBuilder& builder_;
  GraphId graph_;
  ValueId past_;
  std::unordered_map<std::string, int> uses_of_name_;
};

}  // namespace

Snapshot sample_model() {
  ModelBuilder builder;
  builder.set_header({.ir_version = 8, .producer_name = "tare-sample", .opsets = {{"", 17}}});
  builder.edit(main_graph).name = "decoder";
  const auto port = [&](const char* name, Type type) {
    const Shared<Type> shared(std::move(type));
    return ValueInfo{builder.add_value({.name = name, .graph = main_graph, .type = shared}),
                     shared};
  };
  const ValueInfo ids =
      port("input_ids", {.kind = Type::Kind::tensor,
                         .element = ElementType::int64,
                         .shape = Shape{{.symbol = "batch"}, {.symbol = "sequence"}}});
  const ValueInfo past = port("past", activation_type("past_sequence", width));
  const ValueInfo use_cache = port("use_cache_branch", tensor_type(ElementType::boolean, {1}));
  const ValueInfo logits = port("logits", activation_type("sequence", vocabulary));

  const GraphId with_past = DecoderBranch(builder, "with_past", past.value).build(ids.value);
  const GraphId no_past = DecoderBranch(builder, "no_past", {}).build(ids.value);
  builder.add_node({.op_type = "If",
                    .inputs = {use_cache.value},
                    .outputs = {logits.value},
                    .attributes = {graph_attribute("then_branch", with_past),
                                   graph_attribute("else_branch", no_past)},
                    .name = "use_cache",
                    .graph = main_graph});
  builder.set_graph_inputs(main_graph, {ids, past, use_cache});
  builder.set_graph_outputs(main_graph, {logits});
  return builder.snapshot();
}

}  // namespace tare
