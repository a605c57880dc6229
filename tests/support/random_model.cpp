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
  explicit RandomModel(uint32_t seed) : random_(seed) {}

  std::string text() {
    Scope scope{{"x"}};
    grow(scope, 6 + below(14));
    const std::string first = result(scope);
    const std::string second = result(scope);
    return fmt::format(R"(<ir_version: 10, opset_import: ["": {0}, "local": 1, "spare": 1]>
        main (float[n,32] x, bool flag) => (float[n,32] {1}, float[n,32] {2}) {3}
        <domain: "local", opset_import: ["": {0}]> Scale <slope> (a) => (b) {{
          one = Constant<value_float = 1.0>()  two = Add(one, one)  same = Identity(a)
          scaled = Div(same, two)  b = LeakyRelu<alpha: float = @slope>(scaled)
        }})",
                       17 + below(5), first, second, body(scope));
  }

 private:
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
  int names_ = 0;
};

}  // namespace

std::string random_model_text(uint32_t seed) {
  return RandomModel(seed).text();
}

}  // namespace tare::testing
