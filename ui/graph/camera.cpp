#include "ui/graph/camera.h"

#include <algorithm>

#include "ui/graph/scene/scene_queries.h"

namespace tare::ui {
namespace {

constexpr double view_margin = 16;
/// Here the smallest text, on edges, is 9 pixels high.
constexpr double least_reading_zoom = 0.9;
constexpr size_t spare_anchors = 24;

QPointF middle_of(QSizeF view) {
  return {view.width() / 2, view.height() / 2};
}

double zoom_to_fit(double length, double room) {
  return std::min(1.0, std::max(1.0, room - view_margin) / std::max(1.0, length));
}

double scroll_needed(double low, double high, double room) {
  const double margin = std::clamp((room - (high - low)) / 2, view_margin, 72.0);
  if (low < margin || high - low > room) return margin - low;
  return std::min(0.0, room - margin - high);
}

}  // namespace

Camera fitted(const QRectF& rect, QSizeF view) {
  Camera camera{
      std::min(zoom_to_fit(rect.width(), view.width()), zoom_to_fit(rect.height(), view.height()))};
  camera.pin(rect.center(), middle_of(view));
  return camera;
}

Camera framed(const QRectF& rect, QPointF start, QSizeF view, layout::Direction direction) {
  Camera camera = fitted(rect, view);
  if (camera.zoom >= least_reading_zoom) return camera;
  const bool down = direction == layout::Direction::down;
  const double fitting_across =
      down ? zoom_to_fit(rect.width(), view.width()) : zoom_to_fit(rect.height(), view.height());
  const bool fits = fitting_across >= least_reading_zoom;
  camera.zoom = fits ? fitting_across : least_reading_zoom;
  // As near to `start` as it can be without showing what lies beside `rect`.
  const QPointF half = middle_of(view) / camera.zoom;
  const QRectF middles = rect.adjusted(half.x(), half.y(), -half.x(), -half.y());
  const QPointF middle =
      fits ? rect.center()
           : QPointF(std::max(middles.left(), std::min(start.x(), middles.right())),
                     std::max(middles.top(), std::min(start.y(), middles.bottom())));
  if (down) {
    camera.pin({middle.x(), rect.top()}, {view.width() / 2, view_margin / 2});
  } else {
    camera.pin({rect.left(), middle.y()}, {view_margin / 2, view.height() / 2});
  }
  return camera;
}

Camera scrolled_to(Camera camera, const QRectF& rect, QSizeF view) {
  const QRectF shown = camera.to_screen(rect);
  camera.offset += QPointF(scroll_needed(shown.left(), shown.right(), view.width()),
                           scroll_needed(shown.top(), shown.bottom(), view.height()));
  return camera;
}

double least_zoom(const QRectF& bounds, QSizeF view) {
  return std::min(0.25, fitted(bounds, view).zoom * 0.8);
}

Camera confined(Camera camera, const QRectF& bounds, QSizeF view) {
  const auto confine = [](double offset, double length, double room) {
    const double kept = std::min({96.0, length, room});
    return std::max(kept - length, std::min(offset, room - kept));
  };
  camera.offset = {confine(camera.offset.x(), bounds.width() * camera.zoom, view.width()),
                   confine(camera.offset.y(), bounds.height() * camera.zoom, view.height())};
  return camera;
}

Anchor anchor_at(const Scene& scene, const Camera& camera, Spot spot, QPointF near) {
  const QRectF rect = scene.rect(spot);
  const QPointF wanted = camera.to_scene(near);
  const QPointF point(std::clamp(wanted.x(), rect.left(), rect.right()),
                      std::clamp(wanted.y(), rect.top(), rect.bottom()));
  return {scene.nested_graph().subject(spot), (point.x() - rect.left()) / rect.width(),
          point.y() - rect.top(), camera.to_screen(point)};
}

std::vector<Anchor> anchors_around(const Scene& scene, const Camera& camera, QPointF point) {
  std::vector<Anchor> anchors;
  for (Spot spot : nearest_cards(scene, camera.to_scene(point), spare_anchors)) {
    anchors.push_back(anchor_at(scene, camera, spot, point));
  }
  return anchors;
}

bool hold(Camera& camera, const Scene& scene, const std::vector<Anchor>& anchors) {
  for (const Anchor& anchor : anchors) {
    const Spot spot = scene.shown(scene.nested_graph().spot(anchor.subject));
    if (!spot) continue;
    const QRectF rect = scene.rect(spot);
    const double below = anchor.below <= rect.height() ? anchor.below : rect.height() / 2;
    camera.pin(rect.topLeft() + QPointF(anchor.across * rect.width(), below), anchor.on_screen);
    return true;
  }
  return false;
}

}  // namespace tare::ui
