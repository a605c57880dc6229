// The models of a Collection, each with its tick.
#pragma once

#include <QCoreApplication>

#include "ui/document/collection.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

class ListedModelsModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(ListedModelsModel)

 public:
  ListedModelsModel(Collection& collection, QObject* parent);

  const ListedModel& at(int row) const { return listing_->models[row]; }

 protected:
  int group_count() const override;
  Cell cell(Place place, int column) const override;
  void set_ticked(Place place, bool ticked) override;

 private:
  Cell common_cell(const ListedModel& listed) const;

  Collection& collection_;
  ListingPtr listing_;
};

}  // namespace tare::ui
