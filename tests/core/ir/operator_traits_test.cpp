// The table of traits is written by hand. These tests hold it against libonnx's schemas.

#include "core/ir/operator_traits.h"

#include <gmock/gmock.h>

#include "tests/support/schema_history.h"

namespace tare::testing {
namespace {

bool standard_has(std::string_view op, Trait traits) {
  return has_trait(Node{.op_type = std::string(op)}, traits);
}

TEST(OperatorTraits, EveryListedOperatorExists) {
  const SchemaHistory history = schema_history();
  const auto listed = operators_with(static_cast<Trait>(UINT32_MAX));
  EXPECT_GT(listed.size(), 100);
  for (const std::string_view op : listed) EXPECT_TRUE(history.contains(std::string(op))) << op;
}

TEST(OperatorTraits, SchemasAndNamesRevealNoMissingOperator) {
  for (const auto& [op, versions] : schema_history()) {
    SCOPED_TRACE(op);
    const auto& attributes = versions.rbegin()->second.attributes;
    EXPECT_EQ(standard_has(op, Trait::random), attributes.contains("seed"));
    EXPECT_EQ(standard_has(op, Trait::control_flow),
              attributes.contains("body") || attributes.contains("then_branch"));
    EXPECT_EQ(standard_has(op, Trait::reduction), op.starts_with("Reduce"));
    for (const Trait trait : {Trait::normalization, Trait::quantization})
      EXPECT_EQ(standard_has(op, trait), name_suggests(Node{.op_type = op}, trait));
  }
}

TEST(OperatorTraits, TheAlgebraicOnesFitTheirSchemas) {
  const SchemaHistory history = schema_history();
  const auto newest = [&](std::string_view op) -> const OperatorVersion& {
    return history.at(std::string(op)).rbegin()->second;
  };
  for (const std::string_view op : operators_with(Trait::elementwise))
    EXPECT_EQ(newest(op).outputs, 1) << op;
  for (const std::string_view op : operators_with(Trait::commutative)) {
    ASSERT_EQ(newest(op).input_types.size(), 2) << op;
    EXPECT_EQ(newest(op).input_types[0], newest(op).input_types[1]) << op;
    EXPECT_TRUE(standard_has(op, Trait::broadcasting)) << op;
  }
  for (const std::string_view op : operators_with(Trait::idempotent)) {
    EXPECT_EQ(newest(op).input_types.size(), 1) << op;
    EXPECT_TRUE(newest(op).attributes.empty()) << op;
    EXPECT_TRUE(standard_has(op, Trait::unary)) << op;
  }
}

TEST(OperatorTraits, BelongToAnOperatorInItsOwnDomain) {
  EXPECT_TRUE(has_trait(Node{.op_type = "Conv", .domain = "ai.onnx"}, Trait::product));
  EXPECT_TRUE(has_trait(Node{.op_type = "MatMulNBits", .domain = runtime_domain}, Trait::product));
  EXPECT_FALSE(has_trait(Node{.op_type = "MatMulNBits"}, Trait::product));

  const Node custom{.op_type = "Conv", .domain = "local"};
  EXPECT_FALSE(has_trait(custom, Trait::product));
  EXPECT_TRUE(name_suggests(custom, Trait::product));
}

}  // namespace
}  // namespace tare::testing
