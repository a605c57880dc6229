// A model's layers as a tree with three columns: name, nodes and weight bytes.
#pragma once

#include <QAbstractItemModel>

#include "ui/graph/scene/nested_graph.h"

namespace tare::ui {

class LayerModel : public QAbstractItemModel {
  Q_OBJECT

 public:
  enum Column { name_column, nodes_column, bytes_column, column_count };
  /// The layer's share of the model's weight bytes, from 0 to 1.
  static constexpr int share_role = Qt::UserRole;

  using QAbstractItemModel::QAbstractItemModel;

  /// May be null.
  const NestedGraphPtr& nested_graph() const { return nested_graph_; }
  void set_nested_graph(NestedGraphPtr nested_graph);
  static LayerId layer(const QModelIndex& index);
  QModelIndex index_of(LayerId layer) const;

  QModelIndex index(int row, int column, const QModelIndex& parent = {}) const override;
  QModelIndex parent(const QModelIndex& index) const override;
  int rowCount(const QModelIndex& parent = {}) const override;
  int columnCount(const QModelIndex& parent = {}) const override;
  QVariant data(const QModelIndex& index, int role) const override;
  QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

 private:
  NestedGraphPtr nested_graph_;
};

}  // namespace tare::ui
