#include "ui/graph/layer_model.h"

#include <algorithm>

#include "ui/common/text.h"
#include "ui/graph/graph_tooltips.h"

namespace tare::ui {
namespace {

QVariant column_alignment(int column) {
  return QVariant::fromValue((column == LayerModel::name_column ? Qt::AlignLeft : Qt::AlignRight) |
                             Qt::AlignVCenter);
}

}  // namespace

void LayerModel::set_nested_graph(NestedGraphPtr nested_graph) {
  beginResetModel();
  nested_graph_ = std::move(nested_graph);
  endResetModel();
}

LayerId LayerModel::layer(const QModelIndex& index) {
  return index.isValid() ? LayerId{static_cast<uint32_t>(index.internalId())} : LayerId{};
}

QModelIndex LayerModel::index_of(LayerId layer) const {
  if (!layer || nested_graph_->layers()[layer].badge) return {};
  if (layer == root_layer) return createIndex(0, 0, layer.index);
  const Layers& layers = nested_graph_->layers();
  const std::vector<LayerId>& siblings = layers[layers[layer].parent].children;
  return createIndex(static_cast<int>(std::ranges::lower_bound(siblings, layer) - siblings.begin()),
                     0, layer.index);
}

QModelIndex LayerModel::index(int row, int column, const QModelIndex& parent) const {
  if (!hasIndex(row, column, parent)) return {};
  const LayerId id =
      parent.isValid() ? nested_graph_->layers()[layer(parent)].children[row] : root_layer;
  return createIndex(row, column, id.index);
}

QModelIndex LayerModel::parent(const QModelIndex& index) const {
  return index.isValid() ? index_of(nested_graph_->layers()[layer(index)].parent) : QModelIndex();
}

int LayerModel::rowCount(const QModelIndex& parent) const {
  if (!nested_graph_ || parent.column() > 0) return 0;
  if (!parent.isValid()) return 1;
  // Badges come last, and are not listed.
  const Layers& layers = nested_graph_->layers();
  const std::vector<LayerId>& children = layers[layer(parent)].children;
  const auto end =
      std::ranges::partition_point(children, [&](LayerId id) { return !layers[id].badge; });
  return static_cast<int>(end - children.begin());
}

int LayerModel::columnCount(const QModelIndex&) const {
  return column_count;
}

QVariant LayerModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const Layers& layers = nested_graph_->layers();
  const Layer& record = layers[layer(index)];
  if (role == Qt::TextAlignmentRole) return column_alignment(index.column());
  if (role == Qt::ToolTipRole) return plain_tooltip(describe_layer(layers, layer(index), look_));
  if (role == share_role) {
    return static_cast<double>(record.weight_bytes) /
           static_cast<double>(std::max<uint64_t>(1, layers[root_layer].weight_bytes));
  }
  const double figure = is_measured(look_.colouring) ? look_.measured().of(layer(index)) : 0;
  if (role == heat_role) return look_.scale(layers).amount(figure);
  if (role != Qt::DisplayRole) return {};
  if (index.column() == figure_column) return figure > 0 ? look_.scale(layers).text(figure) : "–";
  if (index.column() == nodes_column) return count_text(record.node_count);
  if (index.column() == bytes_column) return size_text(record.weight_bytes);
  return record.parent ? layer_title(record) : tr("Model");
}

QVariant LayerModel::headerData(int section, Qt::Orientation, int role) const {
  if (role == Qt::TextAlignmentRole) return column_alignment(section);
  if (role != Qt::DisplayRole) return {};
  const QString figure = look_.colouring == Colouring::time   ? tr("Time")
                         : look_.colouring == Colouring::bits ? tr("Bits")
                                                              : tr("Error");
  return QStringList{tr("Layer"), tr("Nodes"), tr("Weights"), figure}.value(section);
}

}  // namespace tare::ui
