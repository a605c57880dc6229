#include "ui/graph/canvas_overlays.h"

namespace tare::ui {
namespace {

constexpr size_t most_captions = 60;
constexpr double caption_height = 16;

void write_at(Surface& screen, QPointF left_middle, const QString& text, const QColor& colour) {
  screen.text(left_middle + QPointF(0, Typefaces::instance().baseline_drop(Face::detail)), text,
              Face::detail, colour);
}

/// In the middle of a folded layer, at the top left of an open one, and beside one too narrow.
QRectF caption_rect(const QRectF& layer, bool open, double width, const QRectF& view) {
  QRectF rect(0, 0, width, caption_height);
  if (layer.width() < width * 0.8) {
    rect.moveTopLeft({layer.right() + 4, open ? std::max(layer.top(), view.top() + 2)
                                              : layer.center().y() - caption_height / 2});
  } else if (open) {
    rect.moveTopLeft(
        {std::max(layer.left(), view.left()) + 2, std::max(layer.top(), view.top()) + 2});
  } else {
    rect.moveCenter(layer.center());
  }
  return rect;
}

}  // namespace

void paint_captions(Surface& screen, const QRectF& view, const Scene& scene, const Camera& camera,
                    const Appearance& look, const std::vector<Spot>& layers) {
  std::vector<QRectF> taken;
  for (Spot spot : layers) {
    const Card& card = scene.card(spot);
    const QRectF layer = camera.to_screen(scene.rect(spot));
    const double width = Typefaces::instance().width(Face::detail, card.title) + 10;
    // A caption must not hide what it names.
    if (card.inner && layer.width() * layer.height() < 5 * width * caption_height &&
        spot.layer != root_layer && camera.zoom > 0.1) {
      continue;
    }
    QRectF rect = caption_rect(layer, card.inner != nullptr, width, view);
    const auto collides = [&] {
      return std::ranges::any_of(taken,
                                 [&](const QRectF& other) { return other.intersects(rect); });
    };
    for (int tries = card.inner && layer.height() > 6 * caption_height ? 3 : 0;
         tries > 0 && collides(); --tries) {
      rect.translate(0, caption_height + 2);
    }
    if (collides()) continue;
    screen.box(rect, 4, look.colours.layer, {look.colours.frame_outline});
    write_at(screen, {rect.left() + 5, rect.center().y()}, card.title, look.colours.theme.text);
    taken.push_back(rect.adjusted(-1, -1, 1, 1));
    if (taken.size() == most_captions) break;
  }
}

void paint_legend(Surface& screen, const QRectF& view, const Scene& scene, const Appearance& look) {
  const HeatScale scale = look.scale(scene.nested_graph().layers());
  if (scale.most == 0) return;
  const Theme& colours = look.colours.theme;
  const QRectF panel(view.left() + 12, view.bottom() - 68, 180, 56);
  screen.box(panel, 6, colours.surface, {colours.border});
  write_at(screen, panel.topLeft() + QPointF(10, 13), scale.title(), colours.text);
  constexpr int steps = 40;
  for (int i = 0; i < steps; ++i) {
    screen.box({panel.left() + 10 + 4 * i, panel.top() + 24, 4, 8}, 0,
               look.colours.heat(i / (steps - 1.0)), {});
  }
  write_at(screen, panel.topLeft() + QPointF(10, 43), scale.text(scale.least()), colours.muted);
  const QString most = scale.text(scale.most);
  write_at(screen,
           panel.topRight() + QPointF(-10 - Typefaces::instance().width(Face::detail, most), 43),
           most, colours.muted);
}

}  // namespace tare::ui
