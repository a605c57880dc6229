#include "ui/models/cost_model.h"

#include <algorithm>

#include "core/ir/queries.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

namespace tare::ui {
namespace {

QVariant cost_alignment(int column) {
  return static_cast<int>(Qt::AlignVCenter | (column > 0 ? Qt::AlignRight : Qt::AlignLeft));
}

}  // namespace

void CostModel::set_costs(const AccountsPtr& accounts, const EstimatePtr& estimate) {
  const AccountsPtr shown = estimate ? accounts : nullptr;
  const bool same_rows = shown == accounts_;
  if (same_rows && (!shown || estimate == estimate_)) return;
  if (!same_rows) beginResetModel();
  accounts_ = shown;
  estimate_ = estimate;
  if (shown) {
    layer_costs_ = layer_costs(shown->ledger.layers, *estimate);
    const Cost sum = std::exchange(layer_costs_[root_layer.index], estimate->total);
    has_branches_ = sum.activation_bytes > estimate->total.activation_bytes;
  }
  if (same_rows) {
    sort(sort_column_, sort_order_);
    return;
  }
  make_items();
  order_items();
  endResetModel();
}

void CostModel::make_items() {
  items_.clear();
  members_.clear();
  if (!accounts_) return;
  const Layers& layers = accounts_->ledger.layers;
  members_.resize(layers.size());
  for (LayerId id = root_layer; id.index < layers.size(); ++id.index) {
    items_.push_back({id});
    if (id != root_layer) members_[layers[id].parent.index].push_back(id.index);
  }
  for (LayerId id = root_layer; id.index < layers.size(); ++id.index) {
    for (const NodeId node : layers[id].nodes) {
      if (is_weight_node(*accounts_->ledger.model, node)) continue;
      members_[id.index].push_back(static_cast<uint32_t>(items_.size()));
      items_.push_back({id, node});
    }
  }
}

void CostModel::order_items() {
  // By name means in the model's own order.
  const auto key = [this](uint32_t item) {
    return std::pair(amount(items_[item], sort_column_), sort_column_ == name_field ? item : 0);
  };
  for (std::vector<uint32_t>& members : members_) {
    std::ranges::stable_sort(members, [&](uint32_t left, uint32_t right) {
      return sort_order_ == Qt::AscendingOrder ? key(left) < key(right) : key(right) < key(left);
    });
    for (int row = 0; const uint32_t item : members) items_[item].row = row++;
  }
}

void CostModel::sort(int column, Qt::SortOrder order) {
  sort_column_ = column;
  sort_order_ = order;
  emit layoutAboutToBeChanged();
  order_items();
  for (const QModelIndex& held : persistentIndexList()) {
    changePersistentIndex(held, createIndex(item_at(held).row, held.column(), held.internalId()));
  }
  emit layoutChanged();
}

QModelIndex CostModel::index(int row, int column, const QModelIndex& parent) const {
  if (!hasIndex(row, column, parent)) return {};
  return createIndex(row, column,
                     quintptr{parent.isValid() ? members_[parent.internalId()][row] : 0});
}

QModelIndex CostModel::parent(const QModelIndex& child) const {
  if (!child.isValid() || child.internalId() == root_layer.index) return {};
  const Item& item = item_at(child);
  const LayerId outer = item.node ? item.layer : accounts_->ledger.layers[item.layer].parent;
  return createIndex(items_[outer.index].row, 0, quintptr{outer.index});
}

int CostModel::rowCount(const QModelIndex& parent) const {
  if (!parent.isValid()) return items_.empty() ? 0 : 1;
  if (parent.column() > 0 || item_at(parent).node) return 0;
  return static_cast<int>(members_[parent.internalId()].size());
}

const Cost& CostModel::cost_of(const Item& item) const {
  return item.node ? estimate_->nodes[item.node.index] : layer_costs_[item.layer.index];
}

uint64_t CostModel::amount(const Item& item, int column) const {
  const Cost& cost = cost_of(item);
  return std::array{uint64_t{0}, cost.parameters, cost.multiply_adds,
                    cost.activation_bytes}[column];
}

QString CostModel::label(const Item& item) const {
  const Ledger& ledger = accounts_->ledger;
  if (item.node) return display(node_label(*ledger.model, item.node));
  return item.layer == root_layer ? tr("Whole model") : display(ledger.layers[item.layer].name);
}

QVariant CostModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Item& item = item_at(index);
  const int column = index.column();
  const uint64_t number = amount(item, column);
  const bool is_size = column == activations_field;
  const bool is_lower_bound = is_size ? cost_of(item).lacks_activation_bytes
                                      : column == work_field && cost_of(item).lacks_multiply_adds;
  switch (role) {
    case Qt::DisplayRole:
      if (column == name_field) return label(item);
      return estimate_text(is_size ? size_text(number) : display(format_quantity(number)).trimmed(),
                           number, is_lower_bound);
    case Qt::ToolTipRole:
      if (column == name_field) return plain_tooltip(label(item));
      return estimate_text(is_size ? exact_size_text(number) : count_text(number), number,
                           is_lower_bound);
    case Qt::ForegroundRole:
      return column != name_field && number == 0 ? theme().muted : QVariant();
    case Qt::TextAlignmentRole:
      return cost_alignment(column);
    default:
      return {};
  }
}

QVariant CostModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= field_count) return {};
  if (role == Qt::TextAlignmentRole) return cost_alignment(section);
  if (role != Qt::DisplayRole) return {};
  return std::array{tr("Layer or node"), tr("Parameters"), tr("Multiply-adds"),
                    tr("Activations")}[section];
}

}  // namespace tare::ui
