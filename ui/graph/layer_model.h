// A model's layers as a tree with its name, nodes, weight bytes, and time or error.
#pragma once

#include <QAbstractItemModel>

#include "ui/graph/paint/appearance.h"

namespace tare::ui {

class LayerModel : public QAbstractItemModel {
  Q_OBJECT

 public:
  enum Column { name_column, nodes_column, bytes_column, figure_column, column_count };
  /// The layer's share of the model's weight bytes, from 0 to 1.
  static constexpr int share_role = Qt::UserRole;
  /// Where its time or error lies on the scale of colours, from 0 to 1.
  static constexpr int heat_role = Qt::UserRole + 1;

  /// The figures are read from `look` as it changes.
  LayerModel(const Appearance& look, QObject* parent) : QAbstractItemModel(parent), look_(look) {}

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
  const Appearance& look_;
  NestedGraphPtr nested_graph_;
};

}  // namespace tare::ui
