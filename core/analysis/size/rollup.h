// Sums the ledger's rows by kind, layer, operator, type, graph or file. Each gives the same total.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/analysis/size/ledger.h"

namespace tare {

enum class RollupBy : uint8_t { kind, layer, op, element_type, graph, file };

/// "kind", "layer", "operator", "type", "graph", "file".
std::string_view rollup_key(RollupBy by);

struct Share {
  std::string label;
  uint64_t bytes = 0;
  BytesByKind by_kind{};
  /// The index of its largest row, for showing where the bytes are.
  size_t largest_row = 0;

  uint64_t wasted_bytes() const;
};

/// Largest first. A weight counts for the operator that first reads it. By layer, each share is
/// what a layer holds itself, without the layers within.
std::vector<Share> roll_up(const Ledger& ledger, RollupBy by);

/// The ledger as a tree, from the model through its layers down to tensors, for treemaps.
struct SizeNode {
  std::string label;
  uint64_t bytes = 0;
  uint64_t wasted_bytes = 0;
  /// Of a leaf, which is one tensor or all of a layer's other bytes of one kind.
  ByteKind kind = ByteKind::structure;
  LayerId layer;
  /// Set for a tensor, as far as it has them.
  NodeId node;
  ValueId value;
  /// Largest first; they add up to `bytes`.
  std::vector<SizeNode> children;
};

SizeNode size_tree(const Ledger& ledger);

}  // namespace tare
