// What each layer holds and how it is wired, whichever layers are open.
//
// A layer's graph has an item for each of its operators and child layers. A value that crosses
// layers has one link in each layer graph on its way. Weights have no links: they are rows in the
// nodes that read them.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <variant>
#include <vector>

#include "core/analysis/structure/layers.h"
#include "core/analysis/structure/op_category.h"
#include "core/base/progress.h"
#include "ui/document/selection.h"
#include "ui/layout/graph_layout.h"

namespace tare::ui {

using layout::border;

struct Item {
  enum class Kind : uint8_t {
    node,
    layer,
    input,
    output,
    capture,  ///< Where a subgraph takes a value from outside.
    weight,   ///< One that no node reads, or that a graph returns.
  };

  Kind kind = Kind::node;
  /// Also set for a layer that stands for a node.
  NodeId node;
  LayerId layer;
  /// For the other kinds, the terminals. Many that are wired alike share one item.
  std::vector<ValueId> values;
};

struct Link {
  ValueId value;
  /// Items, or `border`.
  uint32_t source = border;
  std::vector<uint32_t> targets;
};

struct LayerGraph {
  std::vector<Item> items;
  /// In order of value.
  std::vector<Link> links;

  /// These include the layers within, but no badge's operators. Only the enclosing graph's own
  /// inputs and outputs count.
  std::array<uint32_t, op_category_count> operators{};
  uint32_t inputs = 0;
  uint32_t outputs = 0;
};

/// An item of a layer's graph.
struct Spot {
  LayerId layer;
  uint32_t item = 0;

  explicit operator bool() const { return static_cast<bool>(layer); }
  bool operator==(const Spot&) const = default;
};

struct LayerKey {
  uint64_t key = 0;

  bool operator==(const LayerKey&) const = default;
};

struct Terminal {
  LayerKey layer;
  Item::Kind kind = Item::Kind::input;
  ValueId value;

  bool operator==(const Terminal&) const = default;
};

/// Something in the picture, named so that it can be found again after an edit.
using Subject = std::variant<std::monostate, NodeId, ValueId, GraphId, LayerKey, Terminal>;

Subject subject_of(const Selection& selection);
/// What the other views show for it. They know nothing of scopes and runs.
Selection selection_of(const Subject& subject);

class NestedGraph {
 public:
  /// Throws Cancelled.
  explicit NestedGraph(Snapshot model, const Progress& progress = {});

  const Snapshot& snapshot() const { return model_; }
  const Model& model() const { return *model_; }
  const Layers& layers() const { return layers_; }
  const LayerGraph& layer_graph(LayerId layer) const { return layer_graphs_[layer.index]; }
  const Item& item(Spot spot) const { return layer_graph(spot.layer).items[spot.item]; }

  /// These give an empty result for what the model does not have. The root is nobody's item.
  LayerId find(LayerKey key) const;
  Spot spot(LayerId layer) const;
  /// A value is at its producer, and a weight at its first reader.
  Spot spot(const Subject& subject) const;

  Subject subject(LayerId layer) const;
  Subject subject(Spot spot) const;

 private:
  friend class NestedGraphBuilder;

  Spot node_spot(NodeId node) const;
  Spot value_spot(ValueId id) const;
  Spot terminal_spot(const Terminal& terminal) const;

  Snapshot model_;
  Layers layers_;
  std::vector<LayerGraph> layer_graphs_;
  std::vector<uint32_t> item_of_node_;
  std::vector<uint32_t> item_of_layer_;
  /// Of inputs, and of weights that have an item.
  std::unordered_map<ValueId, Spot> sources_;
  std::unordered_map<uint64_t, LayerId> by_key_;
};

using NestedGraphPtr = std::shared_ptr<const NestedGraph>;

}  // namespace tare::ui
