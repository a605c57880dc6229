#include "ui/graph/graph_navigator.h"

#include <algorithm>

#include "ui/graph/paint/paint_context.h"

namespace tare::ui {
namespace {

constexpr size_t longest_history = 100;

/// The middle of the card that comes first along the flow in an open layer.
QPointF flow_start(const Scene& scene, LayerId layer) {
  const std::vector<Card>& cards = scene.panel(layer)->cards;
  if (cards.empty()) return scene.origin(layer);
  const bool down = scene.options().direction == layout::Direction::down;
  const Card& first = *std::ranges::min_element(cards, {}, [&](const Card& card) {
    return std::pair{card.is_hidden, down ? card.rect.top() : card.rect.left()};
  });
  return first.inner ? flow_start(scene, first.inner->layer)
                     : scene.origin(layer) + first.rect.center();
}

}  // namespace

GraphNavigator::GraphNavigator(GraphSession& session, QObject* parent)
    : QObject(parent), session_(session) {
  connect(&session, &GraphSession::scene_changed, this, &GraphNavigator::follow_scene);
  connect(&session, &GraphSession::leaving, this, &GraphNavigator::remember);
  connect(&session, &GraphSession::revealed, this, &GraphNavigator::show_selection);
}

void GraphNavigator::move_to(const Camera& camera) {
  if (!session_.scene()) return;
  camera_ = confined(camera, session_.scene()->bounds(), view_);
  at_start_ = false;
  emit moved();
}

void GraphNavigator::resize(QSizeF view) {
  const QPointF before = middle();
  view_ = view;
  if (at_start_) {
    show_start();
  } else {
    pan(middle() - before);
  }
}

void GraphNavigator::pan(QPointF distance) {
  move_to({camera_.zoom, camera_.offset + distance});
}

void GraphNavigator::zoom_at(QPointF point, double factor) {
  if (!session_.scene()) return;
  const double least = std::min(camera_.zoom, least_zoom(session_.scene()->bounds(), view_));
  Camera camera{std::clamp(camera_.zoom * factor, least, Camera::most_zoom)};
  camera.pin(camera_.to_scene(point), point);
  zoom_chosen_ = true;
  move_to(camera);
}

void GraphNavigator::centre_on(QPointF in_scene) {
  pan(middle() - camera_.to_screen(in_scene));
}

void GraphNavigator::fit() {
  if (session_.scene()) move_to(fitted(session_.scene()->bounds(), view_));
}

void GraphNavigator::scroll_to(Spot spot) {
  move_to(scrolled_to(camera_, session_.scene()->rect(spot), view_));
}

void GraphNavigator::show_layer(LayerId layer) {
  const Scene& scene = *session_.scene();
  const QRectF rect(scene.origin(layer), scene.panel(layer)->size);
  move_to(framed(rect, flow_start(scene, layer), view_, scene.options().direction));
}

void GraphNavigator::show_start() {
  if (!session_.scene()) return;
  show_layer(root_layer);
  at_start_ = true;
}

void GraphNavigator::show_selection() {
  const Scene& scene = *session_.scene();
  // What was selected while the layers were being opened may still be hidden.
  const Spot spot = scene.shown(scene.nested_graph().spot(session_.selected()));
  if (!spot) {
    if (session_.selected() == Subject(main_graph)) show_start();
    return;
  }
  if (const auto& inner = scene.card(spot).inner) {
    show_layer(inner->layer);
    return;
  }
  const bool keeps_zoom = zoom_chosen_ && detail_at(camera_.zoom) == Detail::everything;
  Camera camera{keeps_zoom ? camera_.zoom : 1};
  camera.pin(scene.rect(spot).center(), middle());
  move_to(camera);
}

void GraphNavigator::toggle(Spot layer, QPointF point) {
  const Scene& scene = *session_.scene();
  const QRectF rect = scene.rect(layer);
  Anchor anchor = anchor_at(scene, camera_, layer, point);
  // The mark that was clicked stays under the pointer, so that another click undoes this one.
  if (anchor.across * rect.width() < Card::toggle_width && anchor.below < Card::header_height) {
    anchor = {anchor.subject, 0, 0, camera_.to_screen(rect.topLeft())};
  }
  toggled_ = {anchor};
  session_.set_open(scene.nested_graph().item(layer).layer, !scene.card(layer).inner);
}

void GraphNavigator::toggle(Spot layer) {
  const QRectF rect = camera_.to_screen(session_.scene()->rect(layer));
  const QRectF shown = rect.intersects(QRectF({}, view_)) ? rect & QRectF({}, view_) : rect;
  toggle(layer, {shown.center().x(), rect.top() >= 0 ? rect.top() : shown.center().y()});
}

void GraphNavigator::open_badge(LayerId badge, QPointF point) {
  const NestedGraph& nested_graph = session_.scene()->nested_graph();
  const QPointF mark(Card::toggle_width / 2, Card::header_height / 2);
  toggled_ = {{nested_graph.subject(badge), 0, 0, point - mark * camera_.zoom}};
  Folding folding = session_.folding();
  open_down_to(nested_graph, folding, badge);
  session_.set_folding(std::move(folding));
}

std::vector<Anchor> GraphNavigator::resting_anchors(const Scene& previous) const {
  std::vector<Anchor> anchors = anchors_around(previous, camera_, pointer_.value_or(middle()));
  const Spot selected = previous.shown(previous.nested_graph().spot(session_.selected()));
  if (!pointer_ && selected && previous.rect(selected).intersects(visible())) {
    anchors.insert(anchors.begin(), anchor_at(previous, camera_, selected, middle()));
  }
  return anchors;
}

void GraphNavigator::follow_scene(const ScenePtr& previous) {
  std::vector<Anchor> anchors = std::exchange(toggled_, {});
  if (!previous) {
    behind_.clear();
    ahead_.clear();
    at_start_ = true;
    zoom_chosen_ = false;
    show_start();
    emit history_changed();
    return;
  }
  const Scene& scene = *session_.scene();
  const bool untouched =
      at_start_ && anchors.empty() && !pointer_ && previous->options() != scene.options();
  const bool toggled = !anchors.empty();
  if (!toggled) anchors = resting_anchors(*previous);
  Camera camera = camera_;
  if (untouched || !hold(camera, scene, anchors)) {
    show_start();
    return;
  }
  move_to(camera);
  if (!toggled) avoid_emptiness();
}

/// What was in view may have grown into a large layer, with no card near that point.
void GraphNavigator::avoid_emptiness() {
  const Scene& scene = *session_.scene();
  const std::vector<Spot> nearest = nearest_cards(scene, visible().center(), 1);
  if (!nearest.empty() && !scene.rect(nearest[0]).intersects(visible())) {
    centre_on(scene.rect(nearest[0]).center());
  }
}

GraphNavigator::Place GraphNavigator::here(const Subject& selected) const {
  return {selected, anchors_around(*session_.scene(), camera_, middle()), camera_.zoom};
}

void GraphNavigator::remember(const Subject& selected) {
  if (!session_.scene()) return;
  if (behind_.size() == longest_history) behind_.erase(behind_.begin());
  behind_.push_back(here(selected));
  ahead_.clear();
  emit history_changed();
}

void GraphNavigator::travel(std::vector<Place>& from, std::vector<Place>& to) {
  if (from.empty() || !session_.scene()) return;
  to.push_back(here(session_.selected()));
  const Place place = std::move(from.back());
  from.pop_back();
  session_.select(place.selected);
  session_.uncover(place.anchors.empty() ? Subject() : place.anchors[0].subject, [this, place] {
    Camera camera{place.zoom};
    if (hold(camera, *session_.scene(), place.anchors)) move_to(camera);
  });
  emit history_changed();
}

}  // namespace tare::ui
