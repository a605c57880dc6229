#include "ui/models/losses_model.h"

#include <algorithm>
#include <cmath>

#include "ui/common/text.h"

namespace tare::ui {
namespace {

/// What a numeric column sorts by. Nothing for a figure that the row lacks.
std::optional<double> loss_figure(const LossRow& row, int column) {
  if (column == LossesModel::size_field) return static_cast<double>(row.bytes);
  if (!row.figures) return std::nullopt;
  switch (column) {
    case LossesModel::saving_field:
      return static_cast<double>(row.saved_bytes);
    case LossesModel::changed_field:
      return static_cast<double>(row.figures->changed);
    case LossesModel::lowest_field:
      return row.figures->least;
    case LossesModel::highest_field:
      return row.figures->most;
    case LossesModel::error_field:
      return row.figures->relative_error;
    default:
      return row.figures->largest_error;
  }
}

}  // namespace

QString share_text(double share) {
  return QString::number(100 * share, 'g', share < 0.01 ? 2 : 3) + '%';
}

LossesModel::LossesModel(Optimizer& optimizer, QObject* parent)
    : GroupedModel({{tr("Weight")},
                    {tr("Read by")},
                    {tr("Size"), true},
                    {tr("Saving"), true},
                    {tr("Changed"), true},
                    {tr("Lowest"), true},
                    {tr("Highest"), true},
                    {tr("Error"), true},
                    {tr("Max error"), true},
                    {tr("What happens"), false, Qt::ElideRight}},
                   parent),
      optimizer_(optimizer) {
  connect(&optimizer, &Optimizer::changed, this, [this] { refresh_cells(); });
}

void LossesModel::set_preview(PreviewPtr preview, const Pass* pass) {
  const PreviewPtr still_shown = std::exchange(preview_, std::move(preview));
  pass_ = pass;
  arrange();
}

void LossesModel::set_filter(const QString& words) {
  filter_ = WordFilter(words);
  arrange();
}

void LossesModel::sort(int column, Qt::SortOrder order) {
  sorted_column_ = column;
  order_ = order;
  arrange();
}

void LossesModel::arrange() {
  beginResetModel();
  rows_.clear();
  for (const LossRow& row : preview_ ? std::span(preview_->losses) : std::span<const LossRow>()) {
    if (row.pass == pass_ && filter_.matches(row.change->name + '\n' + row.reader)) {
      rows_.push_back(&row);
    }
  }
  // By name first, so that a row keeps its place among equals when it is unticked.
  const auto name_of = [](const LossRow* row) { return std::string_view(row->change->name); };
  const auto sort_by = [this](auto key) {
    if (order_ == Qt::AscendingOrder) {
      std::ranges::stable_sort(rows_, std::less(), key);
    } else {
      std::ranges::stable_sort(rows_, std::greater(), key);
    }
  };
  std::ranges::stable_sort(rows_, {}, name_of);
  if (sorted_column_ == name_field) {
    sort_by(name_of);
  } else if (sorted_column_ == reader_field) {
    sort_by([](const LossRow* row) { return std::string_view(row->reader); });
  } else if (sorted_column_ == reason_field) {
    sort_by([](const LossRow* row) { return std::string_view(row->change->reason); });
  } else {
    const auto figure = [this](const LossRow* row) { return loss_figure(*row, sorted_column_); };
    sort_by(figure);
    std::ranges::stable_partition(rows_,
                                  [&](const LossRow* row) { return figure(row).has_value(); });
  }
  endResetModel();
}

Cell LossesModel::cell(Place place, int column) const {
  const LossRow& row = *rows_[place.group];
  Cell cell;
  if (column == name_field) {
    cell.text = display(row.change->name);
    cell.tooltip = cell.text + '\n' + sentence(display(row.change->reason));
    if (const std::optional<bool> kept = optimizer_.keeps(*pass_, *row.change))
      cell.tick = *kept ? Qt::Unchecked : Qt::Checked;
  } else if (column == reader_field) {
    cell = {display(row.reader), {}, &Theme::muted};
  } else if (column == size_field) {
    cell = size_cell(row.bytes);
  } else if (column == reason_field) {
    cell.text = row.is_changed() ? display(row.change->reason)
                                 : tr("Stays: %1").arg(display(row.change->reason));
    cell.colour = &Theme::muted;
  } else if (row.figures) {
    cell = figure_cell(row, column);
    if (!row.is_changed()) cell.text = '(' + cell.text + ')';
  }
  if (!row.is_changed()) cell.colour = &Theme::muted;
  return cell;
}

Cell LossesModel::figure_cell(const LossRow& row, int column) const {
  const LossFigures& figures = *row.figures;
  const double figure = loss_figure(row, column).value_or(0);
  switch (column) {
    case saving_field:
      return saving_cell(row.saved_bytes);
    case changed_field:
      return {
          count_text(figures.changed),
          tr("%1 of %2 values change").arg(count_text(figures.changed), count_text(figures.count))};
    case error_field:
      return {share_text(figure),
              tr("The length of the difference over the length of the weight, as vectors")};
    case largest_error_field:
      return {QString::number(figure, 'g', 3), tr("The most by which one value moves")};
    default:
      if (figures.changed == 0) return {"–"};
      return {QString::number(figure, 'g', 5), tr("The values that change lie from %1 to %2")
                                                   .arg(figures.least, 0, 'g', 9)
                                                   .arg(figures.most, 0, 'g', 9)};
  }
}

bool LossesModel::has_exceptions() const {
  return preview_ && std::ranges::any_of(preview_->losses, [this](const LossRow& row) {
           return row.pass == pass_ && !row.is_changed() &&
                  !is_kept(preview_->keep_lists, *pass_, row.change->name);
         });
}

void LossesModel::set_ticked(Place place, bool ticked) {
  optimizer_.set_kept(*pass_, {rows_[place.group]->change->name}, !ticked);
}

void LossesModel::set_all_ticked(bool ticked) {
  std::vector<std::string> names;
  for (const LossRow* row : rows_) {
    if (optimizer_.keeps(*pass_, *row->change) == ticked) names.push_back(row->change->name);
  }
  if (!names.empty()) optimizer_.set_kept(*pass_, names, !ticked);
}

}  // namespace tare::ui
