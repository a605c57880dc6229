#include "core/analysis/structure/search.h"

#include <gtest/gtest.h>

#include "core/shapes/types.h"
#include "tests/support/models.h"

namespace tare {
namespace {

std::string found(const SearchQuery& query) {
  const Snapshot model = testing::parse(R"(
    g (float[batch, 8] pixels) => (int64[batch, 16] out) <float[8, 16] kernel = {1}> {
      [before_softmax] hidden = MatMul(pixels, kernel)
      [Scores] odds = Softmax<axis = 1>(hidden)
      [last] out = Cast<to = 7>(odds)
    })");
  Progress progress;
  const Types types = infer_types(*model, progress);
  std::string names;
  for (const SearchHit& hit : SearchIndex(*model, Layers(*model), &types, progress).find(query)) {
    names += names.empty() ? "" : " ";
    names += hit.node ? model->node(hit.node).name : model->value(hit.value).name;
  }
  return names;
}

TEST(Search, MatchesNameOperatorAttributeTypeAndShape) {
  EXPECT_EQ(found({"SCORE"}), "Scores");
  EXPECT_EQ(found({"matmul"}), "before_softmax");
  EXPECT_EQ(found({"axis=1"}), "Scores");
  EXPECT_EQ(found({"int64"}), "out");
  EXPECT_EQ(found({"8x16"}), "kernel");
  EXPECT_EQ(found({"batch×16"}), "hidden odds out");
}

TEST(Search, NeedsEveryWordAndTakesQuotesAsWholeFields) {
  EXPECT_EQ(found({" batch  float32 x16 "}), "hidden odds");
  EXPECT_EQ(found({"\"softmax\""}), "Scores");
  EXPECT_EQ(found({"\"soft\""}), "");
  EXPECT_EQ(found({"\"soft"}), "Scores");
  EXPECT_EQ(found({"  "}), "");
}

TEST(Search, PutsWholeMatchesFirstAndHonoursTheKinds) {
  EXPECT_EQ(found({"softmax"}), "Scores before_softmax");
  EXPECT_EQ(found({.text = "float32", .values = false}), "kernel");
  EXPECT_EQ(found({.text = "8", .weights = false}), "pixels");
  EXPECT_EQ(found({.text = "softmax", .nodes = false}), "");
}

}  // namespace
}  // namespace tare
