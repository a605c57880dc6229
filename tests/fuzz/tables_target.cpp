#include "core/base/error.h"
#include "core/rewrite/target_fit.h"
#include "tests/fuzz/targets.h"
#include "tests/support/models.h"

namespace tare::fuzz {
namespace {

void run_tables(std::string_view input, Effort /*effort*/) {
  static const Snapshot model = testing::parse(R"(
    g (float[1, 1, 2] x) => (float[1, 1, 2] y) <float[1, 1, 1] w = {1}> {
      c = Conv<auto_pad = "VALID", dilations = [1]>(x, w)
      y = Relu(c)
    })");
  TargetTable table;
  try {
    table = parse_target_table(input);
  } catch (const Error&) {
    return;
  }
  const auto operand = [](ValueId) { return Operand{type_bit(ElementType::float64), 3}; };
  for (const NodeId node : model->nodes(main_graph)) {
    const Misfit misfit = fit_node(table, *model, model->node(node), operand);
    require((misfit.effect == Effect::none) == misfit.reason.empty(), "a finding has no reason");
  }
}

std::vector<std::string> table_seeds() {
  return {R"({"title": "A", "version": "1", "operators": {"Relu": {}}})",
          R"({"title": "B", "version": "2", "source": "s", "untold": "u", "fallback": "onnxruntime",
  "runtime_operators": true, "folds": true, "ir_version": 9, "opsets": {"ai.onnx": [7, 21]},
  "model_bytes": 100, "total_bytes": 1e3, "open_dimensions": {"effect": "cpu", "reason": "r"},
  "sets": {"f": "float32 float16"}, "types": "f sequence", "partial_types": true,
  "converts": {"float64": "float32"},
  "operators": {"com.microsoft.Gelu": {}, "Relu": {"opsets": [1, 13]}, "Conv": [
    {"opsets": [11], "inputs": ["f", ""], "outputs": ["f"], "ranks": [3, 4], "constant": [1],
     "zero": [1], "absent": [2], "most_outputs": 1},
    {"attributes": {"auto_pad": ["NOTSET"], "dilations": [1]}, "doubt": "d"}]}})"};
}

}  // namespace

const Target tables_target{"tables", run_tables, table_seeds};

}  // namespace tare::fuzz
