#include "ui/models/listed_models_model.h"

#include "ui/common/icons.h"
#include "ui/common/text.h"

namespace tare::ui {

ListedModelsModel::ListedModelsModel(Collection& collection, QObject* parent)
    : GroupedModel(
          {{tr("Model")}, {tr("Nodes"), true}, {tr("Size"), true}, {tr("Also in another"), true}},
          parent),
      collection_(collection) {
  connect(&collection, &Collection::listing_changed, this, [this] {
    beginResetModel();
    listing_ = collection_.listing();
    endResetModel();
  });
  connect(&collection, &Collection::changed, this, [this] { refresh_cells(); });
}

int ListedModelsModel::group_count() const {
  return listing_ ? static_cast<int>(listing_->models.size()) : 0;
}

Cell ListedModelsModel::cell(Place place, int column) const {
  const ListedModel& listed = at(place.group);
  if (!listed.model) {
    const QString problem = sentence(display_lines(listed.problem));
    if (column == 0) {
      return {
          .text = display(listed.label), .tooltip = problem, .icon = icon("error", &Theme::danger)};
    }
    return column == 3 ? Cell{tr("cannot be read"), problem, &Theme::danger} : Cell();
  }
  switch (column) {
    case 0:
      return {.text = display(listed.label),
              .tooltip = display(listed.path.string()),
              .colour = &Theme::accent,
              .tick = collection_.is_ticked(listed) ? Qt::Checked : Qt::Unchecked};
    case 1:
      return {count_text(listed.model->node_count())};
    case 2:
      return size_cell(listed.model->origin().file_bytes());
    default:
      return common_cell(listed);
  }
}

Cell ListedModelsModel::common_cell(const ListedModel& listed) const {
  if (!collection_.is_ticked(listed)) return {};
  if (!collection_.common()) return {collection_.scanning() ? "…" : "", {}, &Theme::muted};
  const uint64_t bytes = collection_.common()->bytes_in_others.at(listed.model.get());
  if (bytes == 0) return {"–", tr("No weight of it is stored again by another"), &Theme::muted};
  return size_cell(bytes);
}

void ListedModelsModel::set_ticked(Place place, bool ticked) {
  collection_.set_ticked(at(place.group), ticked);
}

}  // namespace tare::ui
