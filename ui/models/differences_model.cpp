#include "ui/models/differences_model.h"

#include <algorithm>
#include <map>

#include "ui/common/text.h"

namespace tare::ui {
namespace {

Cell growth_cell(int64_t bytes) {
  return bytes == 0 ? Cell{} : saving_cell(-bytes);
}

}  // namespace

DifferencesModel::DifferencesModel(QObject* parent)
    : GroupedModel({{tr("Name")}, {tr("Detail")}, {tr("Change"), true}}, parent) {}

void DifferencesModel::set_comparison(ComparisonPtr comparison) {
  const auto still_shown = std::exchange(comparison_, std::move(comparison));
  arrange();
}

void DifferencesModel::set_filter(const QString& words) {
  filter_ = WordFilter(words);
  arrange();
}

const Difference* DifferencesModel::difference_at(const QModelIndex& index) const {
  const Place place = place_of(index);
  return place.is_group() ? nullptr : groups_[place.group].rows[place.row];
}

void DifferencesModel::arrange() {
  std::map<std::pair<Difference::Subject, Difference::Kind>, Group> groups;
  for (const Difference& each :
       comparison_ ? comparison_->diff.differences : std::span<const Difference>()) {
    if (!filter_.matches(each.name + ' ' + each.detail)) continue;
    Group& group = groups[{each.subject, each.kind}];
    group.rows.push_back(&each);
    group.bytes += each.bytes;
  }
  beginResetModel();
  groups_.clear();
  for (auto& [key, group] : groups) groups_.push_back(std::move(group));
  std::ranges::stable_sort(groups_, std::greater(),
                           [](const Group& group) { return std::abs(group.bytes); });
  endResetModel();
}

Cell DifferencesModel::title_cell(const Group& group) {
  const std::array<std::pair<QString, QString>, 5> subjects{
      {{tr("%1 node"), tr("%1 nodes")},
       {tr("%1 weight"), tr("%1 weights")},
       {tr("%1 input"), tr("%1 inputs")},
       {tr("%1 output"), tr("%1 outputs")},
       {tr("%1 setting"), tr("%1 settings")}}};
  const std::array<std::pair<QString, QColor Theme::*>, 4> kinds{
      {{tr("%1 added"), &Theme::good},
       {tr("%1 removed"), &Theme::danger},
       {tr("%1 changed"), &Theme::warning},
       {tr("%1 renamed or moved"), &Theme::muted}}};
  const auto& [one, many] = subjects[static_cast<size_t>(group.rows[0]->subject)];
  const auto& [phrase, colour] = kinds[static_cast<size_t>(group.rows[0]->kind)];
  return {phrase.arg(counted_text(group.rows.size(), one, many)), {}, colour, true};
}

Cell DifferencesModel::cell(Place place, int column) const {
  const Group& group = groups_[place.group];
  if (place.is_group()) {
    return column == 0 ? title_cell(group) : column == 1 ? Cell{} : growth_cell(group.bytes);
  }
  const Difference& difference = *group.rows[place.row];
  if (column == 0) return {display(difference.name)};
  return column == 1 ? Cell{display(difference.detail), {}, &Theme::muted}
                     : growth_cell(difference.bytes);
}

LayerChangesModel::LayerChangesModel(QObject* parent)
    : GroupedModel({{tr("Layer")},
                    {tr("Nodes"), true},
                    {tr("Left weights"), true},
                    {tr("Right weights"), true},
                    {tr("Change"), true}},
                   parent) {}

void LayerChangesModel::set_comparison(ComparisonPtr comparison) {
  const auto still_shown = std::exchange(comparison_, std::move(comparison));
  arrange();
}

void LayerChangesModel::set_filter(const QString& words) {
  filter_ = WordFilter(words);
  arrange();
}

void LayerChangesModel::arrange() {
  beginResetModel();
  rows_.clear();
  for (const LayerDifference& layer :
       comparison_ ? comparison_->diff.layers : std::span<const LayerDifference>()) {
    if (filter_.matches(layer.path)) rows_.push_back(&layer);
  }
  endResetModel();
}

Cell LayerChangesModel::cell(Place place, int column) const {
  const LayerDifference& layer = *rows_[place.group];
  switch (column) {
    case 0:
      return {.text = layer.path.empty() ? tr("Whole model") : display(layer.path),
              .bold = layer.path.empty()};
    case 1:
      return {count_text(layer.left_nodes) + " → " + count_text(layer.right_nodes)};
    case 2:
      return size_cell(layer.left_bytes);
    case 3:
      return size_cell(layer.right_bytes);
    default:
      return growth_cell(static_cast<int64_t>(layer.right_bytes - layer.left_bytes));
  }
}

}  // namespace tare::ui
