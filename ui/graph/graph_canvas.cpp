#include "ui/graph/graph_canvas.h"

#include <QApplication>
#include <QClipboard>
#include <QMouseEvent>
#include <QToolTip>

#include "core/ir/queries.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/canvas_overlays.h"
#include "ui/graph/graph_tooltips.h"
#include "ui/graph/minimap.h"
#include "ui/graph/paint/paint_context.h"
#include "ui/graph/paint/scene_painter.h"

namespace tare::ui {
namespace {

constexpr double wire_tolerance = 4;
constexpr double zoom_per_notch = 1.2;
constexpr double wheel_notch = 120;

std::optional<QPoint> arrow_direction(int key) {
  switch (key) {
    case Qt::Key_Left:
      return QPoint(-1, 0);
    case Qt::Key_Right:
      return QPoint(1, 0);
    case Qt::Key_Up:
      return QPoint(0, -1);
    case Qt::Key_Down:
      return QPoint(0, 1);
    default:
      return std::nullopt;
  }
}

}  // namespace

GraphCanvas::GraphCanvas(GraphSession& session, QWidget* parent)
    : QWidget(parent),
      session_(session),
      navigator_(new GraphNavigator(session, this)),
      minimap_(new Minimap(session, *navigator_, this)) {
  setObjectName("graph_canvas");
  setAccessibleName(tr("Graph"));
  setAttribute(Qt::WA_OpaquePaintEvent);
  setFocusPolicy(Qt::StrongFocus);
  setMouseTracking(true);
  setMinimumSize(200, 160);
  const auto moved = [this] {
    hover_ = {};
    update();
  };
  connect(&session, &GraphSession::scene_changed, this, moved);
  connect(navigator_, &GraphNavigator::moved, this, moved);
  connect(&session, &GraphSession::appearance_changed, this, qOverload<>(&QWidget::update));
  add_retry_button();
}

/// Under the message that says why there is no graph.
void GraphCanvas::add_retry_button() {
  auto* retry = new QPushButton(tr("Try Again"));
  retry->setObjectName("retry_layout");
  QVBoxLayout* column = make_column(this);
  column->setSizeConstraint(QLayout::SetNoConstraint);
  column->addStretch();
  column->addSpacing(5 * fontMetrics().height());
  column->addWidget(retry, 0, Qt::AlignHCenter);
  column->addStretch();
  retry->hide();
  connect(retry, &QPushButton::clicked, &session_, &GraphSession::retry);
  connect(&session_, &GraphSession::scene_changed, retry,
          [this, retry] { retry->setVisible(!session_.failure().isEmpty()); });
}

QRectF GraphCanvas::screen_rect(const Subject& subject) const {
  const ScenePtr& scene = session_.scene();
  const Spot spot = scene ? scene->shown(scene->nested_graph().spot(subject)) : Spot{};
  return spot ? navigator_->camera().to_screen(scene->rect(spot)) : QRectF();
}

void GraphCanvas::paintEvent(QPaintEvent* event) {
  QPainter painter(this);
  const Appearance& look = session_.appearance();
  painter.fillRect(event->rect(), look.colours.theme.canvas);
  const ScenePtr& scene = session_.scene();
  if (!scene || scene->panel(root_layer)->cards.empty()) {
    painter.setPen(look.colours.theme.muted);
    painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap,
                     scene             ? tr("This model's graph is empty.")
                     : session_.busy() ? tr("Laying out the graph…")
                                       : session_.failure());
    return;
  }

  const Camera& camera = navigator_->camera();
  const Viewport viewport{navigator_->visible(), camera.zoom, hover_};
  painter.translate(std::round(camera.offset.x()), std::round(camera.offset.y()));
  painter.scale(camera.zoom, camera.zoom);
  PainterSurface surface(painter, viewport.visible, texts_);
  const std::vector<Spot> untitled = paint_scene(surface, *scene, look, viewport);

  painter.resetTransform();
  PainterSurface screen(painter, rect(), overlay_texts_);
  paint_captions(screen, rect(), *scene, camera, look, untitled);
  if (look.is_heated()) paint_legend(screen, rect(), *scene, look);
}

void GraphCanvas::resizeEvent(QResizeEvent*) {
  navigator_->resize(size());
}

bool GraphCanvas::event(QEvent* event) {
  if (event->type() == QEvent::ToolTip) {
    show_tooltip(static_cast<QHelpEvent*>(event)->pos());
    return true;
  }
  if (event->type() == QEvent::NativeGesture) {
    const auto* gesture = static_cast<QNativeGestureEvent*>(event);
    if (gesture->gestureType() == Qt::ZoomNativeGesture) {
      navigator_->zoom_at(gesture->position(), 1 + gesture->value());
      return true;
    }
  }
  return QWidget::event(event);
}

void GraphCanvas::show_tooltip(const QPoint& point) {
  if (!session_.scene()) return;
  const QString text = describe_hit(*session_.scene(), session_.appearance(), hit_at(point));
  QToolTip::showText(mapToGlobal(point), plain_tooltip(text), this,
                     QRect(point, point).adjusted(-6, -6, 6, 6));
}

Hit GraphCanvas::hit_at(QPointF point) const {
  if (!session_.scene()) return {};
  const Camera& camera = navigator_->camera();
  const Detail detail = detail_at(camera.zoom);
  Hit hit = hit_test(*session_.scene(), camera.to_scene(point),
                     detail == Detail::blocks ? -1 : wire_tolerance / camera.zoom);
  // What is not drawn at this zoom cannot be hit.
  if (detail < Detail::everything && !hit.wire) hit.value = {};
  if (detail < Detail::titles) {
    hit.on_toggle = false;
    hit.badge = {};
  }
  return hit;
}

Subject GraphCanvas::subject_at(const Hit& hit) const {
  if (hit.value) return hit.value;
  if (!hit.spot || hit.on_background) return {};
  return session_.scene()->nested_graph().subject(hit.spot);
}

Spot GraphCanvas::selected_spot() const {
  const Scene& scene = *session_.scene();
  return scene.shown(scene.nested_graph().spot(session_.selected()));
}

void GraphCanvas::set_hover(const Hit& hit) {
  const Hit shown = hit.on_background ? Hit{} : hit;
  if (std::exchange(hover_, shown) != shown) update();
  setCursor(shown.spot || shown.wire ? Qt::PointingHandCursor : Qt::ArrowCursor);
}

void GraphCanvas::mousePressEvent(QMouseEvent* event) {
  if (event->button() == Qt::BackButton) navigator_->go_back();
  if (event->button() == Qt::ForwardButton) navigator_->go_forward();
  if (event->button() == Qt::LeftButton || event->button() == Qt::MiddleButton) {
    grip_ = event->position();
  }
}

void GraphCanvas::mouseMoveEvent(QMouseEvent* event) {
  const QPointF point = event->position();
  navigator_->set_pointer(point);
  if (!grip_) {
    set_hover(hit_at(point));
    return;
  }
  if (!dragging_ && (point - *grip_).manhattanLength() < QApplication::startDragDistance() / 2.0) {
    return;
  }
  dragging_ = true;
  setCursor(Qt::ClosedHandCursor);
  navigator_->pan(point - *std::exchange(grip_, point));
}

void GraphCanvas::mouseReleaseEvent(QMouseEvent* event) {
  if (grip_ && !dragging_ && event->button() == Qt::LeftButton) click(event->position());
  grip_.reset();
  dragging_ = false;
  set_hover(hit_at(event->position()));
}

void GraphCanvas::click(QPointF point) {
  const Hit hit = hit_at(point);
  if (hit.badge) {
    navigator_->open_badge(hit.badge, point);
  } else if (hit.on_toggle) {
    navigator_->toggle(hit.spot, point);
  } else {
    session_.select(subject_at(hit));
  }
}

void GraphCanvas::mouseDoubleClickEvent(QMouseEvent* event) {
  if (event->button() != Qt::LeftButton) {
    mousePressEvent(event);
    return;
  }
  // On the mark, the first click has done it.
  const Hit hit = hit_at(event->position());
  if (hit.spot && !hit.wire && !hit.on_toggle && !hit.badge) enter(hit.spot, event->position());
}

void GraphCanvas::leaveEvent(QEvent*) {
  navigator_->set_pointer(std::nullopt);
  set_hover({});
}

void GraphCanvas::wheelEvent(QWheelEvent* event) {
  const QPointF turn = event->angleDelta();
  if (wheel_zooms_ || event->modifiers() & (Qt::ControlModifier | Qt::ShiftModifier)) {
    navigator_->zoom_at(event->position(),
                        std::pow(zoom_per_notch, (turn.x() + turn.y()) / wheel_notch));
    return;
  }
  QPointF distance = event->pixelDelta().isNull() ? turn : QPointF(event->pixelDelta());
  // A plain wheel scrolls along the flow; a touchpad keeps its two axes.
  if (session_.options().direction == layout::Direction::right && event->pixelDelta().isNull()) {
    distance = distance.transposed();
  }
  navigator_->pan(distance);
}

void GraphCanvas::contextMenuEvent(QContextMenuEvent* event) {
  if (!session_.scene()) return;
  QPoint point = event->pos();
  if (event->reason() == QContextMenuEvent::Mouse) {
    session_.select(subject_at(hit_at(point)));
  } else if (const QRectF card = screen_rect(session_.selected()); card.intersects(rect())) {
    point = card.intersected(rect()).center().toPoint();
  }
  emit context_menu_requested(mapToGlobal(point));
}

void GraphCanvas::keyPressEvent(QKeyEvent* event) {
  const Qt::KeyboardModifiers modifiers = event->modifiers() & ~Qt::KeypadModifier;
  const std::optional<QPoint> direction = arrow_direction(event->key());
  if (session_.scene() && event == QKeySequence::Copy) {
    copy_name();
  } else if (modifiers == Qt::ShiftModifier && direction && direction->y() != 0) {
    // Not an action's key, which would take it from every list in the window.
    navigator_->zoom(std::pow(zoom_per_notch, -direction->y()));
  } else {
    event->setAccepted(session_.scene() && !modifiers && handle_plain_key(event->key()));
  }
}

bool GraphCanvas::handle_plain_key(int key) {
  if (const std::optional<QPoint> direction = arrow_direction(key)) {
    step(*direction);
  } else if (key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space) {
    enter(selected_spot(), std::nullopt);
  } else if (key == Qt::Key_Backspace) {
    leave_layer();
  } else if (key == Qt::Key_Escape) {
    session_.select({});
  } else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown) {
    const bool down = session_.options().direction == layout::Direction::down;
    const QPointF page = down ? QPointF(0, height()) : QPointF(width(), 0);
    navigator_->pan(page * (key == Qt::Key_PageUp ? 0.85 : -0.85));
  } else if (key == Qt::Key_Home || key == Qt::Key_End) {
    const QRectF bounds = session_.scene()->bounds();
    select_nearest(key == Qt::Key_Home ? bounds.topLeft() : bounds.bottomRight());
  } else {
    return false;
  }
  return true;
}

void GraphCanvas::select_nearest(QPointF in_scene) {
  const std::vector<Spot> nearest = nearest_cards(*session_.scene(), in_scene, 1);
  if (!nearest.empty()) select_and_show(nearest.front());
}

void GraphCanvas::select_and_show(Spot spot) {
  session_.select(session_.scene()->nested_graph().subject(spot));
  navigator_->scroll_to(spot);
}

void GraphCanvas::step(QPoint direction) {
  const Spot from = selected_spot();
  if (!from) {
    select_nearest(navigator_->visible().center());
  } else if (const Spot next = step_from(*session_.scene(), from, direction)) {
    select_and_show(next);
  }
}

/// Opens or folds a layer, goes to the function that a node calls, or opens a node's badges.
void GraphCanvas::enter(Spot spot, std::optional<QPointF> point) {
  if (!spot) return;
  const NestedGraph& nested_graph = session_.scene()->nested_graph();
  const Item& item = nested_graph.item(spot);
  if (item.layer) {
    if (point) {
      navigator_->toggle(spot, *point);
    } else {
      navigator_->toggle(spot);
    }
  } else if (item.node) {
    const GraphId body =
        FunctionIndex(nested_graph.model()).callee(nested_graph.model().node(item.node));
    if (!body) {
      open_badges(item.node);
      return;
    }
    session_.set_open(nested_graph.layers().of(body), true);
    session_.reveal(body);
  }
}

void GraphCanvas::open_badges(NodeId node) {
  const NestedGraph& nested_graph = session_.scene()->nested_graph();
  const Layers& layers = nested_graph.layers();
  Folding folding = session_.folding();
  for (ValueId input : nested_graph.model().node(node).inputs) {
    open_down_to(nested_graph, folding, layers.badge_of(nested_graph.model(), input));
  }
  for (LayerId sibling : layers[layers.of(node)].children) {
    if (layers[sibling].host == node) folding[sibling.index] = true;
  }
  session_.set_folding(std::move(folding));
}

void GraphCanvas::leave_layer() {
  const Spot inner = selected_spot();
  if (!inner || inner.layer == root_layer) {
    navigator_->go_back();
    return;
  }
  const NestedGraph& nested_graph = session_.scene()->nested_graph();
  session_.select(nested_graph.subject(inner.layer));
  navigator_->toggle(nested_graph.spot(inner.layer));
}

void GraphCanvas::copy_name() const {
  const NestedGraph& nested_graph = session_.scene()->nested_graph();
  const Spot spot = nested_graph.spot(session_.selected());
  if (!spot) return;
  const Selection selection = selection_of(session_.selected());
  const auto* node = std::get_if<NodeId>(&selection);
  const auto* value = std::get_if<ValueId>(&selection);
  QApplication::clipboard()->setText(
      QString::fromStdString(node    ? node_label(nested_graph.model(), *node)
                             : value ? nested_graph.model().value(*value).name
                                     : nested_graph.layers().path(nested_graph.item(spot).layer)));
}

}  // namespace tare::ui
