#include "tests/support/random_model.h"

#include <array>
#include <random>
#include <vector>

#include <fmt/format.h>

namespace tare::testing {
namespace {

/// Every value in `visible` is float[n,32], so any may feed any operator here.
struct Scope {
  std::vector<std::string> visible;
  std::vector<std::string> initializers;
  std::string nodes;
  int depth = 0;
};

class RandomModel {
 public:
  RandomModel(uint32_t seed, bool has_traps) : random_(seed), has_traps_(has_traps) {}

  std::string text() {
    Scope scope{{"x"}};
    grow(scope, 6 + below(14));
    const std::string first = result(scope);
    const std::string second = result(scope);
    if (has_traps_) return text_with_traps(scope, first, second);
    return fmt::format(R"(<ir_version: 10, opset_import: ["": {0}, "local": 1, "spare": 1]>
        main (float[n,32] x, bool flag) => (float[n,32] {1}, float[n,32] {2}) {3}
        <domain: "local", opset_import: ["": {0}]> Scale <slope> (a) => (b) {{
          one = Constant<value_float = 1.0>()  two = Add(one, one)  same = Identity(a)
          scaled = Div(same, two)  b = LeakyRelu<alpha: float = @slope>(scaled)
        }})",
                       17 + below(5), first, second, body(scope));
  }

 private:
  std::string text_with_traps(Scope& scope, const std::string& first, const std::string& second) {
    const std::string stale = op(scope, "Identity({})", any(scope));
    const std::string sum = op(scope, "Sum({})", fmt::join(scope.visible, ", "));
    return fmt::format(R"(<ir_version: 10, opset_import: ["": {0}, "local": 1]>
        main (float[n,32] x, bool flag, int64[1] seed, float samples)
          => (float[n,32] {1}, float[n,32] {2}, float[1,32] {3}, float[n,32] {4}) {5}
        <domain: "local", opset_import: ["": {0}]> Scale <slope> (a) => (b) {{
          b = LeakyRelu<alpha: float = @slope>(a)
        }}
        <domain: "local", opset_import: ["": {0}]> Halve (a) => (b) {{
          half = Constant<value = float {{0.5}}>()  typed = CastLike(half, a)  b = Mul(a, typed)
        }})",
                       18 + below(4), first, second, stale, sum, body(scope));
  }

  int below(size_t limit) { return static_cast<int>(random_() % limit); }
  std::string fresh() { return fmt::format("v{}", names_++); }
  std::string any(const Scope& scope) {
    return below(2) == 0 ? scope.visible.back() : scope.visible[below(scope.visible.size())];
  }

  static std::string body(const Scope& scope) {
    const std::string stored =
        scope.initializers.empty() ? "" : fmt::format("<{}>", fmt::join(scope.initializers, ", "));
    return fmt::format("{} {{\n{}}}", stored, scope.nodes);
  }

  template <typename... Args>
  std::string op(Scope& scope, fmt::format_string<Args...> call, Args&&... args) {
    std::string name = fresh();
    scope.nodes += fmt::format("{} = {}\n", name, fmt::format(call, std::forward<Args>(args)...));
    return name;
  }

  std::string constant(Scope& scope, const char* type, const std::string& values) {
    if (below(3) == 0) return op(scope, "Constant<value = {} {{{}}}>()", type, values);
    std::string name = fresh();
    scope.initializers.push_back(fmt::format("{} {} = {{{}}}", type, name, values));
    return name;
  }

  std::string matrix(Scope& scope) {
    return constant(scope, "float[32,32]",
                    std::to_string((1 + below(3)) * (below(3) == 0 ? -1 : 1)));
  }
  std::string bias(Scope& scope) {
    return constant(scope, "float[32]", std::to_string(1 + below(2)));
  }

  std::string result(Scope& scope) {
    if (below(2) == 0) return op(scope, "Identity({})", any(scope));
    return op(scope, "Sub({}, {})", scope.visible.back(),
              scope.visible[below(scope.visible.size())]);
  }

  void grow(Scope& scope, int steps) {
    for (int step = 0; step < steps; ++step) scope.visible.push_back(next(scope, any(scope)));
  }

  std::string next(Scope& scope, const std::string& x) {
    if (has_traps_ && below(3) == 0) return idiom(scope, x);
    if (has_traps_ && below(2) == 0) return trap(scope, x);
    switch (below(scope.depth < 2 ? 16 : 13)) {
      case 0:
      case 1:
        return op(scope, "MatMul({}, {})", x, matrix(scope));
      case 2:
        return linear(scope, x);
      case 3:
        return op(scope, "Add({}, {})", x, any(scope));
      case 4:
        return op(scope, "Tanh({})", x);
      case 5:
        return op(scope, "Identity({})", x);
      case 6:
        return op(scope, "Transpose<perm = [1, 0]>({})", op(scope, "Transpose({})", x));
      case 7:
        return reshaped(scope, x);
      case 8:
        return op(scope, "Cast<to = 1>({})", x);
      case 9:
        return op(scope, "Mul({}, {})", x, constant(scope, "float", below(2) == 0 ? "1.0" : "0.5"));
      case 10:
        return op(scope, "Add({}, {})", x, op(scope, "Sin({})", bias(scope)));
      case 11:
        return op(scope, "local.Scale<slope = 0.{}>({})", 1 + below(2), x);
      case 12:
        return op(scope, "Add({}, {})", op(scope, "Tanh({})", x), op(scope, "Tanh({})", x));
      case 13:
        return loop(scope, x);
      default:
        return branches(scope);
    }
  }

  std::string trap(Scope& scope, const std::string& x) {
    switch (below(9)) {
      case 0:
        return plus(scope, x, stale_twin(scope, x));
      case 1:
        return plus(scope, x, op(scope, "Size(samples)"));
      case 2:
        return plus(scope, x, size_of(scope, joined_with_nothing(scope, x), 0));
      case 3:
        return plus(scope, x, size_of(scope, reshaped_by_zero(scope, x), 0));
      case 4:
        return plus(scope, x, wrapped(scope, below(2) == 0 ? "seed" : size_of(scope, x, 0)));
      case 5:
        return plus(scope, op(scope, "local.Halve({})", x),
                    op(scope, "local.Halve({})", op(scope, "Cast<to = 11>({})", x)));
      case 6:
        return plus(scope, x, size_of(scope, pooled_with_idle_pads(scope), 2));
      case 7:
        return normalized_flat_rows(scope, x);
      default:
        return op(scope, "Add({}, {})", quantized(scope, x), quantized(scope, x));
    }
  }

  /// What one of the small rewrites looks for, or nearly that.
  std::string idiom(Scope& scope, const std::string& x) {
    switch (below(9)) {
      case 0:
        return arithmetic(scope, arithmetic(scope, arithmetic(scope, x)));
      case 1:
        return arithmetic(scope, linear(scope, arithmetic(scope, x)));
      case 2:
        return between_transposes(scope, x);
      case 3:
        return clipped(scope, clipped(scope, x));
      case 4: {
        const std::string chosen = op(scope, "Not({})", op(scope, "Less(x, {})", bias(scope)));
        return op(scope, "Where({}, {}, {})", chosen, x, any(scope));
      }
      case 5: {
        const std::string axis = list(scope, {below(2) == 0 ? 1 : -1});
        const std::string mean = op(scope, "ReduceMean<keepdims = 0>({}, {})", x, axis);
        return op(scope, "Sub({}, {})", x, op(scope, "Unsqueeze({}, {})", mean, axis));
      }
      case 6:
        return op(scope, "Log({})", op(scope, "Softmax({})", op(scope, "Tanh({})", x)));
      case 7:
        return padded_and_pooled(scope, x);
      default:
        return shuffled_columns(scope, x);
    }
  }

  std::string arithmetic(Scope& scope, const std::string& x) {
    constexpr std::array operators{"Add", "Sub", "Mul", "Div"};
    const int kind = below(operators.size());
    const std::string operand =
        kind == 3 || below(2) == 0 ? constant(scope, "float", "1.5") : bias(scope);
    const bool is_first = kind != 3 && below(2) == 0;
    return op(scope, "{}({}, {})", operators[kind], is_first ? operand : x, is_first ? x : operand);
  }

  std::string between_transposes(Scope& scope, const std::string& x) {
    const std::string bent = op(scope, "Elu({})", op(scope, "Transpose({})", x));
    const std::string other = below(2) == 0 ? constant(scope, "float[32,1]", "3")
                                            : op(scope, "Transpose({})", any(scope));
    const std::string sum = op(scope, "Add({}, {})", bent, other);
    if (below(2) == 0) return op(scope, "Transpose({})", sum);
    return op(scope, "Gemm<transA = 1>({}, {})", sum, matrix(scope));
  }

  std::string clipped(Scope& scope, const std::string& x) {
    if (below(2) == 0) return op(scope, "Relu({})", x);
    const std::string low = constant(scope, "float", below(2) == 0 ? "-0.5" : "0.25");
    return op(scope, "Clip({}, {}, {})", x, low, constant(scope, "float", "0.75"));
  }

  std::string padded_and_pooled(Scope& scope, const std::string& x) {
    const std::string line = op(scope, "Unsqueeze({}, {})", x, list(scope, {1}));
    const std::string padded = op(scope, "Pad({}, {})", line, list(scope, {0, 0, 1, 0, 0, 1}));
    const char* pool = below(2) == 0 ? "AveragePool" : "MaxPool";
    return op(scope, "Flatten({})", op(scope, "{}<kernel_shape = [3]>({})", pool, padded));
  }

  /// Through a sequence, slices with steps and nested Concats.
  std::string shuffled_columns(Scope& scope, const std::string& x) {
    const std::string parts =
        op(scope, "SplitToSequence<axis = 1>({}, {})", x, constant(scope, "int64", "16"));
    const auto part = [&](const char* position) {
      return op(scope, "SequenceAt({}, {})", parts, constant(scope, "int64", position));
    };
    const auto columns = [&](const std::string& value, const std::array<int64_t, 3>& range) {
      const std::array bounds{list(scope, {range[0]}), list(scope, {range[1]}), list(scope, {1}),
                              list(scope, {range[2]})};
      return op(scope, "Slice({}, {})", value, fmt::join(bounds, ", "));
    };
    const std::string reversed = columns(part("0"), {-1, -99, -1});
    const std::string even = columns(reversed, {0, 99, 2});
    const std::string first =
        op(scope, "Concat<axis = -1>({}, {})", even, columns(reversed, {1, 99, 2}));
    return op(scope, "Concat<axis = 1>({}, {})", part("-1"), first);
  }

  std::string plus(Scope& scope, const std::string& x, const std::string& number) {
    return op(scope, "Add({}, {})", x, op(scope, "Cast<to = 1>({})", number));
  }
  std::string list(Scope& scope, const std::vector<int64_t>& values) {
    return constant(scope, fmt::format("int64[{}]", values.size()).c_str(),
                    fmt::format("{}", fmt::join(values, ", ")));
  }
  std::string size_of(Scope& scope, const std::string& value, int axis) {
    return op(scope, "Gather({}, {})", op(scope, "Shape({})", value), list(scope, {axis}));
  }

  /// The rows of a value, measured on the twin of one that is declared to have a single row.
  std::string stale_twin(Scope& scope, const std::string& x) {
    const std::string stale = op(scope, "Cos({})", x);
    scope.initializers.push_back("float[1,32] " + stale);
    const std::string rows = size_of(scope, op(scope, "Cos({})", x), 0);
    return plus(scope, op(scope, "ReduceMax<keepdims = 0>({})", stale), rows);
  }

  std::string joined_with_nothing(Scope& scope, const std::string& x) {
    const std::string nothing = op(scope, "ConstantOfShape({})", list(scope, {1, 0}));
    return op(scope, "Concat<axis = 1>({}, {})", nothing, x);
  }

  /// With one row in `x`, the target starts with a computed 0.
  std::string reshaped_by_zero(Scope& scope, const std::string& x) {
    const std::string later_rows =
        op(scope, "Slice({}, {}, {})", x, list(scope, {1}), list(scope, {INT64_MAX}));
    const std::string target =
        op(scope, "Concat<axis = 0>({}, {})", size_of(scope, later_rows, 0), list(scope, {-1}));
    return op(scope, "Reshape({}, {})", op(scope, "Transpose({})", later_rows), target);
  }

  std::string wrapped(Scope& scope, const std::string& number) {
    const std::string large = op(scope, "Mul({}, {})", number, list(scope, {1103515245}));
    const std::string wide = op(scope, "Cast<to = 7>({})", op(scope, "Cast<to = 6>({})", large));
    return op(scope, "Mod({}, {})", wide, list(scope, {7}));
  }

  std::string pooled_with_idle_pads(Scope& scope) {
    const std::string line = op(scope, "Reshape({}, {})", bias(scope), list(scope, {1, 1, 32}));
    return op(scope, "MaxPool<kernel_shape = [3], auto_pad = \"VALID\", pads = [1, 1]>({})", line);
  }

  std::string normalized_flat_rows(Scope& scope, const std::string& x) {
    const std::string flat =
        op(scope, "Add({}, {})", op(scope, "Sub({}, {})", x, x), constant(scope, "float", "32.0"));
    const auto mean = [&](const std::string& value) {
      return op(scope, "ReduceMean({}, {})", value, list(scope, {-1}));
    };
    const std::string centred = op(scope, "Sub({}, {})", flat, mean(flat));
    const std::string variance = mean(op(scope, "Mul({}, {})", centred, centred));
    const std::string padded =
        op(scope, "Add({}, {})", variance, constant(scope, "float", "0.001"));
    return plus(scope, x, op(scope, "Div({}, {})", centred, op(scope, "Sqrt({})", padded)));
  }

  /// Of the model's input, since the rounding of earlier nodes could tip a value to the next level.
  std::string quantized(Scope& scope, const std::string& x) {
    const std::string scale = constant(scope, "float", "0.03");
    const std::string zero = constant(scope, "uint8", "128");
    const std::string levels = op(scope, "QuantizeLinear(x, {}, {})", scale, zero);
    return plus(scope, x, op(scope, "DequantizeLinear({}, {}, {})", levels, scale, zero));
  }

  std::string linear(Scope& scope, const std::string& x) {
    const std::string product = op(scope, "MatMul({}, {})", x, matrix(scope));
    return op(scope, "Add({}, {})", product, bias(scope));
  }

  std::string reshaped(Scope& scope, const std::string& x) {
    const std::string shape = op(scope, "Shape({})", any(scope));
    const std::string rows = op(scope, "Gather({}, {})", shape, constant(scope, "int64[1]", "0"));
    const std::string target =
        op(scope, "Concat<axis = 0>({}, {})", rows, constant(scope, "int64[2]", "4, -1"));
    std::string split = op(scope, "Reshape({}, {})", x, target);
    if (below(2) == 0) split = op(scope, "Softmax({})", split);
    if (below(2) == 0)
      split = op(scope, "Unsqueeze({}, {})", split, constant(scope, "int64[1]", "0"));
    return op(scope, "Reshape({}, {})", split, op(scope, "Shape({})", x));
  }

  std::string branches(Scope& scope) {
    const std::string condition =
        below(3) == 0 ? constant(scope, "bool", std::to_string(below(2))) : "flag";
    const int first_name = names_;
    int last_name = names_;
    const auto branch = [&] {
      names_ = first_name;
      Scope inner{.visible = scope.visible, .depth = scope.depth + 1};
      grow(inner, below(6));
      const std::string output = result(inner);
      names_ = last_name = std::max(last_name, names_);
      return fmt::format("branch () => (float[n,32] {}) {}", output, body(inner));
    };
    const std::string first = branch();
    return op(scope, "If({}) <then_branch = {}, else_branch = {}>", condition, first, branch());
  }

  std::string loop(Scope& scope, const std::string& x) {
    const std::array<std::string, 3> inputs{fresh(), fresh(), fresh()};
    Scope inner{.visible = scope.visible, .depth = scope.depth + 1};
    inner.visible.push_back(inputs[2]);
    const std::string again = op(inner, "Identity({})", inputs[1]);
    grow(inner, 1 + below(4));
    const std::string output = op(inner, "Tanh({})", any(inner));
    return op(scope,
              "Loop({}, \"\", {}) <body = body (int64 {}, bool {}, float[n,32] {}) => (bool {}, "
              "float[n,32] {}) {}>",
              constant(scope, "int64", "2"), x, inputs[0], inputs[1], inputs[2], again, output,
              body(inner));
  }

  std::mt19937 random_;
  bool has_traps_;
  int names_ = 0;
};

}  // namespace

std::string random_model_text(uint32_t seed) {
  return RandomModel(seed, false).text();
}

std::string random_model_with_traps(uint32_t seed) {
  return RandomModel(seed, true).text();
}

}  // namespace tare::testing
