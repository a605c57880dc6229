#include "ui/graph/paint/scene_painter.h"

#include "ui/graph/paint/card_painter.h"
#include "ui/graph/paint/wire_painter.h"

namespace tare::ui {
namespace {

/// In pixels: the narrowest open layer that shows its content, and the least that gets a caption.
constexpr double least_open_size = 14;
constexpr double least_captioned_size = 16;
/// Below this zoom, wires would only smear the picture.
constexpr double least_wire_zoom = 0.035;

class ScenePainter {
 public:
  ScenePainter(Surface& surface, const Scene& scene, const Appearance& look,
               const Viewport& viewport)
      : surface_(surface), scene_(scene), look_(look), viewport_(viewport) {}

  void paint(const Panel& panel, const QColor& background) {
    const PaintContext context{surface_,
                               scene_,
                               look_,
                               viewport_.hover,
                               detail_at(viewport_.zoom),
                               viewport_.visible,
                               panel,
                               scene_.origin(panel.layer),
                               background,
                               viewport_.progress};
    if (viewport_.zoom >= least_wire_zoom) paint_wires(context);
    const QRectF visible = viewport_.visible.translated(-context.origin).adjusted(-8, -8, 8, 8);
    for (uint32_t i = 0; i < panel.cards.size(); ++i) {
      if (!panel.cards[i].is_hidden && panel.cards[i].rect.intersects(visible))
        paint_card(context, i);
    }
  }

  std::vector<Spot> take_untitled() { return std::move(untitled_); }

 private:
  void paint_card(const PaintContext& context, uint32_t index) {
    context.check_cancel();
    const Card& card = context.panel.cards[index];
    const Spot spot{context.panel.layer, index};
    const QSizeF size = card.rect.size() * viewport_.zoom;
    if (context.detail < Detail::titles && scene_.nested_graph().item(spot).layer &&
        std::max(size.width(), size.height()) >= least_captioned_size) {
      untitled_.push_back(spot);
    }
    const CardPainter painter(context, index);
    if (!card.inner) {
      painter.paint();
    } else if (std::min(size.width(), size.height()) < least_open_size) {
      painter.paint_block();
    } else {
      painter.paint_frame();
      paint(*card.inner, painter.frame_fill());
      painter.paint_heading();
    }
  }

  Surface& surface_;
  const Scene& scene_;
  const Appearance& look_;
  const Viewport& viewport_;
  std::vector<Spot> untitled_;
};

}  // namespace

std::vector<Spot> paint_scene(Surface& surface, const Scene& scene, const Appearance& look,
                              const Viewport& viewport) {
  ScenePainter painter(surface, scene, look, viewport);
  painter.paint(*scene.panel(root_layer), look.colours.theme.canvas);
  std::vector<Spot> untitled = painter.take_untitled();
  std::ranges::stable_sort(
      untitled, {}, [&](Spot spot) { return scene.nested_graph().layers()[spot.layer].depth; });
  return untitled;
}

}  // namespace tare::ui
