// What a model looks like when it opens, and how what is folded comes out.
#include <QTreeView>

#include "tests/support/architectures.h"
#include "tests/ui/graph/graph_view_fixture.h"
#include "ui/graph/graph_tooltips.h"
#include "ui/graph/layer_model.h"

namespace tare::ui {
namespace {

using ::testing::ElementsAre;

class FirstPicture : public GraphView {
 protected:
  void open_text(const std::string& text) { open(testing::parse(text)); }
  ValueId value(const char* name) const { return testing::value_named(*document_.model(), name); }
  const Card& card(const Subject& subject) const {
    return scene().card(scene().shown(scene().nested_graph().spot(subject)));
  }

  /// Of the operators and folded layers, from the top down.
  std::vector<std::string> titles() const {
    std::vector<Spot> spots = nearest_cards(scene(), {}, SIZE_MAX);
    std::erase_if(spots,
                  [&](Spot spot) { return !scene().nested_graph().item(spot).values.empty(); });
    std::ranges::sort(spots, {}, [&](Spot spot) { return scene().rect(spot).top(); });
    std::vector<std::string> texts;
    texts.reserve(spots.size());
    for (Spot spot : spots) texts.push_back(scene().card(spot).title.toStdString());
    return texts;
  }

  /// Where a badge of the panel that shows `subject` is on the screen.
  QPointF point_of(const Badge& badge, const Subject& subject) const {
    const LayerId panel = scene().shown(scene().nested_graph().spot(subject)).layer;
    return canvas().navigator().camera().to_screen(badge.rect.center() + scene().origin(panel));
  }

  std::string exported() {
    const testing::TempFolder folder;
    start_export("export_graph", folder / "graph");
    settle();
    return testing::read_file(folder / "graph.svg");
  }
};

TEST_F(FirstPicture, ALanguageModelIsAnEmbeddingAStackANormAndAHead) {
  open_text(testing::language_model_text(30));
  EXPECT_THAT(titles(), ElementsAre("Gather", "layers ×30", "LayerNormalization", "MatMul"));
  EXPECT_EQ(card(node("/model/embed")).note, "embed");
  EXPECT_EQ(card(node("/head")).note, "head");
  EXPECT_TRUE(in_view(value("ids")) && in_view(value("logits")));

  click(rect_of("model/layers").topLeft() + QPointF(9, 9));
  EXPECT_THAT(titles(),
              ::testing::IsSupersetOf({"input preparation", "rotary", "layers.0", "layers.29"}));
}

TEST_F(FirstPicture, AClickOpensTheShapesOfANodeAndAnotherFoldsThem) {
  open_text(testing::language_model_text(8));
  const NodeId reshape = node("/model/layers.3/Reshape");
  reveal(reshape);
  const QSizeF folded = scene().bounds().size();
  const Badge badge = card(reshape).rows.at(0).badge;
  EXPECT_EQ(badge.text, "+2");
  EXPECT_THAT(describe_hit(scene(), look(), {.badge = badge.layer}).toStdString(),
              ::testing::HasSubstr("Shape, Abs"));
  const QPointF point = point_of(badge, reshape);
  click(point);
  EXPECT_TRUE(in_view(node("/model/layers.3/Shape")));
  EXPECT_TRUE(card(reshape).rows.empty());
  click(point);
  EXPECT_EQ(scene().bounds().size(), folded);

  press(Qt::Key_Return);
  EXPECT_EQ(card(node("/model/layers.3/Shape")).title, "Shape");
}

TEST_F(FirstPicture, SearchFindsWhatIsFoldedAndOpensIt) {
  open_text(testing::language_model_text(8));
  QTest::keyClick(&canvas(), Qt::Key_F, Qt::ControlModifier);
  QTest::keyClicks(&find<QLineEdit>(), "range");
  press(Qt::Key_Return, &find<QLineEdit>());
  EXPECT_EQ(document_.selection(), Selection(node("/model/Range")));
  EXPECT_TRUE(in_view(node("/model/Range")));
}

TEST_F(FirstPicture, AQuantizedNetWithoutNamesLooksLikeItsOriginal) {
  const auto outline =
      ElementsAre("Conv + BatchNorm + Relu", "residual block ×3", "Conv + BatchNorm + Relu",
                  "residual block ×3", "GlobalAveragePool");
  open_text(testing::residual_net_text(3));
  EXPECT_THAT(titles(), outline);
  trigger("expand_all");
  const std::vector<std::string> operators = titles();

  open_text(testing::residual_net_text(3, true));
  EXPECT_THAT(titles(), outline);
  trigger("expand_all");
  EXPECT_EQ(titles(), operators);
  trigger("expand_all");
  EXPECT_EQ(std::ranges::count(titles(), "QuantizeLinear"), 14);
}

TEST_F(FirstPicture, BadgesOnEdgesAndWeightsNameTheTypeAndOpen) {
  open_text(testing::residual_net_text(3, true));
  const std::vector<Wire>& wires = scene().panel(root_layer)->wires;
  const auto wire =
      std::ranges::find_if(wires, [&](const Wire& one) { return one.carries(value("dq0")); });
  ASSERT_NE(wire, wires.end());
  EXPECT_EQ(wire->badge.text, "u8");
  click(point_of(wire->badge, value("image")));
  EXPECT_TRUE(in_view(value("q0")));

  const NodeId conv = document_.model()->value(value("w1")).uses[0].node;
  reveal(conv);
  const CardRow row = card(conv).rows.at(0);
  EXPECT_EQ(row.name + ' ' + row.detail + ' ' + row.badge.text, "W ⟨8×3×1×1⟩ i8");
  click(point_of(row.badge, conv) - QPointF(50, 0));
  EXPECT_EQ(document_.selection(), Selection(value("p1")));
  click(point_of(row.badge, conv));
  EXPECT_EQ(card(value("w1")).title, "DequantizeLinear");
}

TEST_F(FirstPicture, ABadgeShowsWhatAPreviewWouldRemove) {
  open_text(testing::language_model_text(2));
  const NodeId reshape = node("/model/layers.1/Reshape");
  reveal(reshape);
  const auto picture = [&] {
    return canvas().grab(canvas().screen_rect(reshape).toRect()).toImage();
  };
  const QImage plain = picture();
  document_.set_marks(std::make_shared<Marks>(
      Marks{{{node("/model/layers.1/Abs"), {Change::Action::removed, "constant"}}}}));
  EXPECT_NE(picture(), plain);
}

TEST_F(FirstPicture, AnIfIsASmallNodeThatNamesItsBranches) {
  std::string body;
  for (int i = 0; i < 30; ++i)
    body += "v" + std::to_string(i + 1) + " = Neg(v" + std::to_string(i) + ")\n";
  open_text(R"(
    g (bool c, float[4] x) => (float[4] v30) {
      [pick] v0 = If(c) <else_branch = b () => (float[4] q) { q = Relu(x) },
                         then_branch = a () => (float[4] p) { p = Abs(x) }>
    )" + body +
            "}");
  const Card& folded = card(node("pick"));
  ASSERT_EQ(folded.rows.size(), 2U);
  EXPECT_EQ(folded.rows[0].name, "then_branch");
  EXPECT_EQ(folded.rows[1].name, "else_branch");
  EXPECT_LT(folded.rect.width(), 240);
  click(canvas().screen_rect(node("pick")).topLeft() + QPointF(9, 9));
  EXPECT_EQ(card(value("p")).title, "Abs");
  EXPECT_EQ(card(value("q")).title, "Relu");
}

TEST_F(FirstPicture, TheListIsInRunningOrderAndHasNoBadges) {
  open_text(testing::residual_net_text(3, true));
  const QAbstractItemModel& list = *find<QTreeView>("layer_tree").model();
  QStringList names;
  const QModelIndex top = list.index(0, 0);
  for (int row = 0; row < list.rowCount(top); ++row)
    names << list.index(row, 0, top).data().toString();
  EXPECT_EQ(
      names.join(", "),
      "Conv + BatchNorm + Relu, residual block ×3, Conv + BatchNorm + Relu, residual block ×3");
  EXPECT_EQ(list.rowCount(list.index(0, 0, top)), 0);
  reveal(value("q0"));
  EXPECT_EQ(find<QTreeView>("layer_tree").currentIndex(), list.index(0, 0, top));
}

TEST_F(FirstPicture, TextIsReadableThoughTheGraphThenDoesNotFit) {
  std::string body;
  for (int i = 0; i < 13; ++i)
    body += "v" + std::to_string(i + 1) + " = Neg(v" + std::to_string(i) + ")\n";
  open_text("g (float[4] v0) => (float[4] v13) {" + body + "}");
  EXPECT_TRUE(in_view(value("v0")));
  EXPECT_GE(
      Typefaces::instance().font(Face::label).pixelSize() * canvas().navigator().camera().zoom, 9);
}

TEST_F(FirstPicture, LabelsAreWholeWhereThereIsRoomAndElseKeepTheirEnds) {
  const std::string longest = "start_" + std::string(200, 'm') + "_end";
  open_text(
      "g (float[past_sequence_length_and_one_more, 4] "
      "the_hidden_states_of_the_encoder_as_they_come_in)"
      " => (float[4] " +
      longest + ") { " + longest + " = Neg(the_hidden_states_of_the_encoder_as_they_come_in) }");
  const std::string svg = exported();
  EXPECT_THAT(svg, ::testing::HasSubstr(">the_hidden_states_of_the_encoder_as_they_come_in<"));
  EXPECT_THAT(svg, ::testing::HasSubstr(">past_sequence_length_and_one_more×4<"));
  EXPECT_THAT(svg, ::testing::ContainsRegex(">start_m+…m+_end<"));
}

TEST_F(FirstPicture, TheListGivesUpAColumnBeforeItCutsAName) {
  auto& tree = find<QTreeView>("layer_tree");
  const auto open_layer_named = [&](const std::string& name) {
    open_text("g (float[4] x) => (float[4] y) { t = Neg(x) [\"/Abs\"] u = Abs(t) [\"/" + name +
              "/1\"] v = Neg(u) [\"/" + name + "/2\"] y = Neg(v) }");
  };
  find<LayerPanel>().setFixedWidth(400);
  open_layer_named("short");
  EXPECT_FALSE(tree.isColumnHidden(LayerModel::nodes_column));
  std::string name;
  while (tree.fontMetrics().horizontalAdvance(display(name)) < tree.width() - 140) name += 'n';
  open_layer_named(name);
  EXPECT_TRUE(tree.isColumnHidden(LayerModel::nodes_column));
}

}  // namespace
}  // namespace tare::ui
