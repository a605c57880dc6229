// Sections of names and values, as the inspector shows them.
#pragma once

#include "ui/models/grouped_model.h"
#include "ui/models/inspection/properties.h"

namespace tare::ui {

class PropertiesModel : public GroupedModel {
 public:
  explicit PropertiesModel(QObject* parent);

  /// Leaves out empty sections.
  void set_properties(Properties properties);
  /// An empty one for a section's own row.
  Property property_at(const QModelIndex& index) const;

 protected:
  int group_count() const override { return static_cast<int>(sections_.size()); }
  int row_count(int group) const override { return static_cast<int>(sections_[group].count); }
  Cell cell(Place place, int column) const override;

 private:
  Properties sections_;
};

}  // namespace tare::ui
