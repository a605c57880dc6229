#include "ui/graph/paint/badge_painter.h"

namespace tare::ui {

void paint_badge(const PaintContext& context, const Badge& badge, bool dimmed) {
  if (!badge || context.detail < Detail::titles) return;
  const Appearance& look = context.look;
  const GraphColours& colours = look.colours;
  const NestedGraph& nested_graph = context.scene.nested_graph();
  QColor fill = badge.is_packed && !look.is_heated()
                    ? colours.operator_fill(OpCategory::quantization)
                    : colours.terminal;
  if (is_measured(look.colouring)) {
    const double amount = look.scale(nested_graph.layers()).amount(look.measured().of(badge.layer));
    if (amount > 0) fill = colours.heat(amount);
  }
  if (!look.mark_counts.empty()) {
    const MarkCount& count = look.mark_counts[badge.layer.index];
    if (count.added > 0) fill = colours.theme.good;
    if (count.changed > 0) fill = colours.theme.warning;
    if (count.removed > 0) fill = colours.theme.danger;
  }
  const QRectF rect = badge.rect.translated(context.origin);
  const bool selected = look.selected == nested_graph.spot(badge.layer);
  const bool stands_out = selected || context.hover.badge == badge.layer;
  context.surface.box(rect, Badge::height / 2, context.faded(fill, dimmed),
                      {stands_out ? colours.selection : QColor(), selected ? 2.0 : 1.0});
  if (context.detail < Detail::everything) return;
  context.write(rect.center().x() - Typefaces::instance().width(Face::label, badge.text) / 2,
                rect.center().y() - 0.5, badge.text, Face::label,
                context.faded(colours.text_on(fill), dimmed));
}

}  // namespace tare::ui
