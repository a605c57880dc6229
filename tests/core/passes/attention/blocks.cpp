#include "tests/core/passes/attention/blocks.h"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "core/pipeline/registry.h"
#include "core/pipeline/verify.h"

namespace tare::testing {
namespace {

TensorPtr padded_rows(int64_t rows, int64_t length) {
  std::vector<uint8_t> seen(rows * length);
  for (int64_t i = 0; i < std::ssize(seen); ++i)
    seen[i] = i / length == 0 || (i / length == 1 && i % length >= 2);
  return make_tensor(ElementType::boolean, {rows, length}, seen);
}

int64_t count_softmaxes(const Model& model) {
  int64_t count = 0;
  for (const GraphId graph : model.graphs()) {
    count += std::ranges::count_if(model.nodes(graph),
                                   [&](NodeId node) { return model.node(node).is("Softmax"); });
  }
  return count;
}

}  // namespace

std::string Parts::heads(const std::string& name, const std::string& source,
                         const std::string& weight) {
  return fmt::format(
      " {0}_flat = MatMul({1}, {2}) {0}_cut = Reshape({0}_flat, cut)"
      " {0} = Transpose<perm = [0, 2, 1, 3]>({0}_cut) ",
      name, source, weight);
}

std::string Parts::constants() {
  return R"(<float[32,32] wq = {1}, float[32,32] wk = {2}, float[32,32] wv = {3},
      float[32,16] wk2 = {4}, float[32,16] wv2 = {5}, float[32,8] wk1 = {6}, float[32,8] wv1 = {7},
      float[32,96] packed = {8}, float[32] bias = {9}, float[16,4] by_distance = {10},
      float scale = {0.35}, float zero = {0}, float one = {1}, float two = {2},
      float lowest = {-3.4028234e38}, float never = {-inf}, float low = {-1e9},
      float moderate = {-10000}, float mild = {-3},
      int64 i0 = {0}, int64 i1 = {1}, int64 i2 = {2},
      int64[1] l0 = {0}, int64[1] l1 = {1}, int64[1] l2 = {2}, int64[1] l3 = {3}, int64[1] l4 = {4},
      int64[1] l8 = {8}, int64[1] rest = {-1}, int64[2] middle = {1, 2},
      int64[4] cut = {0, 0, -1, 8}, int64[3] join = {0, 0, -1}>)";
}

std::string Parts::nodes() const {
  return fmt::format("{{ {} {} {} {} {} {} }}", query, pairs, product, mask, softmax, result);
}

std::string Parts::text(int version) const {
  return fmt::format(
      R"(<ir_version: 10, opset_import: ["": {}]> g (float[b,s,32] x {}) => (float[?,?,?] y {}) {} {})",
      version, inputs, outputs, constants(), nodes());
}

std::string attention_report(const Outcome& outcome) {
  std::vector<std::string> lines;
  for (const PassReport& report : outcome.passes) {
    if (report.pass->name != "attention") continue;
    for (const Change& change : report.changes) {
      if (change.node && outcome.model->node(change.node).op_type.ends_with("Attention"))
        lines.push_back(change.reason);
    }
    for (const Change& skip : report.skips) lines.push_back(skip.reason);
  }
  return fmt::format("{}", fmt::join(lines, "; "));
}

std::string AttentionTest::fuse_text(const std::string& text) {
  const Snapshot model = parse(text);
  const Outcome alone = run_passes(model, "attention", recipe);
  fused = alone.model;
  EXPECT_EQ(count_softmaxes(*fused), std::ssize(alone.passes[0].skips));
  if (fused == model) return attention_report(alone);
  expect_same_outputs(model, alone);

  Recipe simplify = recipe;
  simplify.passes = find_preset("simplify").passes;
  const Outcome together = run_passes(model, "attention", simplify);
  EXPECT_EQ(count_softmaxes(*together.model), count_softmaxes(*fused))
      << attention_report(together);
  expect_same_outputs(model, together);
  return attention_report(alone);
}

std::string AttentionTest::remaining() const {
  std::string text = operators(*fused);
  for (size_t place = 0; (place = text.find(fused_op())) != std::string::npos;)
    text.replace(place, fused_op().size(), "*");
  return text;
}

void AttentionTest::expect_same_outputs(const Snapshot& model, const Outcome& outcome) const {
  VerifyOptions options{{.inputs = {.sizes = input_sizes(*model)}}, tolerance};
  for (auto& [name, size] : options.inputs.sizes) {
    if (sizes.contains(name)) size = sizes.at(name);
  }
  for (const ValueInfo& input : *model->graph(main_graph).inputs) {
    if (model->value(input.value).name != "seen") continue;
    const Shape& shape = *input.type->shape;
    options.inputs.arrays.emplace_back().emplace_back(
        "seen", padded_rows(sizes.at(shape[0].symbol), sizes.at(shape[1].symbol)));
  }
  Progress progress;
  const Verification verification = verify(model, outcome, options, progress);
  EXPECT_EQ(verification.verdict, Verification::Verdict::passed) << summarize(verification) << "\n"
                                                                 << sketch(*outcome.model);
}

INSTANTIATE_TEST_SUITE_P(Opset, AttentionTest, ::testing::Values(18, 23),
                         ::testing::PrintToStringParamName());

}  // namespace tare::testing
