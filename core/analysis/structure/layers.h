// A model's nodes and weights, grouped into a tree of layers.
//
// Layers come from the exporter's `namespace` metadata, else from node names such as
// "/encoder/layers.0/Add". A node that has neither joins the nodes around it, and plumbing joins
// the operator that it serves. A scope with one working operator is not a layer, scopes with one
// child are joined ("model/encoder"), and a layer with too many direct members is cut into runs.
// Every node and every weight is in exactly one layer, so totals add up. Layers follow names, not
// data: two of them may feed each other.
#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/analysis/structure/plumbing.h"
#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

using LayerId = Id<struct Layer>;
inline constexpr LayerId root_layer{0};

/// A scope has the same key, path and totals in both.
enum class LayerDetail : uint8_t {
  names,    ///< For tables and reports.
  picture,  ///< Also stacks, blocks and badges.
};

struct Layer {
  enum class Kind : uint8_t {
    model,        ///< The root.
    scope,        ///< A module, as the exporter named it.
    run,          ///< Consecutive members of a layer that has too many.
    preparation,  ///< Loose operators that only make masks and positions.
    block,        ///< Found by its structure: "Conv + Relu", "residual block 2", "stage 1".
    stack,        ///< Members that repeat.
    side,         ///< A badge: what computes one input of `host` from shapes and constants.
    pair,         ///< A badge: QuantizeLinear and DequantizeLinear on an output of `host`.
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
  /// For a badge, the operator beside it. Empty for a pair on a value that enters the graph.
  NodeId host;
  /// The badge that it is or lies in, if any.
  LayerId badge;
  /// For a stack, or a scope that is nothing else, how often its content repeats. Else 0.
  uint32_t repeats = 0;

  /// In running order, and then the badges.
  std::vector<LayerId> children;
  /// Its direct nodes: the operators in running order, then the Constant nodes.
  std::vector<NodeId> nodes;
  /// Its direct weights.
  std::vector<ValueId> weights;

  /// These include the layers within.
  size_t node_count = 0;
  uint64_t weight_bytes = 0;

  bool is_badge() const { return kind == Kind::side || kind == Kind::pair; }
};

class Layers {
 public:
  /// Takes time linear in the model's size, and reads no weight.
  explicit Layers(const Model& model, const Progress& progress = {},
                  LayerDetail grouping = LayerDetail::names);

  uint32_t size() const { return static_cast<uint32_t>(layers_.size()); }
  const Layer& operator[](LayerId id) const { return layers_[id.index]; }

  /// These give an empty id for what the model does not contain.
  LayerId of(NodeId node) const { return lookup(of_node_, node.index); }
  LayerId of(GraphId graph) const { return lookup(of_graph_, graph.index); }
  /// A weight, and its Constant node, are in the innermost layer that holds all their readers.
  LayerId of_weight(ValueId weight) const { return lookup(of_weight_, weight.index); }

  /// The badge whose nodes make this value, if any.
  LayerId badge_of(const Model& model, ValueId value) const;
  /// "lm_head" for the one operator that does that module's work, and else "".
  std::string module_name(NodeId node) const;
  const Plumbing& plumbing() const { return plumbing_; }

  /// Whether `inner` is `outer` or lies within it.
  bool encloses(LayerId outer, LayerId inner) const {
    return outer <= inner && inner < (*this)[outer].end;
  }
  /// The innermost layer that encloses both. An empty id stands for no demand.
  LayerId common(LayerId left, LayerId right) const;
  /// "encoder/layers.0/attention", or "" for the root. Runs, stacks and blocks on the way are left
  /// out.
  std::string path(LayerId layer) const;

 private:
  static LayerId lookup(const std::vector<LayerId>& table, uint32_t index) {
    return index < table.size() ? table[index] : LayerId{};
  }

  void add(struct LayerDraft& draft, LayerId parent);
  std::vector<LayerId> served_layers(const Model& model) const;
  void place_weights(const Model& model);
  void add_up();

  Plumbing plumbing_;
  std::unordered_map<NodeId, std::string> modules_;
  std::vector<Layer> layers_;
  std::vector<LayerId> of_node_;
  std::vector<LayerId> of_graph_;
  std::vector<LayerId> of_weight_;
};

/// Whether the node only stores a weight, which puts it where that weight is.
bool is_weight_node(const Model& model, NodeId node);

}  // namespace tare
