#include "ui/models/common_weights_model.h"

#include <map>

#include "ui/common/text.h"

namespace tare::ui {

CommonWeightsModel::CommonWeightsModel(QObject* parent)
    : GroupedModel({{tr("Weight")},
                    {tr("In")},
                    {tr("Type and shape")},
                    {tr("Copies"), true},
                    {tr("Wasted"), true}},
                   parent) {}

void CommonWeightsModel::set_common(std::shared_ptr<const CommonWeights> common) {
  const auto still_shown = std::exchange(common_, std::move(common));
  arrange();
}

void CommonWeightsModel::set_filter(const QString& words) {
  filter_ = WordFilter(words);
  arrange();
}

void CommonWeightsModel::arrange() {
  const auto matches = [this](const CopyInModel& copy) {
    return filter_.matches(name_of(copy) + '\n' + labels_[static_cast<qsizetype>(copy.model)]);
  };
  beginResetModel();
  labels_.clear();
  shown_.clear();
  if (common_) {
    std::map<Snapshot, QString> labels;
    for (const ListedModel& listed : common_->listing->models) {
      labels.emplace(listed.model, display(listed.label));
    }
    for (const Snapshot& model : common_->models) labels_ << labels.at(model);
    for (const DuplicatesAcross& group : common_->groups) {
      if (filter_.empty() || std::ranges::any_of(group.copies, matches)) shown_.push_back(&group);
    }
  }
  endResetModel();
}

QString CommonWeightsModel::name_of(const CopyInModel& copy) const {
  return display(common_->models[copy.model]->value(copy.value).name);
}

Cell CommonWeightsModel::models_cell(const DuplicatesAcross& group) const {
  QStringList names;
  for (const CopyInModel& copy : group.copies) names << labels_[static_cast<qsizetype>(copy.model)];
  names.removeDuplicates();
  return {names.size() == 1 ? names.front() : tr("%1 models").arg(count_text(names.size())),
          names.join('\n'), &Theme::muted};
}

Cell CommonWeightsModel::cell(Place place, int column) const {
  const DuplicatesAcross& group = *shown_[place.group];
  const CopyInModel& copy = group.copies[std::max(place.row, 0)];
  if (column == 0) return {name_of(copy)};
  if (!place.is_group()) {
    return column == 1 ? Cell{labels_[static_cast<qsizetype>(copy.model)], {}, &Theme::muted}
                       : Cell();
  }
  switch (column) {
    case 1:
      return models_cell(group);
    case 2:
      return {display(describe(*group.tensor))};
    case 3:
      return {count_text(group.times_stored)};
    default:
      return size_cell(group.wasted_bytes());
  }
}

}  // namespace tare::ui
