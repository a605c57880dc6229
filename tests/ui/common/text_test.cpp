#include "ui/common/text.h"

#include <QTextDocument>

#include <gtest/gtest.h>

namespace tare::ui {
namespace {

TEST(UiText, ATooltipShowsMarkupAsText) {
  QTextDocument shown;
  shown.setHtml(plain_tooltip("<b>x</b> &amp;  %1 <img src=a>"));
  EXPECT_EQ(shown.toPlainText(), "<b>x</b> &amp;  %1 <img src=a>");
}

TEST(UiText, ASentenceKeepsTheCaseOfALeadingName) {
  EXPECT_EQ(sentence("the file is empty"), "The file is empty.");
  EXPECT_EQ(sentence("model.onnx is empty"), "model.onnx is empty.");
  EXPECT_EQ(sentence("Is it there?"), "Is it there?");
}

TEST(UiText, LongTextKeepsItsLinesButNoOtherControlCharacter) {
  const QString shown = display_lines("one\ntwo\x1b[31m");
  EXPECT_TRUE(shown.startsWith("one\ntwo"));
  EXPECT_FALSE(shown.contains('\x1b'));
}

}  // namespace
}  // namespace tare::ui
