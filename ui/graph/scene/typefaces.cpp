#include "ui/graph/scene/typefaces.h"

#include <QFontMetricsF>
#include <QGuiApplication>

namespace tare::ui {
namespace {

constexpr QStringView common_marks = u"…–⟨⟩";
constexpr int latin1_size = 256;

}  // namespace

const Typefaces& Typefaces::instance() {
  static const Typefaces typefaces;
  return typefaces;
}

Typefaces::Typefaces() : family_(QGuiApplication::font().family()) {
  for (size_t face = 0; face < face_count; ++face) {
    const QFontMetricsF metrics(font(static_cast<Face>(face)));
    for (int i = ' '; i < latin1_size + common_marks.size(); ++i) {
      // Asking for a control character would search every installed font.
      if (i >= 0x7f && i < 0xa0) continue;
      const QChar character = i < latin1_size ? QChar(i) : common_marks[i - latin1_size];
      advances_[face][i] = static_cast<float>(metrics.horizontalAdvance(character));
    }
    drops_[face] = std::round(metrics.capHeight() / 2);
  }
}

QFont Typefaces::font(Face face) const {
  constexpr std::array<int, face_count> sizes{12, 12, 11, 10};
  QFont result(family_);
  result.setPixelSize(sizes[static_cast<size_t>(face)]);
  result.setWeight(face == Face::strong ? QFont::DemiBold : QFont::Normal);
  result.setHintingPreference(QFont::PreferNoHinting);
  result.setStyleStrategy(QFont::NoSubpixelAntialias);
  result.setKerning(false);
  return result;
}

double Typefaces::width(Face face, QStringView text) const {
  double sum = 0;
  for (const QChar character : text) {
    qsizetype index = character.unicode();
    if (index >= latin1_size) {
      const qsizetype mark = common_marks.indexOf(character);
      if (mark < 0) return QFontMetricsF(font(face)).horizontalAdvance(text.toString());
      index = latin1_size + mark;
    }
    sum += advances_[static_cast<size_t>(face)][index];
  }
  return sum;
}

QString Typefaces::elided(Face face, const QString& text, double room) const {
  const double full = width(face, text);
  if (full <= room) return text;
  auto kept = static_cast<qsizetype>(static_cast<double>(text.size()) * room / full);
  for (; kept > 1; --kept) {
    QStringView head = QStringView(text).first(kept / 2);
    QStringView tail = QStringView(text).last(kept - kept / 2);
    if (head.back().isHighSurrogate()) head.chop(1);
    if (tail.front().isLowSurrogate()) tail = tail.sliced(1);
    QString shorter = head.toString().append(u'…').append(tail);
    if (width(face, shorter) <= room) return shorter;
  }
  return {};
}

}  // namespace tare::ui
