// The graph as laid out for one set of open layers. Immutable, so it is built on any thread.
//
// Each open layer is a panel with its own coordinates. A new scene shares with the one before every
// panel in which nothing opened or folded.
#pragma once

#include <QRectF>
#include <memory>
#include <optional>
#include <vector>

#include "core/base/progress.h"
#include "ui/graph/scene/cards.h"
#include "ui/graph/scene/folding.h"
#include "ui/graph/scene/nested_graph.h"

namespace tare::ui {

struct Wire {
  /// Several, in order, where links between folded layers or stacks of terminals run alike.
  std::vector<ValueId> values;
  /// Cards, or `border`.
  uint32_t source = border;
  std::vector<uint32_t> targets;
  layout::Route route;
  QRectF bounds;
  /// For a value that comes out of a folded pair.
  Badge badge;

  bool carries(ValueId value) const;
};

struct Panel {
  /// Where a value crosses the panel's border.
  struct Port {
    ValueId value;
    double offset = 0;
  };

  LayerId layer;
  QSizeF size;
  /// One for each item of the layer's graph.
  std::vector<Card> cards;
  std::vector<Wire> wires;
  /// In order of value.
  std::vector<Port> entries;
  std::vector<Port> exits;

  std::optional<double> entry(ValueId value) const;
  std::optional<double> exit(ValueId value) const;
};

class Scene {
 public:
  /// `previous` may be null. Throws Cancelled.
  Scene(NestedGraphPtr nested_graph, Folding folding, const SceneOptions& options,
        const Scene* previous, Progress& progress);

  const NestedGraphPtr& shared_nested_graph() const { return nested_graph_; }
  const NestedGraph& nested_graph() const { return *nested_graph_; }
  const Folding& folding() const { return folding_; }
  const SceneOptions& options() const { return options_; }
  QRectF bounds() const { return {{}, panel(root_layer)->size}; }

  /// Null unless the layer and all around it are open.
  const Panel* panel(LayerId layer) const { return panels_[layer.index].get(); }
  QPointF origin(LayerId layer) const { return origins_[layer.index]; }

  /// The spot itself, or else the folded layer that hides it.
  Spot shown(Spot spot) const;
  /// These take a spot that is shown.
  const Card& card(Spot spot) const { return panel(spot.layer)->cards[spot.item]; }
  QRectF rect(Spot spot) const { return card(spot).rect.translated(origin(spot.layer)); }

 private:
  bool can_share(LayerId layer, const Scene& previous) const;
  std::shared_ptr<const Panel> lay_out_panel(LayerId layer, const Progress& progress) const;

  NestedGraphPtr nested_graph_;
  Folding folding_;
  SceneOptions options_;
  std::vector<std::shared_ptr<const Panel>> panels_;
  std::vector<QPointF> origins_;
};

using ScenePtr = std::shared_ptr<const Scene>;

}  // namespace tare::ui
