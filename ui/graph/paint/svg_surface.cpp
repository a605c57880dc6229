#include "ui/graph/paint/svg_surface.h"

#include <fmt/format.h>

namespace tare::ui {

SvgSurface::SvgSurface(const QRectF& area, const QColor& background, QIODevice& device)
    : origin_(area.topLeft()), device_(device) {
  out_ = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<svg xmlns=\"http://www.w3.org/2000/svg\" "
      "width=\"{0:.0f}\" height=\"{1:.0f}\" viewBox=\"0 0 {0:.0f} {1:.0f}\" fill=\"none\" "
      "font-family=\"",
      area.width(), area.height());
  add_escaped(Typefaces::instance().font(Face::title).family());
  out_ += ", sans-serif\">\n<style>";
  for (size_t i = 0; i < face_count; ++i) {
    const QFont font = Typefaces::instance().font(static_cast<Face>(i));
    out_ += fmt::format(".f{}{{font-size:{}px;font-weight:{}}}", i, font.pixelSize(),
                        static_cast<int>(font.weight()));
  }
  out_ += "</style>\n";
  SvgSurface::box(area, 0, background, {});
}

bool SvgSurface::finish() {
  out_ += "</svg>\n";
  write_out();
  return !failed_;
}

void SvgSurface::end_element(std::string_view ending) {
  constexpr size_t most_held_bytes = 1 << 18;
  out_ += ending;
  if (out_.size() >= most_held_bytes) write_out();
}

void SvgSurface::write_out() {
  failed_ = failed_ || device_.write(out_.data(), std::ssize(out_)) != std::ssize(out_);
  out_.clear();
}

void SvgSurface::add_number(double number) {
  const long long tenths = std::llround(std::abs(number) * 10);
  if (number < 0) out_ += '-';
  const fmt::format_int whole(tenths / 10);
  out_.append(whole.data(), whole.size());
  if (tenths % 10 != 0) out_.append({'.', static_cast<char>('0' + tenths % 10)});
}

void SvgSurface::add_attribute(std::string_view name, double number) {
  out_.append(" ").append(name).append("=\"");
  add_number(number);
  out_ += '"';
}

void SvgSurface::add_point(char command, QPointF point) {
  out_ += command;
  add_number(point.x() - origin_.x());
  out_ += ' ';
  add_number(point.y() - origin_.y());
}

void SvgSurface::add_colour(std::string_view name, const QColor& colour) {
  if (!colour.isValid()) return;
  out_.append(" ").append(name).append("=\"#");
  const QRgb rgb = colour.rgb();
  for (int shift = 20; shift >= 0; shift -= 4) out_ += "0123456789abcdef"[rgb >> shift & 15];
  out_ += '"';
}

void SvgSurface::add_stroke(const Stroke& stroke) {
  add_colour("stroke", stroke.colour);
  if (stroke.width != 1) add_attribute("stroke-width", stroke.width);
  if (stroke.dashed) out_ += " stroke-dasharray=\"4 3\"";
}

void SvgSurface::add_escaped(const QString& text) {
  QString escaped = text.toHtmlEscaped();
  // XML has no way to write these.
  const auto forbidden = [](QChar c) { return c.unicode() < 0x20 || c.unicode() >= 0xfffe; };
  if (std::any_of(escaped.cbegin(), escaped.cend(), forbidden)) {
    std::replace_if(escaped.begin(), escaped.end(), forbidden, QChar(QChar::ReplacementCharacter));
  }
  const QByteArray bytes = escaped.toUtf8();
  out_.append(bytes.data(), bytes.size());
}

void SvgSurface::box(const QRectF& rect, double radius, const QColor& fill, const Stroke& outline) {
  const double inset = outline.colour.isValid() ? outline.width / 2 : 0;
  out_ += "<rect";
  add_attribute("x", rect.x() - origin_.x() + inset);
  add_attribute("y", rect.y() - origin_.y() + inset);
  add_attribute("width", rect.width() - 2 * inset);
  add_attribute("height", rect.height() - 2 * inset);
  if (radius > 0) add_attribute("rx", radius - inset);
  add_colour("fill", fill);
  add_stroke(outline);
  end_element("/>\n");
}

void SvgSurface::line(std::span<const QPointF> points, const Stroke& stroke) {
  out_ += "<path d=\"";
  add_point('M', points.front());
  round_corners(
      points, [&](QPointF end) { add_point('L', end); },
      [&](QPointF corner, QPointF end) {
        add_point('Q', corner);
        add_point(' ', end);
      });
  out_ += '"';
  add_stroke(stroke);
  end_element("/>\n");
}

void SvgSurface::triangle(QPointF a, QPointF b, QPointF c, const QColor& fill) {
  out_ += "<path d=\"";
  add_point('M', a);
  add_point('L', b);
  add_point('L', c);
  out_ += "Z\"";
  add_colour("fill", fill);
  end_element("/>\n");
}

void SvgSurface::text(QPointF baseline, const QString& text, Face face, const QColor& colour) {
  out_.append("<text class=\"f").append({static_cast<char>('0' + static_cast<int>(face)), '"'});
  add_attribute("x", baseline.x() - origin_.x());
  add_attribute("y", baseline.y() - origin_.y());
  add_colour("fill", colour);
  out_ += '>';
  add_escaped(text);
  end_element("</text>\n");
}

}  // namespace tare::ui
