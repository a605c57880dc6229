// The library's interface, which every later release must keep.

#include <array>

#include <gmock/gmock.h>
#include <tare/optimize.h>

#include "tests/support/stored_models.h"

namespace tare::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Library : public ::testing::Test {
 protected:
  Library() {
    write_file(folder / "in.onnx",
               encode_text(R"(g (float[2] x) => (float[2] y) <float[2] k = {2, 4}> {
        [divide] d = Div(x, k)  [leak] y = LeakyRelu<alpha = 0.5>(d) })"));
  }

  api::Preview preview(api::Fidelity fidelity, const std::function<void(api::Editor&)>& run) const {
    return {api::Model::open(folder / "in.onnx"),
            {.preset = "none",
             .passes = {{"idle", fidelity, [](api::Editor&) {}}, {"own", fidelity, run}}},
            folder / "out.onnx"};
  }

  static std::vector<std::byte> bytes_of(std::array<float, 2> values) {
    const auto bytes = std::as_bytes(std::span(values));
    return {bytes.begin(), bytes.end()};
  }

  TempFolder folder;
};

TEST_F(Library, ShowsNodesValuesAndWeights) {
  const api::Model model = api::Model::open(folder / "in.onnx");
  const api::Node leak = model.node(model.nodes().at(1));
  EXPECT_EQ(std::get<float>(leak.attributes.at("alpha")), 0.5);
  EXPECT_EQ(model.value(*leak.inputs[0]).producer, model.nodes()[0]);
  EXPECT_TRUE(model.value(*leak.outputs[0]).is_output);
  const api::ValueId weight = model.weights().at(0);
  EXPECT_THAT(model.value(weight).constant->dims, ElementsAre(2));
  float second = 0;
  model.read(weight, 4, std::as_writable_bytes(std::span(&second, 1)));
  EXPECT_EQ(second, 4);
  EXPECT_THROW(model.read(weight, 5, std::as_writable_bytes(std::span(&second, 1))), api::Error);
  EXPECT_THROW(model.node(api::NodeId{99}), api::Error);
}

TEST_F(Library, PreviewsAndSavesAReplacement) {
  const api::Preview result = preview(api::Fidelity::exact, [](api::Editor& editor) {
    const api::NodeId last = editor.model().nodes().back();
    const api::Node node = editor.model().node(last);
    if (node.op_type == "LeakyRelu")
      editor.replace({last}, {"Elu", {*node.inputs[0]}, {{"alpha", 0.25F}}}, "a wrong idea");
  });
  EXPECT_THAT(result.report_json(), HasSubstr("a wrong idea"));
  const api::Verification verification = result.save_verified();
  EXPECT_EQ(verification.verdict, api::Verdict::different);
  EXPECT_THAT(verification.summary, HasSubstr("The first pass to cause it is own"));
  EXPECT_THAT(folder.names(), ElementsAre("in.onnx"));
  result.save();
  EXPECT_EQ(std::filesystem::file_size(folder / "out.onnx"), result.bytes_after());
  EXPECT_EQ(sketch(*open_model(folder / "out.onnx")), "[k] d = Div(x, k); y = Elu(d)");
}

TEST_F(Library, RunsALossyPassOnce) {
  int runs = 0;
  const api::Preview result = preview(api::Fidelity::lossy, [&](api::Editor& editor) {
    ++runs;
    editor.set_constant(editor.model().weights()[0], bytes_of({2, 4.01F}), "nudged");
  });
  EXPECT_EQ(runs, 1);
  EXPECT_EQ(result.save_verified().verdict, api::Verdict::passed);
}

TEST_F(Library, ALossyResultReplacesItsSourceOnlyWhenToldTo) {
  const std::filesystem::path source = folder / "in.onnx";
  const std::string before = read_file(source);
  const api::Model nudged =
      preview(api::Fidelity::lossy, [&](api::Editor& editor) {
        editor.set_constant(editor.model().weights()[0], bytes_of({2, 4.01F}), "nudged");
      }).model();
  // The loss lies in an earlier preview, which is gone by now.
  const api::Preview result(nudged, {}, source);
  EXPECT_THAT([&] { result.save(); }, ThrowsMessage<api::Error>(HasSubstr("Overwrite::yes")));
  EXPECT_THROW(result.save_verified(), api::Error);
  EXPECT_EQ(read_file(source), before);
  EXPECT_EQ(result.save_verified(api::Overwrite::yes).verdict, api::Verdict::passed);
  EXPECT_NE(read_file(source), before);
}

TEST_F(Library, RefusesWithItsOwnError) {
  EXPECT_THAT([&] { api::Model::open(folder / "none.onnx"); },
              ThrowsMessage<api::Error>(HasSubstr("none.onnx")));
  EXPECT_THAT(
      [&] { api::Preview(api::Model::open(folder / "in.onnx"), {.preset = "tiny"}, "o.onnx"); },
      ThrowsMessage<api::Error>(HasSubstr("tiny")));
  const auto cycle = [](api::Editor& editor) {
    const api::Model model = editor.model();
    const api::NodeId first = model.nodes()[0];
    const api::ValueId later = *model.node(model.nodes()[1]).outputs[0];
    if (model.node(first).op_type == "Div") editor.replace({first}, {"Neg", {later}}, "a cycle");
  };
  EXPECT_THROW(preview(api::Fidelity::exact, cycle), api::Error);
}

}  // namespace
}  // namespace tare::testing
