#include "core/base/text.h"

#include <gmock/gmock.h>

#include "core/base/text_table.h"

namespace tare {
namespace {

TEST(Text, SizesAreDecimal) {
  EXPECT_EQ(format_bytes(999), "999 B");
  EXPECT_EQ(format_bytes(4096), "4.1 kB");
  EXPECT_EQ(format_bytes(999'960), "1.0 MB");
  EXPECT_EQ(format_bytes(391'400'000), "391.4 MB");
  EXPECT_EQ(format_bytes(uint64_t{4} << 30), "4.29 GB");
  EXPECT_EQ(format_bytes(UINT64_MAX), "18.45 EB");
}

TEST(Text, CountsAndChanges) {
  EXPECT_EQ(counted(1, "node"), "1 node");
  EXPECT_EQ(counted(1'024'606, "copy", "copies"), "1,024,606 copies");
  EXPECT_EQ(format_change(391, 118), "-70%");
  EXPECT_EQ(format_change(1000, 1004), "+0.4%");
  EXPECT_EQ(format_change(10'000, 9997), "-0.03%");
  EXPECT_EQ(format_change(5, 5), "0%");
}

TEST(Text, PrintableEscapesWhatControlsADisplay) {
  EXPECT_EQ(printable("层.0 café 🙂"), "层.0 café 🙂");
  EXPECT_EQ(printable("a\x1b[2J\nb"), "a\\x1b[2J\\nb");
  EXPECT_EQ(printable("\xc2\x9b"), "\\u009b");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), "\\u202e");
  EXPECT_EQ(printable("\xff\xc0\x80\xe4"), "\\xff\\xc0\\x80\\xe4");
}

TEST(Text, GlobsMatchWholeNames) {
  EXPECT_TRUE(matches_glob("*.weight", "/layers.0/fc.weight"));
  EXPECT_FALSE(matches_glob("fc", "fc.weight"));
  EXPECT_TRUE(matches_glob("w?", "wé"));
  EXPECT_TRUE(matches_glob("a[0]\\*", "a[0]*"));
  EXPECT_FALSE(matches_glob("a\\*", "ab"));
  EXPECT_FALSE(matches_glob("*a*a*a*a*a*a*a*a*b", std::string(500, 'a')));
}

TEST(TextTable, AlignsByCharactersAndEscapes) {
  TextTable table("lr");
  table.add({"3×3", "1"});
  table.add({"\x1b", "200"});
  EXPECT_EQ(table.render(""), "3×3     1\n\\x1b  200\n");
}

}  // namespace
}  // namespace tare
