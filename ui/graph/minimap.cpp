#include "ui/graph/minimap.h"

#include <QMouseEvent>
#include <QPainter>

namespace tare::ui {
namespace {

constexpr double map_length = 170;
constexpr double least_map_breadth = 52;
constexpr int map_padding = 5;
constexpr int map_inset = 12;
/// An open layer of fewer pixels is one block.
constexpr double least_mapped_frame = 5;

QRectF at_least(QRectF rect, double size) {
  const QPointF middle = rect.center();
  rect.setSize(rect.size().expandedTo({size, size}));
  rect.moveCenter(middle);
  return rect;
}

}  // namespace

Minimap::Minimap(GraphSession& session, GraphNavigator& navigator, QWidget* canvas)
    : QWidget(canvas), session_(session), navigator_(navigator) {
  setAccessibleName(tr("Minimap"));
  setCursor(Qt::OpenHandCursor);
  hide();
  const auto redraw = [this] {
    picture_ = {};
    follow_view();
  };
  connect(&session, &GraphSession::scene_changed, this, redraw);
  connect(&session, &GraphSession::appearance_changed, this, redraw);
  connect(&navigator, &GraphNavigator::moved, this, &Minimap::follow_view);
}

void Minimap::set_wanted(bool wanted) {
  wanted_ = wanted;
  follow_view();
}

void Minimap::follow_view() {
  const ScenePtr& scene = session_.scene();
  const QRectF visible = navigator_.visible();
  const auto is_in_view = [&](const Card& card) {
    return card.is_hidden || visible.contains(card.rect);
  };
  setVisible(wanted_ && scene && !std::ranges::all_of(scene->panel(root_layer)->cards, is_in_view));
  if (isHidden()) return;
  const QSize room = parentWidget()->size();
  const QSizeF most(std::min(map_length, room.width() / 5.0),
                    std::min(map_length, room.height() / 4.0));
  const QSize map = scene->bounds()
                        .size()
                        .scaled(most, Qt::KeepAspectRatio)
                        .expandedTo({least_map_breadth, least_map_breadth})
                        .toSize() +
                    QSize(2 * map_padding, 2 * map_padding);
  setGeometry(room.width() - map.width() - map_inset, room.height() - map.height() - map_inset,
              map.width(), map.height());
  update();
}

QTransform Minimap::scene_to_map() const {
  const QRectF bounds = session_.scene()->bounds();
  return {(width() - 2 * map_padding) / bounds.width(),   0,           0,
          (height() - 2 * map_padding) / bounds.height(), map_padding, map_padding};
}

void Minimap::draw_picture() {
  const Theme& colours = session_.appearance().colours.theme;
  picture_ = QPixmap(size() * devicePixelRatioF());
  picture_.setDevicePixelRatio(devicePixelRatioF());
  picture_.fill(Qt::transparent);
  QPainter painter(&picture_);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(colours.border);
  painter.setBrush(colours.surface);
  painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 5, 5);
  draw_panel(painter, *session_.scene()->panel(root_layer), scene_to_map());
}

void Minimap::draw_panel(QPainter& painter, const Panel& panel, const QTransform& to_map) const {
  const Scene& scene = *session_.scene();
  const Appearance& look = session_.appearance();
  const HeatScale scale = look.scale(scene.nested_graph().layers());
  for (uint32_t i = 0; i < panel.cards.size(); ++i) {
    const Card& card = panel.cards[i];
    if (card.is_hidden) continue;
    const Item& item = scene.nested_graph().item({panel.layer, i});
    const QRectF rect = to_map.mapRect(scene.rect({panel.layer, i}));
    const bool open = card.inner && std::min(rect.width(), rect.height()) >= least_mapped_frame;
    QColor colour = item.kind == Item::Kind::node ? look.colours.operator_fill(card.category)
                                                  : look.colours.layer_outline;
    if (look.is_heated() && !open) {
      const double amount = scale.amount(look.figure(item, card));
      colour = amount > 0 ? look.colours.heat(amount) : look.colours.weightless;
    }
    if (open || look.is_dimmed(item)) colour.setAlphaF(0.16F);
    painter.fillRect(at_least(rect, 0.8), colour);
    if (open) draw_panel(painter, *card.inner, to_map);
  }
}

void Minimap::paintEvent(QPaintEvent*) {
  if (!session_.scene()) return;
  if (picture_.size() != size() * devicePixelRatioF()) draw_picture();
  const Appearance& look = session_.appearance();
  const QTransform to_map = scene_to_map();
  QPainter painter(this);
  painter.drawPixmap(0, 0, picture_);
  painter.setRenderHint(QPainter::Antialiasing);

  QColor tint = look.colours.selection;
  tint.setAlphaF(0.12F);
  painter.setPen(look.colours.selection);
  painter.setBrush(tint);
  const QRectF view = at_least(to_map.mapRect(navigator_.visible()), 4);
  painter.drawRoundedRect(view & QRectF(rect()).adjusted(1.5, 1.5, -1.5, -1.5), 2, 2);
  if (look.selected) {
    painter.setPen(look.colours.theme.surface);
    painter.setBrush(look.colours.selection);
    painter.drawEllipse(to_map.map(session_.scene()->rect(look.selected).center()), 3, 3);
  }
}

void Minimap::mousePressEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
}

void Minimap::mouseDoubleClickEvent(QMouseEvent* event) {
  mouseMoveEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent* event) {
  if (!session_.scene() || !(event->buttons() & Qt::LeftButton)) return;
  // The map's own transform can be too small for QTransform to invert.
  const QTransform to_map = scene_to_map();
  const QPointF point = event->position() - QPointF(map_padding, map_padding);
  navigator_.centre_on({point.x() / to_map.m11(), point.y() / to_map.m22()});
}

}  // namespace tare::ui
