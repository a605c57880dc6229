#include "ui/graph/render.h"

#include <QImage>
#include <QScopeGuard>
#include <QXmlStreamReader>
#include <cerrno>
#include <csignal>
#include <cstring>

#include <gmock/gmock.h>
#include <sys/resource.h>

#include "core/base/error.h"
#include "core/ir/model_builder.h"
#include "tests/support/models.h"
#include "tests/support/passes.h"
#include "tests/support/transformer_graph.h"
#include "ui/common/text.h"
#include "ui/graph/paint/graph_colours.h"
#include "ui/graph/paint/picture_file.h"

namespace tare::ui {
namespace {

using ::testing::Contains;
using ::testing::HasSubstr;
using ::testing::IsSupersetOf;
using ::testing::Not;
using ::testing::ThrowsMessage;

class Render : public ::testing::Test {
 protected:
  std::filesystem::path render(const Snapshot& model, const char* name, bool expand_all = false) {
    Progress progress;
    render_graph(model, folder_ / name, {expand_all}, progress);
    return folder_ / name;
  }

  std::vector<std::string> svg_texts(const Snapshot& model, bool expand_all = false) {
    QXmlStreamReader xml(
        QByteArray::fromStdString(testing::read_file(render(model, "g.svg", expand_all))));
    std::vector<std::string> texts;
    while (!xml.atEnd()) {
      if (xml.readNext() == QXmlStreamReader::StartElement && xml.name() == u"text") {
        texts.push_back(xml.readElementText().toStdString());
      }
    }
    EXPECT_FALSE(xml.hasError()) << xml.errorString().toStdString();
    return texts;
  }

  testing::TempFolder folder_;
  Snapshot small_ = testing::parse(R"(
    g (float[batch, 8] x) => (int64[batch, 1] y) <float[8, 4] w = {1}> {
      t = MatMul(x, w)
      y = ArgMax<axis = 1>(t)
    })");
};

TEST_F(Render, SvgKeepsOperatorsWeightsAndInferredShapesAsText) {
  EXPECT_THAT(svg_texts(small_), IsSupersetOf({"x", "MatMul", "⟨8×4⟩", "f32", "batch×4", "i64"}));
}

TEST_F(Render, NamesStayTextWhateverTheyHold) {
  ModelBuilder builder(*small_);
  builder.edit(testing::value_named(*small_, "x")).name = "</text><a b=\"&\">";
  builder.edit(testing::value_named(*small_, "y")).name = "\x01\xff\xef\xbf\xbf";
  EXPECT_THAT(svg_texts(builder.snapshot()), Contains("</text><a b=\"&\">"));
}

TEST_F(Render, ExpandAllShowsWhatIsFoldedOtherwise) {
  const Snapshot model = testing::transformer_graph(400);
  EXPECT_THAT(svg_texts(model), Not(Contains("Softmax")));
  EXPECT_THAT(svg_texts(model, true), Contains("Softmax").Times(12));
  EXPECT_EQ(testing::read_file(render(model, "again.svg", true)),
            testing::read_file(folder_ / "g.svg"));
}

TEST_F(Render, PngAndPdfHoldThePicture) {
  const QImage image(from_path(render(small_, "g.PNG")));
  const QRgb layer = GraphColours(theme()).operator_fill(OpCategory::layer).rgb();
  int count = 0;
  for (int y = 0; y < image.height(); ++y) count += image.pixel(image.width() / 2, y) == layer;
  EXPECT_GT(count, 20);
  const std::string pdf = testing::read_file(render(small_, "g.pdf"));
  EXPECT_TRUE(pdf.starts_with("%PDF"));
  EXPECT_THAT(pdf, HasSubstr("/FontDescriptor"));
}

TEST_F(Render, RefusalsNameTheCauseAndLeaveNoFile) {
  const Snapshot large = testing::transformer_graph(4000);
  EXPECT_THAT([&] { render(large, "g.png", true); },
              ThrowsMessage<Error>(HasSubstr("too large for PNG")));
  EXPECT_THAT([&] { render(large, "g.pdf", true); },
              ThrowsMessage<Error>(HasSubstr("too large for a PDF")));
  EXPECT_THAT([&] { render(small_, "g.jpg"); }, ThrowsMessage<UsageError>(HasSubstr(".svg")));
  EXPECT_THAT([&] { render(small_, "absent/g.svg"); },
              ThrowsMessage<Error>(HasSubstr("cannot write")));
  EXPECT_TRUE(folder_.names().empty());
}

TEST_F(Render, AFullDiskLeavesThePictureThatWasThere) {
  for (const char* name : {"g.svg", "g.png", "g.pdf"}) {
    const std::string before = testing::read_file(render(small_, name));
    // In the middle, and within the last write.
    for (const size_t room : {before.size() / 2, before.size() - 3}) {
      const std::string error = testing::error_of([&] {
        rlimit usual{};
        ::getrlimit(RLIMIT_FSIZE, &usual);
        const auto handler = std::signal(SIGXFSZ, SIG_IGN);
        const auto restore = qScopeGuard([&] {
          ::setrlimit(RLIMIT_FSIZE, &usual);
          std::signal(SIGXFSZ, handler);
        });
        const rlimit low{room, usual.rlim_max};
        ::setrlimit(RLIMIT_FSIZE, &low);
        render(small_, name);
      });
      EXPECT_THAT(error, HasSubstr(name));
      EXPECT_THAT(error, HasSubstr(std::strerror(EFBIG)));
      EXPECT_TRUE(testing::read_file(folder_ / name) == before) << name;
    }
  }
  EXPECT_EQ(folder_.names().size(), 3U);
}

TEST_F(Render, ACancelledPictureLeavesNoFile) {
  Progress progress;
  const auto nested_graph = std::make_shared<const NestedGraph>(small_);
  const Scene scene(nested_graph, uniform_folding(*nested_graph, true), {}, nullptr, progress);
  progress.cancel();
  for (const char* name : {"g.svg", "g.png", "g.pdf"}) {
    EXPECT_THROW(write_picture(scene, {}, scene.bounds(), 1, folder_ / name, progress), Cancelled);
  }
  EXPECT_TRUE(folder_.names().empty());
  EXPECT_THROW(NestedGraph(small_, progress), Cancelled);
}

}  // namespace
}  // namespace tare::ui
