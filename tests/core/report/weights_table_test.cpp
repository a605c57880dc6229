#include "core/report/weights_table.h"

#include <gmock/gmock.h>

#include "tests/support/hostile_names.h"
#include "tests/support/models.h"

namespace tare {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::StartsWith;

std::vector<WeightRow> rows_of(const Snapshot& model) {
  Progress progress;
  return list_weights(make_ledger(model, progress));
}

class WeightsTable : public ::testing::Test {
 protected:
  std::vector<std::string> names(const WeightQuery& query) const {
    std::vector<std::string> found;
    for (const uint32_t row : query_weights(rows_, query)) found.push_back(rows_[row].name);
    return found;
  }

  std::vector<WeightRow> rows_ = rows_of(testing::parse(R"(
    g (float[1,32] x) => (float[1,32] y, float[2] z)
    <float[32,32] w10 = {1}, float[32,32] w2 = {1}, float[4] Spare = {2}> {
      t = MatMul(x, w10)
      y = MatMul(t, w2)
      shape = Constant<value_ints = [2]>()
      [fill] z = ConstantOfShape<value = float[1] {3}>(shape)
    })"));
};

TEST_F(WeightsTable, ListsInitializersConstantsAndAttributesLargestFirst) {
  EXPECT_THAT(names({}), ElementsAre("w10", "w2", "Spare", "shape", "fill:value"));
}

TEST_F(WeightsTable, SortsNumbersInNamesByValue) {
  EXPECT_THAT(names({"32x32", WeightColumn::name, false}), ElementsAre("w2", "w10"));
}

TEST_F(WeightsTable, FiltersByEveryWordInAnyCase) {
  EXPECT_THAT(names({"spare"}), ElementsAre("Spare"));
  EXPECT_THAT(names({"UNUSED"}), ElementsAre("Spare"));
  EXPECT_THAT(names({" 32×32  duplicate"}), ElementsAre("w2"));
  EXPECT_THAT(names({"int64"}), ElementsAre("shape"));
  EXPECT_THAT(names({"int64 w2"}), ElementsAre());
}

TEST_F(WeightsTable, ExportsExactNumbers) {
  EXPECT_THAT(to_csv(rows_, query_weights(rows_, {"w2"})),
              StartsWith("name,type,shape,elements,bytes,status,layer,graph,readers,file\n"
                         "w2,float32,32x32,1024,4096,duplicate,,main,1,"));
}

TEST(WeightsCsv, KeepsHostileNamesAsText) {
  const std::vector<WeightRow> rows = rows_of(testing::load_bytes(testing::hostile_model_bytes()));
  const std::string text = to_csv(rows, query_weights(rows, {}));
  EXPECT_THAT(text, HasSubstr("\n'=1+1,"));
  EXPECT_THAT(text, HasSubstr("\n<b>x</b>,"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace tare
