#include "ui/graph/paint/wire_painter.h"

#include <QCoreApplication>

#include "core/analysis/structure/value_type.h"
#include "ui/common/text.h"
#include "ui/graph/paint/badge_painter.h"
#include "ui/graph/scene/value_text.h"

namespace tare::ui {
namespace {

constexpr double arrow_length = 6;
constexpr double arrow_half_width = 3.2;

class WirePainter {
  Q_DECLARE_TR_FUNCTIONS(tare::ui::WirePainter)

 public:
  explicit WirePainter(const PaintContext& context)
      : context_(context),
        look_(context.look),
        model_(context.scene.nested_graph().model()),
        down_(context.scene.options().direction == layout::Direction::down) {}

  void paint() {
    std::vector<const Wire*> shown;
    const QRectF visible = context_.visible.translated(-context_.origin);
    for (const Wire& wire : context_.panel.wires) {
      if (wire.bounds.intersects(visible)) shown.push_back(&wire);
    }
    for (const Wire* wire : shown) paint_plain(*wire);
    for (const Wire* wire : shown) paint_emphasis(*wire);
    for (const Wire* wire : shown) {
      if (context_.detail == Detail::everything) paint_label(*wire);
      paint_badge(context_, wire->badge, look_.is_dimmed(*wire));
    }
  }

 private:
  struct Label {
    QString element;
    QString text;
  };

  QPointF placed(const layout::Point& point) const {
    return QPointF(point.x, point.y) + context_.origin;
  }

  static double width_of(const Wire& wire) { return wire.values.size() > 1 ? 2 : 1; }

  void paint_plain(const Wire& wire) {
    const QColor colour = context_.detail == Detail::blocks
                              ? blend(look_.colours.wire, context_.background, 0.55F)
                              : look_.colours.wire;
    const bool dimmed = look_.is_dimmed(wire);
    const double width = context_.detail >= Detail::titles ? width_of(wire) : 1;
    const Stroke faint{context_.faded(colour, true), width};
    if (!look_.highlight || dimmed) {
      paint_all(wire, dimmed ? faint : Stroke{colour, width});
      return;
    }
    paint_all(wire, faint);
    const LayerGraph& layer_graph = context_.scene.nested_graph().layer_graph(context_.panel.layer);
    for (const layout::Strand& strand : wire.route.strands) {
      if (strand.target == layout::Strand::none) continue;
      const uint32_t target = wire.targets[strand.target];
      if (target != border && look_.is_dimmed(layer_graph.items[target])) continue;
      paint_way_to(wire, strand, {colour, width});
    }
  }

  void paint_emphasis(const Wire& wire) {
    const Stroke stroke{look_.colours.selection, 2};
    const auto traced = look_.selected_wires.wires.find(&wire);
    const bool is_traced = traced != look_.selected_wires.wires.end();
    if (wire.carries(look_.selected_value) || (is_traced && traced->second.empty())) {
      paint_all(wire, stroke);
      return;
    }
    if (context_.hover.wire && wire.carries(context_.hover.value)) {
      paint_all(wire, {stroke.colour, width_of(wire)});
    }
    if (!is_traced) return;
    for (const layout::Strand& strand : wire.route.strands) {
      if (strand.target != layout::Strand::none &&
          std::ranges::count(traced->second, wire.targets[strand.target]) > 0) {
        paint_way_to(wire, strand, stroke);
      }
    }
  }

  void paint_all(const Wire& wire, const Stroke& stroke) {
    for (const layout::Strand& strand : wire.route.strands) {
      points_.clear();
      for (const layout::Point& point : strand.points) points_.push_back(placed(point));
      paint_points(stroke, ends_here(wire, strand));
    }
  }

  /// From the wire's source to the end of one strand.
  void paint_way_to(const Wire& wire, const layout::Strand& last, const Stroke& stroke) {
    points_.clear();
    size_t count = last.points.size();
    for (const layout::Strand* strand = &last;; strand = &wire.route.strands[strand->parent]) {
      // A branch starts in the middle of a straight, where no corner is needed.
      const bool is_root = strand->parent == layout::Strand::none;
      for (size_t i = count; i-- > (is_root ? 0U : 1U);)
        points_.push_back(placed(strand->points[i]));
      if (is_root) break;
      count = strand->fork;
    }
    std::ranges::reverse(points_);
    paint_points(stroke, ends_here(wire, last));
  }

  /// Whether the strand ends at what reads it, rather than at the border of an open layer.
  bool ends_here(const Wire& wire, const layout::Strand& strand) const {
    if (strand.target == layout::Strand::none || wire.targets[strand.target] == border)
      return false;
    const auto& inner = context_.panel.cards[wire.targets[strand.target]].inner;
    return !inner || !inner->entry(wire.values[0]);
  }

  void paint_points(const Stroke& stroke, bool arrow) {
    context_.check_cancel();
    const auto [left, right] = std::ranges::minmax(points_, {}, &QPointF::x);
    const auto [top, bottom] = std::ranges::minmax(points_, {}, &QPointF::y);
    const QRectF bounds(QPointF(left.x() - 6, top.y() - 6), QPointF(right.x() + 6, bottom.y() + 6));
    if (!bounds.intersects(context_.visible)) return;

    const QPointF tip = points_.back();
    if (arrow && context_.detail >= Detail::titles) {
      const double size = stroke.width > 1 ? 1.25 : 1;
      const QPointF along = down_ ? QPointF(0, size) : QPointF(size, 0);
      const QPointF base = tip - along * arrow_length;
      const QPointF side = along.transposed() * arrow_half_width;
      points_.back() = base + along;
      if (context_.visible.adjusted(-8, -8, 8, 8).contains(tip)) {
        context_.surface.triangle(tip, base - side, base + side, stroke.colour);
      }
    }
    context_.surface.line(points_, stroke);
  }

  /// The fullest form that fits.
  Label label_of(const Wire& wire, double room) const {
    const Typefaces& faces = Typefaces::instance();
    if (wire.values.size() > 1) {
      return {{},
              faces.elided(Face::label, tr("%1 values").arg(count_text(wire.values.size())), room)};
    }
    if (context_.scene.options().names) {
      return {{}, faces.elided(Face::label, display(model_.value(wire.values[0]).name), room)};
    }
    const Shared<Type> type = value_type(model_, look_.types.get(), wire.values[0]);
    const QString element = wire.badge ? QString() : element_text(*type);
    QString shape;
    for (const qsizetype longest_symbol : {80, 32, 24, 18, 14, 10, 7, 4, 1}) {
      shape = shape_text(*type, longest_symbol);
      const double width = faces.width(Face::label, shape);
      if (width + faces.width(Face::label, element) + 3 <= room) return {element, shape};
      if (width <= room) return {{}, shape};
    }
    return {};
  }

  void paint_label(const Wire& wire) {
    context_.check_cancel();
    const layout::Rect& place = wire.route.label;
    QRectF room(place.x, place.y, place.width, place.height);
    if (const QRectF& badge = wire.badge.rect; wire.badge) {
      // Beside the badge: on its right, unless there is far more room on its left.
      if (badge.left() - room.left() > 1.5 * (room.right() - badge.right())) {
        room.setRight(badge.left() - 1);
      } else {
        room.setLeft(badge.right() + 1);
      }
    }
    room.translate(context_.origin);
    if (room.width() < 8 || room.height() < 12 || !room.intersects(context_.visible)) return;
    const Label label = label_of(wire, room.width() - 4);
    const Typefaces& faces = Typefaces::instance();
    const double gap = label.element.isEmpty() || label.text.isEmpty() ? 0 : 3;
    const double lead = faces.width(Face::label, label.element) + gap;
    const double width = lead + faces.width(Face::label, label.text) + 4;
    if (width == 4) return;

    const QPointF start = placed(wire.route.strands[0].points[0]);
    QRectF rect(0, 0, width, 12);
    rect.moveCenter(down_ ? QPointF(start.x(), room.center().y())
                          : QPointF(room.center().x(), start.y()));
    rect.moveLeft(std::max(room.left(), std::min(rect.left(), room.right() - width)));
    rect.moveTop(std::max(room.top(), std::min(rect.top(), room.bottom() - rect.height())));

    const bool dimmed = look_.is_dimmed(wire);
    const QColor colour =
        wire.carries(look_.selected_value) ? look_.colours.selection : look_.colours.theme.muted;
    context_.surface.box(rect, 0, context_.background, {});
    context_.write(rect.left() + 2, rect.center().y(), label.element, Face::label,
                   context_.faded(blend(colour, context_.background, 0.25F), dimmed));
    context_.write(rect.left() + 2 + lead, rect.center().y(), label.text, Face::label,
                   context_.faded(blend(colour, look_.colours.theme.text, 0.3F), dimmed));
  }

  const PaintContext& context_;
  const Appearance& look_;
  const Model& model_;
  bool down_;
  std::vector<QPointF> points_;
};

}  // namespace

void paint_wires(const PaintContext& context) {
  WirePainter(context).paint();
}

}  // namespace tare::ui
