#include "core/base/csv.h"

#include <gmock/gmock.h>

namespace tare {
namespace {

TEST(Csv, LeavesOrdinaryTextAlone) {
  EXPECT_EQ(csv_field("/h.0/attn-q/weight"), "/h.0/attn-q/weight");
  EXPECT_EQ(csv_field(""), "");
}

TEST(Csv, QuotesSeparatorsAndQuotes) {
  EXPECT_EQ(csv_field("a,b"), "\"a,b\"");
  EXPECT_EQ(csv_field("say \"b\""), "\"say \"\"b\"\"\"");
  EXPECT_EQ(csv_field("a\tb\r\n").find_first_of("\t\r\n"), std::string::npos);
}

TEST(Csv, NoCellStartsAFormula) {
  EXPECT_EQ(csv_field("=1+1"), "'=1+1");
  EXPECT_EQ(csv_field("+1"), "'+1");
  EXPECT_EQ(csv_field("-1"), "'-1");
  EXPECT_EQ(csv_field("@SUM(A1)"), "'@SUM(A1)");
  EXPECT_EQ(csv_field("  =1"), "  '=1");
  EXPECT_EQ(csv_field("=A(1,2)"), "\"'=A(1,2)\"");
  EXPECT_EQ(csv_field("a;=1+1"), "\"a;'=1+1\"");
}

}  // namespace
}  // namespace tare
