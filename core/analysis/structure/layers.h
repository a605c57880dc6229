// A model's nodes and weights, grouped into a tree of layers.
//
// Layers come from the exporter's `namespace` metadata, else from node names such as
// "/encoder/layers.0/Add". A node that has neither joins the nodes around it. A scope with one
// operator is not a layer, scopes with one child are joined ("model/encoder"), and a layer with too
// many direct members is cut into runs. Every node and every weight is in exactly one layer, so
// totals add up. Layers follow names, not data: two of them may feed each other.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

using LayerId = Id<struct Layer>;
inline constexpr LayerId root_layer{0};

struct Layer {
  enum class Kind : uint8_t {
    model,        ///< The root.
    scope,        ///< A module, as the exporter named it.
    run,          ///< Consecutive members of a layer that has too many.
    preparation,  ///< Loose operators that only prepare the inputs of a large layer.
    holder,       ///< The node `owner`, with its subgraphs or a function that only it calls.
    graph,        ///< A branch, a loop body or a training graph.
    function,     ///< A function's body.
    functions,    ///< The functions that are called from several places, or from none.
  };

  Kind kind = Kind::model;
  /// Relative to the parent.
  std::string name;
  /// The module's class or the holder's operator, where known.
  std::string type;
  /// Names the same layer in every snapshot of a model, which its id does not.
  uint64_t key = 0;
  LayerId parent;
  /// Ids are in preorder: this layer's descendants are those after it and before `end`.
  LayerId end;
  uint32_t depth = 0;
  GraphId graph;
  NodeId owner;

  std::vector<LayerId> children;
  /// Its direct nodes: the operators in running order, then the Constant nodes.
  std::vector<NodeId> nodes;
  /// Its direct weights.
  std::vector<ValueId> weights;

  /// These include the layers within.
  size_t node_count = 0;
  uint64_t weight_bytes = 0;
};

class Layers {
 public:
  /// Takes time linear in the model's size, and reads no weight.
  explicit Layers(const Model& model, const Progress& progress = {});

  uint32_t size() const { return static_cast<uint32_t>(layers_.size()); }
  const Layer& operator[](LayerId id) const { return layers_[id.index]; }

  /// These give an empty id for what the model does not contain.
  LayerId of(NodeId node) const { return lookup(of_node_, node.index); }
  LayerId of(GraphId graph) const { return lookup(of_graph_, graph.index); }
  /// A weight, and its Constant node, are in the innermost layer that holds all their readers.
  LayerId of_weight(ValueId weight) const { return lookup(of_weight_, weight.index); }

  /// Whether `inner` is `outer` or lies within it.
  bool encloses(LayerId outer, LayerId inner) const {
    return outer <= inner && inner < (*this)[outer].end;
  }
  /// The innermost layer that encloses both. An empty id stands for no demand.
  LayerId common(LayerId left, LayerId right) const;
  /// "encoder/layers.0/attention", or "" for the root.
  std::string path(LayerId layer) const;

 private:
  static LayerId lookup(const std::vector<LayerId>& table, uint32_t index) {
    return index < table.size() ? table[index] : LayerId{};
  }

  void add(struct LayerDraft& draft, LayerId parent);
  void place_weights(const Model& model);
  void add_up();

  std::vector<Layer> layers_;
  std::vector<LayerId> of_node_;
  std::vector<LayerId> of_graph_;
  std::vector<LayerId> of_weight_;
};

/// Whether the node only stores a weight, which puts it where that weight is.
bool is_weight_node(const Model& model, NodeId node);

}  // namespace tare
