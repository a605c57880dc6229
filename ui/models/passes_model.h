// Every registered pass, ticked if the recipe runs it, with what it saves.
#pragma once

#include <QCoreApplication>

#include "ui/document/optimizer.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

class PassesModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(PassesModel)

 public:
  PassesModel(Optimizer& optimizer, QObject* parent);

 protected:
  int group_count() const override;
  Cell cell(Place place, int column) const override;
  void set_ticked(Place place, bool ticked) override;

 private:
  Cell name_cell(const Pass& pass) const;

  Optimizer& optimizer_;
};

}  // namespace tare::ui
