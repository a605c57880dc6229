#include "core/analysis/size/rollup.h"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "core/ir/queries.h"

namespace tare {
namespace {

class ShareLabels {
 public:
  ShareLabels(const Ledger& ledger, RollupBy by)
      : ledger_(ledger), model_(*ledger.model), by_(by) {}

  /// Rows with one key have one label, which is dearer to make.
  uint64_t key(const LedgerRow& row) const {
    switch (by_) {
      case RollupBy::kind:
        return static_cast<uint64_t>(row.kind);
      case RollupBy::layer:
        return row.layer.index;
      case RollupBy::op:
        return uint64_t{user(row).index} << 1 | (row.is_elements() ? 1 : 0);
      case RollupBy::element_type:
        return static_cast<uint32_t>(row.type);
      case RollupBy::graph:
        return row.graph ? row.graph.index : main_graph.index;
      case RollupBy::file:
        break;
    }
    return row.file;
  }

  std::string label(const LedgerRow& row) const {
    switch (by_) {
      case RollupBy::kind:
        return std::string(byte_kind_title(row.kind));
      case RollupBy::layer:
        return row.layer == root_layer ? "(top level)" : ledger_.layers.path(row.layer);
      case RollupBy::op:
        return user(row)           ? model_.node(user(row)).op_type
               : row.is_elements() ? "(not read)"
                                   : "(no operator)";
      case RollupBy::element_type:
        return row.is_elements() ? type_name(row.type) : "(not tensor data)";
      case RollupBy::graph:
        return graph_label(model_, row.graph ? row.graph : main_graph);
      case RollupBy::file:
        break;
    }
    return ledger_.files[row.file].name;
  }

 private:
  NodeId user(const LedgerRow& row) const {
    if (!row.value || (row.node && !row.is_elements())) return row.node;
    const Value& value = model_.value(row.value);
    if (!is_weight(model_, row.value)) return value.producer;
    return value.uses.empty() ? NodeId{} : std::ranges::min(value.uses, {}, &Use::node).node;
  }

  const Ledger& ledger_;
  const Model& model_;
  RollupBy by_;
};

void add_up(SizeNode& node) {
  for (const SizeNode& child : node.children) {
    node.bytes += child.bytes;
    node.wasted_bytes += child.wasted_bytes;
  }
  std::ranges::stable_sort(node.children, std::greater(), &SizeNode::bytes);
}

}  // namespace

std::string_view rollup_key(RollupBy by) {
  constexpr std::array keys{"kind", "layer", "operator", "type", "graph", "file"};
  return keys[static_cast<size_t>(by)];
}

uint64_t Share::wasted_bytes() const {
  uint64_t wasted = 0;
  for (size_t kind = 0; kind < byte_kind_count; ++kind)
    wasted += is_waste(static_cast<ByteKind>(kind)) ? by_kind[kind] : 0;
  return wasted;
}

std::vector<Share> roll_up(const Ledger& ledger, RollupBy by) {
  const ShareLabels labels(ledger, by);
  std::vector<Share> shares;
  std::unordered_map<uint64_t, size_t> by_key;
  std::unordered_map<std::string, size_t> by_label;
  for (size_t index = 0; index < ledger.rows.size(); ++index) {
    const LedgerRow& row = ledger.rows[index];
    const auto [keyed, is_new_key] = by_key.try_emplace(labels.key(row));
    if (is_new_key) {
      const auto [labelled, is_new] = by_label.try_emplace(labels.label(row), shares.size());
      if (is_new) shares.push_back({.label = labelled->first, .largest_row = index});
      keyed->second = labelled->second;
    }
    Share& share = shares[keyed->second];
    share.bytes += row.bytes;
    share.by_kind[static_cast<size_t>(row.kind)] += row.bytes;
    if (row.bytes > ledger.rows[share.largest_row].bytes) share.largest_row = index;
  }
  std::ranges::stable_sort(shares, std::greater(), &Share::bytes);
  return shares;
}

SizeNode size_tree(const Ledger& ledger) {
  const Model& model = *ledger.model;
  std::vector<SizeNode> layers(ledger.layers.size());
  std::map<std::tuple<LayerId, ByteKind, NodeId, ValueId>, size_t> leaves;
  for (const LedgerRow& row : ledger.rows) {
    SizeNode leaf{.kind = row.kind, .layer = row.layer};
    if (row.is_elements()) {
      leaf.node = row.node;
      leaf.value = row.value;
    }
    std::vector<SizeNode>& siblings = layers[row.layer.index].children;
    const auto [place, is_new] =
        leaves.try_emplace({row.layer, row.kind, leaf.node, leaf.value}, siblings.size());
    if (is_new) {
      leaf.label = leaf.value  ? model.value(leaf.value).name
                   : leaf.node ? node_label(model, leaf.node)
                               : std::string(byte_kind_title(row.kind));
      siblings.push_back(std::move(leaf));
    }
    siblings[place->second].bytes += row.bytes;
    siblings[place->second].wasted_bytes += is_waste(row.kind) ? row.bytes : 0;
  }
  // Ids are in preorder, so going backwards finishes each layer before its parent.
  for (LayerId id{ledger.layers.size()}; id.index-- > 0;) {
    SizeNode& node = layers[id.index];
    node.label = id == root_layer ? ledger.files[0].name : ledger.layers[id].name;
    node.layer = id;
    add_up(node);
    if (id != root_layer && node.bytes > 0)
      layers[ledger.layers[id].parent.index].children.push_back(std::move(node));
  }
  return std::move(layers[0]);
}

}  // namespace tare
