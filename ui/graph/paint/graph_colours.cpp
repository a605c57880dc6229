#include "ui/graph/paint/graph_colours.h"

#include <algorithm>

namespace tare::ui {
namespace {

/// In the order of OpCategory. White text on each has a contrast of at least 4.5.
constexpr std::array<QRgb, op_category_count> operator_hues{0x3565ad, 0xad5c0c, 0x277a66, 0xa63e34,
                                                            0x3f7d38, 0x5c5f9e, 0x84560f, 0x4d7379,
                                                            0x755c50, 0x826d66, 0x7149a6, 0x4b5461};

constexpr std::array<QRgb, 4> light_heat{0xfdf0c4, 0xf9bd5e, 0xe2612d, 0x8f1d3f};
constexpr std::array<QRgb, 4> dark_heat{0x453a5e, 0x9c3f63, 0xe8763a, 0xfbd66b};

}  // namespace

GraphColours::GraphColours(const Theme& base) : theme(base) {
  const auto pick = [&](QRgb light, QRgb dark) { return QColor(base.dark ? dark : light); };
  wire = pick(0x6f7a89, 0x8893a2);
  card = pick(0xffffff, 0x2e333c);
  card_outline = pick(0xbcc4cf, 0x4a5260);
  layer = pick(0xffffff, 0x303743);
  layer_outline = pick(0x93a2b8, 0x627088);
  frame_outline = pick(0xccd5e1, 0x3d4554);
  terminal = pick(0xe1e6ed, 0x3a414d);
  weightless = pick(0xd9dee5, 0x3d434e);
  selection = base.accent;
  frames = {pick(0xfafbfd, 0x1f2329), pick(0xeef2f7, 0x262b34)};
  std::ranges::transform(operator_hues, operators.begin(), [](QRgb hue) { return QColor(hue); });
}

QColor GraphColours::heat(double amount) const {
  const std::array<QRgb, 4>& stops = theme.dark ? dark_heat : light_heat;
  const double position = amount * static_cast<double>(stops.size() - 1);
  const size_t below = std::min(static_cast<size_t>(position), stops.size() - 2);
  return blend(stops[below], stops[below + 1],
               static_cast<float>(position - static_cast<double>(below)));
}

QColor GraphColours::text_on(const QColor& fill) const {
  return qGray(fill.rgb()) > 135 ? light_theme().text : QColor(Qt::white);
}

}  // namespace tare::ui
