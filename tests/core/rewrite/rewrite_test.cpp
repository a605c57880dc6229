#include "core/rewrite/rewrite.h"

#include <gmock/gmock.h>

#include "core/io/write/write_plan.h"
#include "core/ir/replacements.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

/// Runs `body` as a pass, once.
class RewriteTest : public ::testing::Test {
 protected:
  Outcome rewritten(const std::function<void(Rewriter&)>& body, Recipe recipe = {}) {
    struct OneOff : Pass {
      std::function<void(Rewriter&)> body;
    };
    auto pass = std::make_shared<OneOff>();
    pass->name = "one-off";
    pass->stage = Stage::precision;
    pass->may_grow = true;
    pass->body = body;
    pass->run = [](const PassContext& context) {
      Rewriter rewriter(context);
      static_cast<const OneOff&>(context.pass).body(rewriter);
    };
    passes_.push_back(pass);
    recipe.passes = {pass.get()};
    Progress progress;
    return optimize(model, recipe, "out.onnx", progress);
  }
  ValueId value(const char* name) const { return value_named(*model, name); }
  NodeId node(const char* output) const { return model->value(value(output)).producer; }

  Snapshot model = parse(R"(g (float[2,2] x) => (float[2,2] y)
      <float[2,2] w = {1, 2, 3, 4}, float[2] bias = {5, 6}> {
        product = MatMul(x, w)
        sum = Add(product, bias)
        y = Relu(sum)
      })");
  const std::function<void(Rewriter&)> fuse = [this](Rewriter& rewriter) {
    Rewrite rewrite(rewriter, node("sum"), "they are one Gemm");
    rewrite.replace(value("sum"), rewrite.add("Gemm", {value("x"), value("w"), value("bias")}));
    rewrite.remove(node("product"));
    rewrite.commit();
  };

 private:
  std::vector<std::shared_ptr<const Pass>> passes_;
};

TEST_F(RewriteTest, ANewNodeTakesOverTheValueAndSucceedsAllThatItReplaces) {
  const Snapshot fused = rewritten(fuse).model;
  EXPECT_EQ(sketch(*fused), "[w, bias] sum = Gemm(x, w, bias); y = Relu(sum)");
  const NodeId gemm = fused->value(value("sum")).producer;
  EXPECT_EQ(successor_of(*fused, node("product")), gemm);
  EXPECT_EQ(successor_of(*fused, node("sum")), gemm);
  EXPECT_EQ(successor_of(*fused, node("y")), node("y"));
}

TEST_F(RewriteTest, AddsAnyNumberOfNodesInOrderAndSweepsWhatIsLeftOver) {
  const Outcome outcome = rewritten([&](Rewriter& rewriter) {
    Rewrite rewrite(rewriter, node("sum"), "for the test");
    rewrite.replace(value("sum"), rewrite.add("Abs", {rewrite.add("Neg", {value("x")})}));
    rewrite.commit();
  });
  EXPECT_EQ(operators(*outcome.model), "Neg Abs Relu");
  EXPECT_EQ(outcome.after.weights, 0);
}

TEST_F(RewriteTest, ChangesNothingThatIsKept) {
  const Outcome outcome = rewritten(fuse, {.keep = {.globs = {"product"}}});
  EXPECT_EQ(outcome.model, model);
  EXPECT_EQ(skips(outcome), "sum: kept on request\n");
}

TEST_F(RewriteTest, RemovesNoValueThatStillHasAReader) {
  model = parse(R"(g (float[2,2] x) => (float[2,2] y)
      <float[2,2] w = {1, 2, 3, 4}, float[2] bias = {5, 6}> {
        product = MatMul(x, w)
        sum = Add(product, bias)
        y = Mul(sum, product)
      })");
  const Outcome outcome = rewritten(fuse);
  EXPECT_EQ(outcome.model, model);
  EXPECT_EQ(skips(outcome), "sum: a value in between is needed elsewhere\n");
}

TEST_F(RewriteTest, OneThatIsAbandonedLeavesNoTraceInTheNext) {
  const Outcome outcome = rewritten([&](Rewriter& rewriter) {
    {
      Rewrite abandoned(rewriter, node("y"), "never committed");
      abandoned.replace(value("y"), abandoned.add("Mul", {value("x"), abandoned.integers({7})}));
    }
    fuse(rewriter);
  });
  const Outcome plain = rewritten(fuse);
  EXPECT_EQ(saved_bytes(outcome.model), saved_bytes(plain.model));
  EXPECT_EQ(outcome.passes[0].changes.size(), plain.passes[0].changes.size());
}

TEST_F(RewriteTest, ItsPriceIsTheEncodersToTheByte) {
  // The longest operator name that is allowed must leave the file exactly as large as it was.
  const auto with_operator = [&](const std::string& op_type) {
    return rewritten([&](Rewriter& rewriter) {
      Rewrite rewrite(rewriter, node("y"), "for the test");
      rewrite.replace(value("y"), rewrite.add(op_type, {value("sum")}));
      rewrite.commit(Growth::none);
    });
  };
  std::string op_type = "A";
  while (op_type.size() < 20 && with_operator(op_type + "a").model != model) op_type += "a";
  EXPECT_EQ(operators(*with_operator(op_type).model), "MatMul Add " + op_type);
  EXPECT_EQ(with_operator(op_type).passes[0].saved_bytes, 0);
  EXPECT_EQ(skips(with_operator(op_type + "a")), "y: the file would grow\n");
}

TEST_F(RewriteTest, AddsNodesInsideBranchesAndFunctions) {
  model = parse(R"(<ir_version: 10, opset_import: ["": 21, "local": 1]>
      g (float[2] x, bool c) => (float[2] y) {
        y = If(c) <
          then_branch = t () => (float[2] a) { a = Abs(x) },
          else_branch = e () => (float[2] b) { b = local.Size(x) }>
      }
      <domain: "local", opset_import: ["": 21]>
      Size (v) => (r) { r = Abs(v) })");
  const Outcome outcome = rewritten([&](Rewriter& rewriter) {
    rewriter.for_each_node([&](NodeId id, const NodeView& view) {
      if (!view.node.is("Abs")) return;
      Rewrite rewrite(rewriter, id, "for the test");
      const ValueId input = view.node.inputs[0];
      rewrite.replace(view.node.outputs[0],
                      rewrite.add("Max", {input, rewrite.add("Neg", {input})}));
      rewrite.commit();
    });
  });
  EXPECT_EQ(outcome.model->node_count(), model->node_count() + 2);
  Progress progress;
  EXPECT_EQ(verify(model, outcome, {}, progress).verdict, Verification::Verdict::passed);
}

TEST_F(RewriteTest, TheWorklistReachesNodesThatARewriteAdded) {
  const Outcome outcome = rewritten([&](Rewriter& rewriter) {
    const std::map<std::string, std::string> next{{"Relu", "Abs"}, {"Abs", "Exp"}};
    rewriter.for_each_node([&](NodeId id, const NodeView& view) {
      if (!next.contains(view.node.op_type)) return;
      Rewrite rewrite(rewriter, id, "for the test");
      rewrite.replace(view.node.outputs[0],
                      rewrite.add(next.at(view.node.op_type), view.node.inputs));
      rewrite.commit();
    });
  });
  EXPECT_EQ(operators(*outcome.model), "MatMul Add Exp");
  EXPECT_EQ(successor_of(*outcome.model, node("y")), outcome.model->value(value("y")).producer);
}

}  // namespace
}  // namespace tare::testing
