#include "ui/panels/compare/linked_graphs.h"

#include <QEvent>
#include <QSplitter>

#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/graph/graph_canvas.h"
#include "ui/graph/minimap.h"

namespace tare::ui {

/// A graph view follows a document, so each side has one of its own.
struct LinkedGraphs::Side {
  explicit Side(Jobs& jobs) : session(document, jobs) {}

  Document document;
  GraphSession session;
  QWidget frame;
  GraphCanvas* canvas = new GraphCanvas(session);
  QLabel* title = new ElidedLabel("side_title");
};

LinkedGraphs::LinkedGraphs(Jobs& jobs)
    : sides_{std::make_unique<Side>(jobs), std::make_unique<Side>(jobs)} {
  auto* splitter = new QSplitter;
  splitter->setHandleWidth(1);
  splitter->setChildrenCollapsible(false);
  make_column(this)->addWidget(splitter);
  for (size_t index = 0; const auto& side : sides_) {
    side->canvas->minimap().set_wanted(false);
    side->canvas->setAccessibleName(index == 0 ? tr("Left graph") : tr("Right graph"));
    side->canvas->installEventFilter(this);
    side->title->setContentsMargins(14, 5, 8, 5);
    QVBoxLayout* column = make_column(&side->frame);
    column->addWidget(side->title);
    column->addWidget(side->canvas, 1);
    splitter->addWidget(&side->frame);
    link(index++);
  }
  splitter->setSizes({10000, 10000});
}

LinkedGraphs::~LinkedGraphs() {
  // Removing one side resizes the other, which must not look for its partner then.
  comparison_ = nullptr;
  for (const auto& side : sides_) side->canvas->removeEventFilter(this);
}

void LinkedGraphs::link(size_t side) {
  GraphSession& graph = session(side);
  connect(&graph, &GraphSession::scene_changed, this, [this] {
    follow_folding();
    follow_camera();
  });
  connect(&graph, &GraphSession::cancelled, &session(1 - side), &GraphSession::cancel);
  connect(&graph, &GraphSession::selection_changed, this, [this, side] {
    if (side == leader_) follow_selection();
  });
  connect(&sides_[side]->canvas->navigator(), &GraphNavigator::moved, this, [this, side] {
    if (side == leader_) follow_camera();
  });
}

GraphSession& LinkedGraphs::session(size_t side) const {
  return sides_[side]->session;
}

void LinkedGraphs::set_comparison(ComparisonPtr comparison, const std::array<QString, 2>& titles) {
  comparison_ = nullptr;
  for (size_t index = 0; const auto& side : sides_) {
    const Comparison::Side shown = comparison ? comparison->sides[index] : Comparison::Side{};
    if (side->document.model() != shown.model) side->document.open(shown.model);
    side->document.set_marks(shown.marks);
    side->title->setText(titles[index++] + " · " + size_text(shown.file_bytes));
  }
  comparison_ = std::move(comparison);
  if (!comparison_ || comparison_->diff.differences.empty()) return;
  // The user has not chosen this one, so the rest of the window keeps its selection.
  const QSignalBlocker quiet(this);
  reveal(comparison_->diff.differences.front());
}

void LinkedGraphs::reveal(const Difference& difference) {
  const size_t side = difference_place(difference, 0) == Selection() ? 1 : 0;
  reveal(side, difference_place(difference, side));
}

void LinkedGraphs::reveal(size_t side, const Selection& selection) {
  leader_ = side;
  session(side).reveal(subject_of(selection));
}

void LinkedGraphs::reveal_layer(const std::string& path) {
  for (size_t side = 0; side < sides_.size(); ++side) {
    const ScenePtr scene = session(side).scene();
    for (LayerId id = root_layer; scene && id.index < scene->nested_graph().layers().size();
         ++id.index) {
      if (scene->nested_graph().layers().path(id) != path) continue;
      leader_ = side;
      session(side).reveal(scene->nested_graph().subject(id));
      return;
    }
  }
}

void LinkedGraphs::set_all_open(bool open) {
  for (const auto& side : sides_) {
    if (side->session.scene()) side->session.set_all_open(root_layer, open);
  }
}

void LinkedGraphs::fit() {
  sides_[leader_]->canvas->navigator().fit();
}

bool LinkedGraphs::eventFilter(QObject* watched, QEvent* event) {
  const QEvent::Type type = event->type();
  if (type == QEvent::MouseButtonPress || type == QEvent::Wheel || type == QEvent::KeyPress ||
      type == QEvent::NativeGesture) {
    leader_ = watched == sides_[0]->canvas ? 0 : 1;
  }
  return false;
}

/// From the leader's side to the other. Layers have the same key where they have the same path.
Subject LinkedGraphs::counterpart(const Subject& subject) const {
  if (std::holds_alternative<LayerKey>(subject)) return subject;
  const ScenePtr& from = session(leader_).scene();
  const ScenePtr& to = session(1 - leader_).scene();
  if (const auto* graph = std::get_if<GraphId>(&subject); graph && from && to) {
    const Layers& layers = from->nested_graph().layers();
    const LayerId layer = to->nested_graph().find({layers[layers.of(*graph)].key});
    return layer ? to->nested_graph().subject(layer) : Subject();
  }
  const Selection other = comparison_->counterpart(leader_, selection_of(subject));
  const auto* terminal = std::get_if<Terminal>(&subject);
  if (const auto* value = std::get_if<ValueId>(&other); value && terminal) {
    return Terminal{terminal->layer, terminal->kind, *value};
  }
  return subject_of(other);
}

void LinkedGraphs::follow_folding() {
  const GraphSession& leader = session(leader_);
  GraphSession& follower = session(1 - leader_);
  if (!comparison_ || !leader.scene() || !follower.scene()) return;
  const Layers& layers = leader.scene()->nested_graph().layers();
  const NestedGraph& nested_graph = follower.scene()->nested_graph();
  Folding folding = follower.folding();
  for (LayerId id = root_layer; id.index < layers.size(); ++id.index) {
    const LayerId same = nested_graph.find({layers[id].key});
    const bool open = leader.is_open(id);
    if (same && folding[same.index] != open) set_layer_open(nested_graph, folding, same, open);
  }
  follower.set_folding(std::move(folding));
}

void LinkedGraphs::follow_selection() {
  if (!comparison_) return;
  session(1 - leader_).select(counterpart(session(leader_).selected()));
  emit selection_changed();
}

void LinkedGraphs::follow_camera() {
  if (!comparison_) return;
  const Side& leader = *sides_[leader_];
  const Side& follower = *sides_[1 - leader_];
  if (!leader.session.scene() || !follower.session.scene()) return;
  const Scene& scene = *leader.session.scene();
  const Camera& camera = leader.canvas->navigator().camera();
  const QPointF middle = QRectF(leader.canvas->rect()).center();
  std::vector<Anchor> anchors = anchors_around(scene, camera, middle);
  for (Anchor& anchor : anchors) {
    anchor.subject = counterpart(anchor.subject);
    anchor.on_screen += QRectF(follower.canvas->rect()).center() - middle;
  }
  // With nothing in common nearby, the same part of the whole will do.
  Camera wanted{camera.zoom};
  if (!hold(wanted, *follower.session.scene(), anchors)) {
    const QPointF seen = camera.to_scene(middle);
    const QRectF from = scene.bounds();
    const QRectF to = follower.session.scene()->bounds();
    wanted.pin({seen.x() * to.width() / std::max(1.0, from.width()),
                seen.y() * to.height() / std::max(1.0, from.height())},
               QRectF(follower.canvas->rect()).center());
  }
  GraphNavigator& navigator = follower.canvas->navigator();
  navigator.zoom(wanted.zoom / navigator.camera().zoom);
  navigator.centre_on(wanted.to_scene(QRectF(follower.canvas->rect()).center()));
}

}  // namespace tare::ui
