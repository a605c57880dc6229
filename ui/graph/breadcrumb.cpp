#include "ui/graph/breadcrumb.h"

#include <QMouseEvent>
#include <QPainter>

#include "ui/common/text.h"

namespace tare::ui {
namespace {

constexpr int crumb_padding = 6;
constexpr int separator_width = 10;
constexpr int widest_crumb = 220;

}  // namespace

Breadcrumb::Breadcrumb(GraphSession& session, GraphNavigator& navigator, QWidget* parent)
    : QWidget(parent), session_(session), navigator_(navigator) {
  setAccessibleName(tr("Layers around the selection"));
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  setMouseTracking(true);
  const auto follow = [this] {
    if (current_layer() != layer_) refresh();
  };
  connect(&session, &GraphSession::scene_changed, this, &Breadcrumb::refresh);
  connect(&session, &GraphSession::selection_changed, this, follow);
  connect(&navigator, &GraphNavigator::moved, this, follow);
}

LayerId Breadcrumb::current_layer() const {
  const ScenePtr& scene = session_.scene();
  if (!scene) return {};
  const Spot selected = scene->shown(scene->nested_graph().spot(session_.selected()));
  if (!selected || !scene->rect(selected).intersects(navigator_.visible())) {
    return layer_at(*scene, navigator_.visible().center());
  }
  const LayerId layer = scene->nested_graph().item(selected).layer;
  return layer ? layer : selected.layer;
}

void Breadcrumb::refresh() {
  layer_ = current_layer();
  crumbs_.clear();
  for (LayerId id = layer_; id;) {
    const NestedGraph& nested_graph = session_.scene()->nested_graph();
    const Layer& layer = nested_graph.layers()[id];
    const QString name = id == root_layer ? tr("Model") : layer_title(layer);
    crumbs_.insert(crumbs_.begin(),
                   {fontMetrics().elidedText(
                        name, Qt::ElideMiddle,
                        std::max(widest_crumb, width() - 3 * (separator_width + crumb_padding))),
                    nested_graph.subject(id)});
    id = layer.parent;
  }
  arrange();
}

/// The outermost layers give way first.
void Breadcrumb::arrange() {
  const auto breadth = [&](const Crumb& crumb) {
    return fontMetrics().horizontalAdvance(crumb.text) + 2 * crumb_padding;
  };
  int needed = 0;
  for (const Crumb& crumb : crumbs_) needed += breadth(crumb) + separator_width;
  int left = 0;
  for (Crumb& crumb : crumbs_) {
    if (left + needed > width() && &crumb != &crumbs_.back()) {
      needed -= breadth(crumb) + separator_width;
      crumb.rect = {};
      left = 2 * separator_width + crumb_padding;
      continue;
    }
    needed = INT_MIN / 2;
    crumb.rect = {left, 1, breadth(crumb), height() - 2};
    left += breadth(crumb) + separator_width;
  }
  update();
}

void Breadcrumb::resizeEvent(QResizeEvent*) {
  refresh();
}

void Breadcrumb::paintEvent(QPaintEvent*) {
  QPainter painter(this);
  painter.setRenderHint(QPainter::Antialiasing);
  painter.setPen(theme().muted);
  if (!crumbs_.empty() && crumbs_.front().rect.isNull()) {
    painter.drawText(QRect(0, 0, separator_width + crumb_padding, height()), Qt::AlignCenter, "…");
  }
  for (const Crumb& crumb : crumbs_) {
    if (crumb.rect.isNull()) continue;
    if (crumb.rect.contains(pointer_)) {
      painter.setPen(Qt::NoPen);
      painter.setBrush(theme().hover);
      painter.drawRoundedRect(crumb.rect, 4, 4);
    }
    painter.setPen(theme().muted);
    if (&crumb != &crumbs_.front()) {
      painter.drawText(QRect(crumb.rect.left() - separator_width, 0, separator_width, height()),
                       Qt::AlignCenter, "›");
    }
    if (&crumb == &crumbs_.back()) painter.setPen(theme().text);
    painter.drawText(crumb.rect, Qt::AlignCenter, crumb.text);
  }
}

void Breadcrumb::mouseMoveEvent(QMouseEvent* event) {
  pointer_ = event->pos();
  update();
}

void Breadcrumb::leaveEvent(QEvent*) {
  pointer_ = {-1, -1};
  update();
}

void Breadcrumb::mouseReleaseEvent(QMouseEvent* event) {
  const auto crumb = std::ranges::find_if(
      crumbs_, [&](const Crumb& candidate) { return candidate.rect.contains(event->pos()); });
  // A copy, since going there replaces the crumbs.
  if (crumb != crumbs_.end() && event->button() == Qt::LeftButton) {
    session_.reveal(Subject(crumb->subject));
  }
}

}  // namespace tare::ui
