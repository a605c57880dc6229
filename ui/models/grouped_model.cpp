#include "ui/models/grouped_model.h"

#include <QFont>

#include "ui/common/row_view.h"
#include "ui/common/text.h"

namespace tare::ui {
namespace {

QVariant alignment_of(const GroupedModel::Column& column) {
  return static_cast<int>(Qt::AlignVCenter | (column.numeric ? Qt::AlignRight : Qt::AlignLeft));
}

QFont bold_font() {
  QFont font;
  font.setBold(true);
  return font;
}

}  // namespace

Cell size_cell(uint64_t bytes) {
  return {size_text(bytes), exact_size_text(bytes)};
}

Cell saving_cell(int64_t saved_bytes) {
  Cell cell = size_cell(std::abs(saved_bytes));
  if (saved_bytes != 0) cell.text.prepend(saved_bytes > 0 ? u'−' : u'+');
  cell.colour = saved_bytes > 0 ? &Theme::good : &Theme::muted;
  return cell;
}

GroupedModel::GroupedModel(std::vector<Column> columns, QObject* parent)
    : QAbstractItemModel(parent), columns_(std::move(columns)) {}

// An index's id is 0 for a group, and one more than its group's number for a row.
GroupedModel::Place GroupedModel::place_of(const QModelIndex& index) {
  if (index.internalId() == 0) return {index.row()};
  return {static_cast<int>(index.internalId() - 1), index.row()};
}

QModelIndex GroupedModel::index(int row, int column, const QModelIndex& parent) const {
  if (!hasIndex(row, column, parent)) return {};
  return createIndex(row, column, static_cast<quintptr>(parent.row()) + 1);
}

QModelIndex GroupedModel::parent(const QModelIndex& child) const {
  if (!child.isValid() || place_of(child).is_group()) return {};
  return createIndex(place_of(child).group, 0);
}

int GroupedModel::rowCount(const QModelIndex& parent) const {
  if (!parent.isValid()) return group_count();
  return parent.column() == 0 && place_of(parent).is_group() ? row_count(parent.row()) : 0;
}

int GroupedModel::columnCount(const QModelIndex&) const {
  return static_cast<int>(columns_.size());
}

QVariant GroupedModel::data(const QModelIndex& index, int role) const {
  if (!index.isValid()) return {};
  const auto described = [&] { return cell(place_of(index), index.column()); };
  switch (role) {
    case Qt::DisplayRole:
      return described().text;
    case Qt::ToolTipRole: {
      const Cell shown = described();
      return plain_tooltip(shown.tooltip.isEmpty() ? shown.text : shown.tooltip);
    }
    case Qt::ForegroundRole: {
      const auto colour = described().colour;
      return colour ? theme().*colour : QVariant();
    }
    case Qt::FontRole:
      return described().bold ? bold_font() : QVariant();
    case Qt::CheckStateRole: {
      const auto tick = described().tick;
      return tick ? static_cast<int>(*tick) : QVariant();
    }
    case Qt::DecorationRole: {
      const QIcon picture = described().icon;
      return picture.isNull() ? QVariant() : picture;
    }
    case Qt::TextAlignmentRole:
      return alignment_of(columns_[index.column()]);
    default:
      return {};
  }
}

bool GroupedModel::setData(const QModelIndex& index, const QVariant& value, int role) {
  if (role != Qt::CheckStateRole || !index.data(role).isValid()) return false;
  set_ticked(place_of(index), value.toInt() != Qt::Unchecked);
  return true;
}

Qt::ItemFlags GroupedModel::flags(const QModelIndex& index) const {
  if (!index.isValid()) return {};
  // Views ask this of every row when they lay out, so it must not describe the cell. A cell
  // without a tick shows no box regardless.
  Qt::ItemFlags flags = Qt::ItemIsEnabled | Qt::ItemIsSelectable;
  flags.setFlag(Qt::ItemIsUserCheckable, index.column() == 0);
  flags.setFlag(Qt::ItemNeverHasChildren, !place_of(index).is_group());
  return flags;
}

QVariant GroupedModel::headerData(int section, Qt::Orientation orientation, int role) const {
  if (orientation != Qt::Horizontal || section < 0 || section >= columnCount()) return {};
  if (role == Qt::DisplayRole) return columns_[section].title;
  if (role == Qt::TextAlignmentRole) return alignment_of(columns_[section]);
  if (role == RowView::elide_role) return static_cast<int>(columns_[section].elide);
  return {};
}

void GroupedModel::refresh_cells() {
  // A RowView repaints the rows under the groups too, which saves a signal for each group.
  if (rowCount() > 0) emit dataChanged(index(0, 0), index(rowCount() - 1, columnCount() - 1));
}

}  // namespace tare::ui
