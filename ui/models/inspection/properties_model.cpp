#include "ui/models/inspection/properties_model.h"

#include "ui/common/icons.h"
#include "ui/common/text.h"

namespace tare::ui {
namespace {

enum PropertyColumn : uint8_t { key_column, value_column, action_column };

/// Longer sections say how long they are.
constexpr size_t most_uncounted = 7;

}  // namespace

PropertiesModel::PropertiesModel(QObject* parent)
    : GroupedModel({{.elide = Qt::ElideMiddle}, {.elide = Qt::ElideMiddle}, {}}, parent) {}

void PropertiesModel::set_properties(Properties properties) {
  beginResetModel();
  sections_ = std::move(properties);
  std::erase_if(sections_, [](const PropertySection& section) { return section.count == 0; });
  endResetModel();
}

Property PropertiesModel::property_at(const QModelIndex& index) const {
  if (!index.isValid() || place_of(index).is_group()) return {};
  return sections_[place_of(index).group].row(index.row());
}

Cell PropertiesModel::cell(Place place, int column) const {
  const PropertySection& section = sections_[place.group];
  if (place.is_group()) {
    if (column != key_column) return {};
    const bool is_counted = section.is_counted && section.count > most_uncounted;
    return {.text = is_counted ? QString("%1 (%2)").arg(section.title, count_text(section.count))
                               : section.title,
            .bold = true};
  }

  Property property = section.row(place.row);
  if (column == key_column) return {property.name, {}, &Theme::muted};
  if (column == action_column) {
    // So that a link is not told by its colour alone.
    if (property.link != Selection()) {
      return {.tooltip = QObject::tr("Go there"), .icon = icon("forward", &Theme::muted)};
    }
    if (property.edit.kind == EditRequest::Kind::none) return {};
    return {.tooltip = QObject::tr("Edit"), .icon = icon("edit", &Theme::muted)};
  }
  if (property.link != Selection()) property.value.colour = &Theme::accent;
  return property.value;
}

}  // namespace tare::ui
