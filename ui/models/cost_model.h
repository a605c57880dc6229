// Parameters, multiply-adds and activation bytes as a tree: the model, its layers, their nodes.
#pragma once

#include <QAbstractItemModel>

#include "ui/document/costs.h"

namespace tare::ui {

class CostModel : public QAbstractItemModel {
  Q_OBJECT

 public:
  enum Field : uint8_t { name_field, parameters_field, work_field, activations_field, field_count };

  /// A layer, or one of its nodes.
  struct Item {
    LayerId layer;
    NodeId node;
    int row = 0;
  };

  explicit CostModel(QObject* parent) : QAbstractItemModel(parent) {}

  /// Both are of one model; the tree is empty if either is null. A new estimate keeps the rows.
  void set_costs(const AccountsPtr& accounts, const EstimatePtr& estimate);
  /// Whether the layers add up to more than the whole, in which only one branch of an If runs.
  bool has_branches() const { return accounts_ && has_branches_; }
  const Item& item_at(const QModelIndex& index) const { return items_[index.internalId()]; }

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& child) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& /*parent*/ = {}) const override { return field_count; }
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
  void sort(int column, Qt::SortOrder order) override;

 private:
  void make_items();
  void order_items();
  const Cost& cost_of(const Item& item) const;
  uint64_t amount(const Item& item, int column) const;
  QString label(const Item& item) const;

  AccountsPtr accounts_;
  EstimatePtr estimate_;
  std::vector<Cost> layer_costs_;
  /// The layers by id, then the nodes.
  std::vector<Item> items_;
  /// By layer, indices of items.
  std::vector<std::vector<uint32_t>> members_;
  bool has_branches_ = false;
  int sort_column_ = work_field;
  Qt::SortOrder sort_order_ = Qt::DescendingOrder;
};

}  // namespace tare::ui
