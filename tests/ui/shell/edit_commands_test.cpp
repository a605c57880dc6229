#include <QCheckBox>
#include <QComboBox>
#include <QDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTableWidget>
#include <QToolButton>

#include "core/edits/hand_edits.h"
#include "core/io/arrays/npy.h"
#include "core/ir/queries.h"
#include "core/tensor/numbers.h"
#include "tests/ui/window_fixture.h"
#include "ui/panels/inspector/inspector.h"

namespace tare::ui {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using testing::sketch;

constexpr std::string_view two_headed_model = R"(
  g (float[batch,4] x) => (float[batch,2] y, float[batch,3] z)
  <float[4,2] w = {1, 2, 3, 4, 5, 6, 7, 8}, float[4,3] v = {9}> {
    [act] a = LeakyRelu<alpha = 0.5>(x)
    [norm] n = Softmax(a)
    [head] y = MatMul(n, w)
    [other] z = MatMul(n, v)
  })";

class EditCommandsTest : public WindowFixture {
 protected:
  void SetUp() override {
    WindowFixture::SetUp();
    open_model(two_headed_model);
    opened_ = document().model();
  }

  void fill(const QString& field, const QString& text) {
    ASSERT_TRUE(dialog());
    auto* edit = dialog()->findChild<QLineEdit*>(field);
    ASSERT_TRUE(edit);
    edit->selectAll();
    QTest::keyClick(edit, Qt::Key_Backspace);
    QTest::keyClicks(edit, text);
  }

  std::string type_of(std::string_view value) {
    return describe(*model().value(testing::value_named(model(), value)).type);
  }

  std::vector<std::string> output_names() {
    std::vector<std::string> names;
    for (const ValueInfo& output : *model().graph(main_graph).outputs) {
      names.push_back(model().value(output.value).name);
    }
    return names;
  }

  /// The edit is one step of this name, gives a valid model, and can be undone and redone.
  void expect_one_step(const QString& label) {
    EXPECT_FALSE(dialog());
    ASSERT_EQ(document().undo_stack().count(), 1) << notice();
    EXPECT_EQ(document().undo_stack().undoText().toStdString(), label.toStdString());
    EXPECT_EQ(testing::checker_complaint(document().model()), "");
    const Snapshot edited = document().model();
    trigger("undo");
    EXPECT_EQ(document().model(), opened_);
    trigger("redo");
    EXPECT_EQ(document().model(), edited);
  }

  void expect_refusal(const std::string& reason) {
    ASSERT_TRUE(dialog());
    EXPECT_THAT(dialog()->findChild<QLabel*>("refusal")->text().toStdString(), HasSubstr(reason));
    EXPECT_EQ(document().model(), opened_);
  }

  void write_array(std::string_view name, Dims dims, const std::vector<float>& values) {
    Progress progress;
    write_npy(make_tensor(ElementType::float32, std::move(dims), values), folder_ / name, progress);
  }

  Snapshot opened_;
};

TEST_F(EditCommandsTest, RenamesANode) {
  const NodeId node = select_node("act");
  press(Qt::Key_F2);
  QTest::keyClicks(dialog()->focusWidget(), "leak");
  QTest::keyClick(dialog()->focusWidget(), Qt::Key_Return);
  settle();
  EXPECT_EQ(model().node(node).name, "leak");
  EXPECT_EQ(document().selection(), Selection(node));
  expect_one_step("Rename act to leak");
}

TEST_F(EditCommandsTest, RenamesAnOutputButNotToANameInUse) {
  select_value("y");
  trigger("rename");
  fill("name", "x");
  answer("Rename");
  expect_refusal("already used");
  fill("name", "logits");
  answer("Rename");
  EXPECT_THAT(output_names(), ElementsAre("logits", "z"));
  expect_one_step("Rename y to logits");
}

TEST_F(EditCommandsTest, AnEditThatChangesNothingIsNoStep) {
  select_value("a");
  trigger("rename");
  answer("Rename");
  EXPECT_FALSE(dialog());
  EXPECT_FALSE(document().modified());
}

TEST_F(EditCommandsTest, FixesAnInputDimension) {
  select_value("x");
  trigger("set_shape");
  fill("axis_1", "5");
  answer("Set Shape");
  expect_refusal("MatMul");
  fill("axis_1", "4");
  fill("axis_0", "1");
  answer("Set Shape");
  EXPECT_EQ(type_of("x"), "float32 1×4");
  EXPECT_EQ(type_of("y"), "float32 1×2");
  expect_one_step("Set the shape of x");
}

TEST_F(EditCommandsTest, MakesAnInnerValueAnOutput) {
  select_value("a");
  trigger("make_output");
  EXPECT_THAT(output_names(), ElementsAre("y", "z", "a"));
  EXPECT_FALSE(find<QAction>("make_output").isEnabled());
  expect_one_step("Make a an output");
}

TEST_F(EditCommandsTest, RemovesAnOutputAfterShowingWhatPruneFrees) {
  select_value("z");
  trigger("remove_output");
  EXPECT_THAT(find<QLabel>("freed").text().toStdString(), HasSubstr("1 node and 1 weight"));
  answer("Remove");
  EXPECT_THAT(output_names(), ElementsAre("y"));
  EXPECT_EQ(model().node_count(), 4);
  expect_one_step("Remove the output z");
}

TEST_F(EditCommandsTest, RemovesAnOutputAndPrunesInOneStep) {
  select_value("z");
  trigger("remove_output");
  find<QCheckBox>("prune").click();
  answer("Remove");
  EXPECT_EQ(weights(model()).size(), 1);
  EXPECT_EQ(document().selection(), Selection());
  expect_one_step("Remove the output z and prune");
}

TEST_F(EditCommandsTest, BypassesANode) {
  select_node("act");
  trigger("bypass");
  EXPECT_THAT(sketch(model()), HasSubstr("n = Softmax(x)"));
  expect_one_step("Bypass act");
}

TEST_F(EditCommandsTest, EditsAnAttributeFromItsRowInTheInspector) {
  const NodeId node = select_node("act");
  auto& details = find<QAbstractItemView>("details");
  click(details, row_with(details, "alpha").siblingAtColumn(2));
  fill("value", "steep");
  answer("Set");
  expect_refusal("not a number");
  fill("value", "0.25");
  answer("Set");
  EXPECT_THAT(model().node(node).attribute("alpha")->reals, ElementsAre(0.25F));
  EXPECT_EQ(text_of(row_with(details, "alpha"), 1), "0.25");
  expect_one_step("Set alpha of act");
}

TEST_F(EditCommandsTest, SetsAnAttributeThatWasAtItsDefault) {
  const NodeId node = select_node("norm");
  trigger("edit_attribute");
  EXPECT_EQ(find<QComboBox>("attribute").currentText(), "axis");
  fill("value", "0");
  answer("Set");
  EXPECT_THAT(model().node(node).attribute("axis")->integers, ElementsAre(0));
  expect_one_step("Set axis of norm");
}

TEST_F(EditCommandsTest, ReplacesAWeightFromAnArrayOfItsShapeOnly) {
  write_array("short.npy", {2}, {1, 2});
  write_array("new.npy", {4, 2}, {8, 7, 6, 5, 4, 3, 2, 1});
  const ValueId weight = select_value("w");
  trigger("replace_weight");
  choose_file(folder_ / "short.npy");
  EXPECT_THAT(notice(), HasSubstr("float32 4×2"));
  EXPECT_EQ(document().model(), opened_);

  trigger("replace_weight");
  choose_file(folder_ / "new.npy");
  EXPECT_THAT(read_numbers(*stored_tensor(model(), weight)), ElementsAre(8, 7, 6, 5, 4, 3, 2, 1));
  expect_one_step("Replace w");
}

TEST_F(EditCommandsTest, ExportsAWeight) {
  select_value("w");
  trigger("export_weight");
  choose_file(folder_ / "w.npy");
  EXPECT_THAT(read_numbers(*read_npy(folder_ / "w.npy")), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
}

TEST_F(EditCommandsTest, EditsMetadata) {
  trigger("edit_metadata");
  fill("producer", "lab");
  find<QToolButton>("add_property").click();
  auto& table = find<QTableWidget>("properties");
  QTest::keyClicks(table.findChild<QLineEdit*>(), "licence");
  table.item(0, 1)->setText("MIT");
  answer("Set");
  EXPECT_EQ(model_metadata(model()), (ModelMetadata{"lab", "", "", {{"licence", "MIT"}}}));
  expect_one_step("Edit the model's metadata");
}

TEST_F(EditCommandsTest, MetadataThatIsNotTouchedKeepsEveryByte) {
  const ModelMetadata odd{
      "\xff", "", "a\r\nb\xc2\xa0", {{"vocabulary", std::string(50000, 'v') + "\n\xfe"}}};
  document().apply(set_model_metadata(opened_, odd).model, "Odd");
  trigger("edit_metadata");
  auto& table = find<QTableWidget>("properties");
  table.setCurrentCell(0, 1);
  table.editItem(table.currentItem());
  fill("version", "2");
  answer("Set");
  EXPECT_EQ(model_metadata(model()),
            (ModelMetadata{odd.producer_name, "2", odd.doc, odd.properties}));
}

TEST_F(EditCommandsTest, ExtractsAPartAndLeavesTheModel) {
  select_value("y");
  trigger("extract");
  auto& inputs = find<QAbstractItemView>("inputs");
  toggle(inputs, row_with(inputs, "a"));
  answer("Save As…");
  choose_file(folder_ / "part.onnx");
  EXPECT_EQ(sketch(*testing::load_bytes(testing::read_file(folder_ / "part.onnx"))),
            "[w] n = Softmax(a); y = MatMul(n, w)");
  EXPECT_EQ(document().model(), opened_);
  EXPECT_EQ(document().path(), folder_ / "model.onnx");
  EXPECT_FALSE(document().modified());
}

TEST_F(EditCommandsTest, APartSavedOverTheOpenFileLeavesTheModelUnsaved) {
  select_value("a");
  trigger("extract");
  answer("Save As…");
  choose_existing_file(folder_ / "model.onnx");
  EXPECT_EQ(testing::load_bytes(testing::read_file(folder_ / "model.onnx"))->node_count(), 1);
  trigger("save");
  EXPECT_EQ(testing::load_bytes(testing::read_file(folder_ / "model.onnx"))->node_count(), 4);
}

TEST_F(EditCommandsTest, ARowOfASelectionThatIsGoneOpensNoEdit) {
  // As from a row's menu that was open while a pass removed the node.
  using Kind = EditRequest::Kind;
  for (const Kind kind : {Kind::name, Kind::attribute, Kind::shape}) {
    emit find<Inspector>().edit_requested({kind});
    EXPECT_FALSE(dialog());
  }
}

TEST_F(EditCommandsTest, OffersOnlyTheEditsThatFitTheSelection) {
  select_value("x");
  for (const char* action : {"bypass", "edit_attribute", "remove_output", "replace_weight"}) {
    EXPECT_FALSE(find<QAction>(action).isEnabled()) << action;
  }
  select_node("head");
  for (const char* action : {"set_shape", "edit_attribute", "make_output"}) {
    EXPECT_FALSE(find<QAction>(action).isEnabled()) << action;
  }
}

}  // namespace
}  // namespace tare::ui
