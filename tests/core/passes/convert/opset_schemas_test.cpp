// The table of opset changes is written by hand. These tests hold it against libonnx's schemas, and
// fail when a release brings a change that it does not know.

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "core/passes/convert/opset_upgrades.h"
#include "tests/support/passes.h"
#include "tests/support/schema_history.h"

namespace tare::testing {
namespace {

/// One operator, from one of its versions to the next.
struct VersionStep {
  std::string op;
  OperatorVersion before;
  OperatorVersion after;

  std::string label() const { return fmt::format("{} at opset {}", op, after.since); }

  /// Upgrades a node with the required attributes, or with all attributes and outputs.
  UpgradedNode upgrade(bool is_full, const std::string& input_type = "float") const {
    std::vector<std::string> attributes;
    for (const auto& [name, attribute] : before.attributes) {
      if ((is_full || attribute.required) && !attribute.example.empty())
        attributes.push_back(name + " = " + attribute.example);
    }
    std::string outputs = "y";
    for (size_t i = 1; is_full && i < before.outputs; ++i) outputs += fmt::format(", y{}", i);
    const Snapshot model = parse(
        opset(after.since - 1) +
        fmt::format("g ({}[] x) => (float[] y) {{ [subject] {} = {}{}({}) }}", input_type, outputs,
                    op, attributes.empty() ? "" : fmt::format("<{}>", fmt::join(attributes, ", ")),
                    fmt::join(std::vector<std::string>(before.least_inputs, "x"), ", ")));
    Progress progress;
    return upgrade_node(*model, node_named(*model, "subject"), after.since - 1, after.since,
                        infer_facts(*model, {Trust::proof}, progress));
  }
};

std::vector<VersionStep> version_steps() {
  std::vector<VersionStep> steps;
  for (const auto& [op, versions] : schema_history()) {
    const OperatorVersion* before = nullptr;
    for (const auto& [since, version] : versions) {
      if (before != nullptr && since > oldest_upgradable_opset)
        steps.push_back({op, *before, version});
      before = &version;
    }
  }
  return steps;
}

TEST(OpsetSchemas, NoOpsetIsNewerThanTheTable) {
  int newest = 0;
  for (const auto& [op, versions] : schema_history())
    newest = std::max(newest, versions.rbegin()->first);
  EXPECT_EQ(newest, 27) << "A change of meaning need not show in a schema. Read what the new opset "
                           "changes, add it to opset_upgrades.cpp, and then raise this number.";
}

TEST(OpsetSchemas, AnUpgradedNodeFitsItsNewSchema) {
  const SchemaHistory history = schema_history();
  size_t converted = 0;
  for (const VersionStep& step : version_steps()) {
    for (const bool is_full : {false, true}) {
      SCOPED_TRACE(step.label());
      const UpgradedNode upgraded = step.upgrade(is_full);
      if (!upgraded.obstacle.empty()) continue;
      converted += upgraded.changed ? 1 : 0;
      const Node& node = upgraded.node;
      const OperatorVersion& schema = history.at(node.op_type).at(step.after.since);
      EXPECT_FALSE(schema.deprecated);
      EXPECT_LE(node.outputs.size(), schema.outputs);
      for (size_t i = 0; i < schema.least_inputs; ++i)
        EXPECT_TRUE(node.input(i) || upgraded.constants.contains(i)) << "input " << i;
      for (const Attribute& attribute : node.attributes)
        EXPECT_TRUE(schema.attributes.contains(attribute.name)) << attribute.name;
      for (const auto& [name, attribute] : schema.attributes)
        EXPECT_TRUE(!attribute.required || attribute.example.empty() || node.attribute(name))
            << name;
    }
  }
  EXPECT_GT(converted, 30);
}

TEST(OpsetSchemas, ANewDefaultIsHandledOrMeansWhatTheOperatorDid) {
  // By the opset that brought them, attributes whose default keeps the earlier behaviour.
  const std::map<int, std::set<std::string>> harmless{
      {8, {"storage_order"}},
      {10, {"ceil_mode", "dilations"}},
      {11, {"mode", "largest", "sorted", "sparse_value"}},
      {12,
       {"select_last_index", "batch_dims", "seed", "value_float", "value_floats", "value_int",
        "value_ints", "value_string", "value_strings"}},
      {13, {"noop_with_empty_axes"}},
      {14, {"allowzero", "layout", "training_mode"}},
      {15, {"start", "end"}},
      {16, {"reduction"}},
      {18,
       {"noop_with_empty_axes", "ceil_mode", "dilations", "antialias", "axes",
        "keep_aspect_ratio_policy"}},
      {19, {"dilations", "saturate"}},
      {21, {"block_size", "output_dtype"}},
      {23, {"output_dtype", "precision"}},
      {24, {"round_mode"}},
      {27, {"stash_type"}},
  };
  // One scale has no axis, and "bilinear" is now called "linear".
  const std::set<std::string> harmless_steps{
      "QuantizeLinear at opset 13", "DequantizeLinear at opset 13", "GridSample at opset 20"};
  for (const VersionStep& step : version_steps()) {
    const UpgradedNode upgraded = step.upgrade(false);
    if (upgraded.changed || !upgraded.obstacle.empty() || harmless_steps.contains(step.label()))
      continue;
    for (const auto& [name, attribute] : step.after.attributes) {
      const auto old = step.before.attributes.find(name);
      const auto listed = harmless.find(step.after.since);
      EXPECT_TRUE(old != step.before.attributes.end()
                      ? old->second.default_value == attribute.default_value
                      : listed != harmless.end() && listed->second.contains(name))
          << step.label() << ": " << name;
    }
  }
}

TEST(OpsetSchemas, ATypeThatIsNoLongerTakenStopsTheUpgrade) {
  size_t lost = 0;
  for (const VersionStep& step : version_steps()) {
    // These two have other inputs in the same places.
    if (step.label() == "Scan at opset 9" || step.label() == "Resize at opset 11") continue;
    for (size_t i = 0; i < step.before.input_types.size(); ++i) {
      for (const std::string& type : step.before.input_types[i]) {
        if (step.after.input_types.at(i).contains(type)) continue;
        ++lost;
        const size_t start = type.find('(') + 1;
        EXPECT_NE(step.upgrade(false, type.substr(start, type.size() - start - 1)).obstacle, "")
            << step.label() << ": " << type;
      }
    }
  }
  EXPECT_GT(lost, 0);
}

}  // namespace
}  // namespace tare::testing
