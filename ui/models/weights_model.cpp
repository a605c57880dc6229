#include "ui/models/weights_model.h"

#include "ui/common/text.h"

namespace tare::ui {

WeightsModel::WeightsModel(Jobs& jobs, QObject* parent)
    : GroupedModel({{tr("Name")},
                    {tr("Layer")},
                    {tr("Type")},
                    {tr("Shape")},
                    {tr("Status")},
                    {tr("Elements"), true},
                    {tr("Size"), true}},
                   parent),
      job_(jobs) {}

void WeightsModel::set_accounts(const AccountsPtr& accounts) {
  if (accounts == listing_.accounts) return;
  show({accounts});
  arrange();
}

void WeightsModel::set_filter(const QString& words) {
  query_.words = words.toStdString();
  arrange();
}

void WeightsModel::sort(int column, Qt::SortOrder order) {
  query_.column = static_cast<WeightColumn>(column);
  query_.descending = order == Qt::DescendingOrder;
  arrange();
}

QModelIndex WeightsModel::index_of(const Selection& selection) const {
  for (int row = 0; row < group_count(); ++row) {
    if (selection_of(row_at(row)) == selection) return index(row, 0);
  }
  return {};
}

void WeightsModel::arrange() {
  job_.drop();
  if (!listing_.accounts) return;
  job_.start(
      [accounts = listing_.accounts, rows = listing_.rows, query = query_](Progress&) {
        WeightListing listing{accounts, rows};
        if (!rows) {
          listing.rows = std::make_shared<std::vector<WeightRow>>(list_weights(accounts->ledger));
        }
        listing.shown = query_weights(*listing.rows, query);
        for (const uint32_t row : listing.shown) listing.shown_bytes += (*listing.rows)[row].bytes;
        return listing;
      },
      [this](WeightListing listing) { show(std::move(listing)); },
      [this](const JobFailure& failure) {
        show({.accounts = listing_.accounts, .failure = failure});
      });
}

void WeightsModel::show(WeightListing listing) {
  beginResetModel();
  listing_ = std::move(listing);
  endResetModel();
}

Cell WeightsModel::cell(Place place, int column) const {
  const WeightRow& row = row_at(place.group);
  switch (static_cast<WeightColumn>(column)) {
    case WeightColumn::name:
      return {display(row.name)};
    case WeightColumn::type:
      return {display(type_name(row.type))};
    case WeightColumn::shape:
      return {display(format_dims(row.dims))};
    case WeightColumn::elements:
      return {count_text(row.elements)};
    case WeightColumn::bytes:
      return size_cell(row.bytes);
    case WeightColumn::status:
      return {display(weight_status(row.kind)),
              counted_text(row.readers, tr("%1 reader"), tr("%1 readers")),
              is_waste(row.kind) ? &Theme::warning : &Theme::muted};
    case WeightColumn::layer:
      break;
  }
  return {display(row.layer),
          tr("%1\nGraph: %2\nFile: %3")
              .arg(display(row.layer), display(row.graph), display(row.file))
              .trimmed(),
          &Theme::muted};
}

Selection selection_of(const WeightRow& row) {
  return row.value ? Selection(row.value) : row.node;
}

}  // namespace tare::ui
