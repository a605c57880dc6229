// Tells the operators that do a model's work from those that only serve them.
//
//   x -> Shape -> Gather -> Concat --.           w -> Cast -> Mul --.
//   x ---------------------------> Reshape -> Q -> DQ ----------> MatMul
//
// Here Reshape and MatMul work. The rest forms three bundles: the shape that Reshape reads, the
// weight that MatMul reads, and a pair on Reshape's output. What a graph returns and what nothing
// reads is never in a bundle, but for the DQ of a pair.
#pragma once

#include <cstdint>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

class Plumbing {
 public:
  enum class Role : uint8_t {
    work,
    preparation,  ///< Makes a mask or positions from integer inputs, without any real weight.
    side,         ///< Computes from shapes and constants alone.
    pair,         ///< A QuantizeLinear, or one of the DequantizeLinear nodes that alone read it.
  };

  struct Bundle {
    /// `side` or `pair`.
    Role role = Role::side;
    /// The first operator that reads a side bundle, or the one whose output a pair takes. Empty
    /// for a pair on a value that comes into the graph.
    NodeId host;
    /// A value that it gives out.
    ValueId value;
    /// In running order.
    std::vector<NodeId> nodes;
  };

  /// Takes time linear in the model's size, and reads no weight.
  explicit Plumbing(const Model& model, const Progress& progress = {});

  /// An empty id counts as work.
  Role role(NodeId node) const { return node ? roles_[node.index] : Role::work; }
  bool is_bundled(NodeId node) const { return role(node) >= Role::side; }
  const std::vector<Bundle>& bundles(GraphId graph) const { return bundles_[graph.index]; }

  /// Whether the value is the same on every run.
  bool is_fixed(ValueId value) const { return bases_[value.index] == Basis::constants; }
  /// For a fixed value, the largest dense weight that it is made from. Else empty.
  ValueId weight_behind(ValueId value) const { return value ? weights_[value.index] : ValueId{}; }
  /// The value that went into the pair which gives this one, or else the value itself.
  ValueId before_pair(const Model& model, ValueId value) const;
  /// The narrow type that a pair's value has passed through or that a fixed value is unpacked
  /// from, or `undefined`.
  ElementType packed_type(const Model& model, ValueId value) const;

 private:
  /// What a value depends on. Each includes those before it.
  enum class Basis : uint8_t { constants, shapes, indices, data };

  Basis basis_of(const Model& model, const Node& node) const;
  bool reads_real_weight(const Model& model, const Node& node) const;
  void find_bases(const Model& model, const std::vector<NodeId>& nodes, const Progress& progress);
  void find_pair(const Model& model, NodeId id);
  void find_served(const Model& model, GraphId graph, const std::vector<NodeId>& nodes,
                   const Progress& progress);

  /// By value.
  std::vector<Basis> bases_;
  std::vector<ValueId> weights_;
  /// By node.
  std::vector<Basis> node_bases_;
  std::vector<Role> roles_;
  std::vector<uint32_t> positions_;
  std::vector<uint32_t> bundle_of_;
  /// By graph.
  std::vector<std::vector<Bundle>> bundles_;
};

}  // namespace tare
