#include "core/ir/editor.h"

#include <gmock/gmock.h>

#include "core/ir/keep_list.h"
#include "core/ir/replacements.h"
#include "core/ir/validate.h"
#include "tests/support/running.h"

namespace tare::testing {
namespace {

class EditorTest : public ::testing::Test {
 protected:
  ValueId value(const char* name) const { return value_named(*model, name); }
  NodeId node(const char* output) const { return model->value(value(output)).producer; }

  const Snapshot model = parse(R"(g (float[2] x) => (float[2] y) {
      first = Relu(x)
      second = Relu(x)
      y = Add(first, second)
    })");
  Editor editor{model};
};

TEST_F(EditorTest, WithoutEditsItGivesTheSameSnapshot) {
  editor.skip(node("y"), "for the test");
  const Edit edit = std::move(editor).finish();
  EXPECT_EQ(edit.model, model);
  EXPECT_EQ(edit.changes.size(), 1);
}

TEST_F(EditorTest, LeavesTheEarlierSnapshotAsItWas) {
  const std::string before = saved_bytes(model);
  editor.replace_uses(value("second"), value("first"));
  editor.remove_node(node("second"), "a twin");
  const Snapshot merged = std::move(editor).finish().model;
  EXPECT_EQ(sketch(*merged), "first = Relu(x); y = Add(first, first)");
  EXPECT_EQ(merged->value(value("first")).uses.size(), 2);
  EXPECT_EQ(saved_bytes(model), before);
}

TEST_F(EditorTest, RenamesANewValueWhoseNameIsTaken) {
  const ValueId clash = editor.add_value(main_graph, "first");
  editor.add_node(
      {.op_type = "Neg", .inputs = {value("x")}, .outputs = {clash}, .graph = main_graph},
      node("y"));
  editor.set_input(node("y"), 1, clash);
  const Snapshot edited = std::move(editor).finish().model;
  validate(*edited);
  EXPECT_EQ(edited->value(value("first")).name, "first");
  EXPECT_NE(edited->value(clash).name, "first");
  EXPECT_EQ(operators(*edited), "Relu Relu Neg Add");
}

TEST_F(EditorTest, ReplacementsAreFollowedOverSeveralSnapshots) {
  editor.replace_uses(value("second"), value("first"));
  editor.remove_node(node("second"));
  Editor later(std::move(editor).finish().model);
  later.replace_uses(value("first"), value("x"));
  later.remove_node(node("first"));
  EXPECT_EQ(successor_of(*std::move(later).finish().model, value("second")), value("x"));
}

TEST_F(EditorTest, WhatIsOnlyRemovedHasNoSuccessor) {
  editor.set_input(node("y"), 1, value("first"));
  editor.remove_node(node("second"));
  EXPECT_FALSE(successor_of(*std::move(editor).finish().model, node("second")));
}

TEST_F(EditorTest, AKeepListFollowsAMergedNodeToItsTwin) {
  const Snapshot merged = run_passes(model, "cse").model;
  EXPECT_EQ(successor_of(*merged, node("second")), node("first"));
  EXPECT_TRUE(Kept(*merged, {.globs = {"sec*"}}).has(node("first")));
  EXPECT_FALSE(Kept(*merged, {.globs = {"sec*"}}).has(node("y")));
}

}  // namespace
}  // namespace tare::testing
