#include "core/edits/hand_edits.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "core/edits/extract.h"
#include "core/io/arrays/npy.h"
#include "tests/support/passes.h"
#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::HasSubstr;

class HandEdits : public ::testing::Test {
 protected:
  ValueId value(const char* name) const { return value_named(*model, name); }
  NodeId producer(const char* name) const { return model->value(value(name)).producer; }

  /// The inputs and outputs of a result, which must pass the checker.
  static std::string ports(const Edit& edit) {
    std::string text = checker_complaint(edit.model);
    const Graph& graph = edit.model->graph(main_graph);
    for (const auto& infos : {*graph.inputs, *graph.outputs}) {
      for (const ValueInfo& info : infos)
        text += fmt::format("{}: {}; ", edit.model->value(info.value).name,
                            format_shape(*info.type->shape));
    }
    return text;
  }

  Snapshot model =
      parse(R"(g (float[batch,8] x, float[batch,4] z) => (float[batch,4] y) <float[8,4] w = {1}> {
      [project] h = MatMul(x, w)  [activate] r = LeakyRelu<alpha = 0.5>(h)  y = Add(r, z) })");
  Progress progress;
};

TEST_F(HandEdits, RenamingReachesReadersAndRefusesAClash) {
  EXPECT_EQ(sketch(*rename_value(model, value("h"), "hidden").model),
            "[w] hidden = MatMul(x, w); r = LeakyRelu(hidden); y = Add(r, z)");
  EXPECT_THAT(error_of([&] { rename_value(model, value("h"), "x"); }), HasSubstr("already used"));
  EXPECT_THAT(error_of([&] { rename_node(model, producer("h"), "activate"); }),
              HasSubstr("Another node"));
}

TEST_F(HandEdits, SettingANamedDimensionSetsItEverywhere) {
  const Edit fixed = set_input_dimension(model, value("x"), 0, " 1 ", progress);
  EXPECT_EQ(ports(fixed), "x: 1×8; z: 1×4; y: 1×4; ");
  EXPECT_EQ(ports(set_input_dimension(fixed.model, value("x"), 0, "n", progress)),
            "x: n×8; z: 1×4; y: n×4; ");
  EXPECT_THAT(error_of([&] { set_input_dimension(model, value("x"), 1, "9", progress); }),
              HasSubstr("MatMul node \"project\""));
  EXPECT_THAT(error_of([&] { set_input_dimension(model, value("x"), 0, "-1", progress); }),
              HasSubstr("whole number"));
}

TEST_F(HandEdits, ADimensionThatIsBuiltInCannotBeFreed) {
  model =
      parse("g (float[1,8] x) => (float[1,2,4] y) <int64[3] s = {1, 2, 4}> { y = Reshape(x, s) }");
  EXPECT_THAT(error_of([&] { set_input_dimension(model, value("x"), 0, "batch", progress); }),
              HasSubstr("built into the graph"));
}

TEST_F(HandEdits, OutputsComeAndGo) {
  const Edit added = add_output(model, value("h"), progress);
  EXPECT_EQ(ports(added), "x: batch×8; z: batch×4; y: batch×4; h: batch×4; ");
  EXPECT_EQ(sketch(*run_passes(remove_output(added.model, value("y")).model, "prune").model),
            "[w] h = MatMul(x, w)");
  EXPECT_THAT(error_of([&] { remove_output(model, value("y")); }),
              HasSubstr("at least one output"));
}

TEST_F(HandEdits, BypassingKeepsOutputNamesAndRefusesAMisfit) {
  EXPECT_EQ(sketch(*bypass_node(model, producer("r"), progress).model),
            "[w] h = MatMul(x, w); y = Add(h, z)");
  EXPECT_EQ(sketch(*bypass_node(model, producer("y"), progress).model),
            "[w] h = MatMul(x, w); y = LeakyRelu(h)");
  EXPECT_THAT(error_of([&] { bypass_node(model, producer("h"), progress); }),
              HasSubstr("break the Add node"));
}

TEST_F(HandEdits, AttributesAreParsedCheckedAndChangeDeclaredShapes) {
  EXPECT_THAT(error_of([&] { set_attribute(model, producer("r"), "alpha", "fast", progress); }),
              HasSubstr("not a number"));
  model = parse("g (float[1,1,8] x) => (float[1,1,7] y) { y = MaxPool<kernel_shape = [2]>(x) }");
  EXPECT_EQ(ports(set_attribute(model, producer("y"), "strides", "[2]", progress)),
            "x: 1×1×8; y: 1×1×4; ");
  EXPECT_THAT(
      error_of([&] { set_attribute(model, producer("y"), "kernel_shape", "2, 2", progress); }),
      HasSubstr("would break"));
}

TEST_F(HandEdits, AWeightIsReplacedOnlyByOneOfItsTypeAndShape) {
  const TempFolder folder;
  write_npy(make_tensor(ElementType::float32, {8, 4}, memory_payload(counting_floats(32))),
            folder / "good.npy", progress);
  write_npy(make_tensor(ElementType::float32, {4, 8}, memory_payload(counting_floats(32))),
            folder / "bad.npy", progress);
  EXPECT_EQ(
      weight_data(
          load_bytes(saved_bytes(replace_weight(model, value("w"), folder / "good.npy").model)),
          "w"),
      counting_floats(32));
  EXPECT_THAT(error_of([&] { replace_weight(model, value("w"), folder / "bad.npy"); }),
              HasSubstr("holds float32 4×8"));
}

TEST_F(HandEdits, MetadataRoundTrips) {
  const ModelMetadata metadata{"me", "1", "about", {{"labels", "cat"}}};
  EXPECT_EQ(model_metadata(*load_bytes(saved_bytes(set_model_metadata(model, metadata).model))),
            metadata);
  EXPECT_THAT(
      error_of([&] { set_model_metadata(model, {.properties = {{"a", "1"}, {"a", "2"}}}); }),
      HasSubstr("twice"));
}

TEST_F(HandEdits, ExtractCutsBetweenValues) {
  const Edit middle = extract(model, {value("h")}, {value("r")}, progress);
  EXPECT_EQ(sketch(*middle.model), "r = LeakyRelu(h)");
  EXPECT_EQ(ports(middle), "h: batch×4; r: batch×4; ");
  EXPECT_EQ(ports(extract(model, {}, {value("h")}, progress)), "x: batch×8; h: batch×4; ");
  EXPECT_THAT(error_of([&] { extract(model, {value("h")}, {}, progress); }),
              HasSubstr("also depend on \"z\""));
  EXPECT_THAT(error_of([&] { find_values(*model, {"nope"}); }),
              HasSubstr("no value named \"nope\""));
}

}  // namespace
}  // namespace tare::testing
