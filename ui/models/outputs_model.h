// How far each output of a result is from the original's. Those that differ come first.
#pragma once

#include <QCoreApplication>

#include "core/runtime/comparison.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

class OutputsModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(OutputsModel)

 public:
  explicit OutputsModel(QObject* parent);

  void set_outputs(std::vector<OutputComparison> outputs);
  const std::string& name_at(int row) const { return outputs_[row].name; }

 protected:
  int group_count() const override { return static_cast<int>(outputs_.size()); }
  Cell cell(Place place, int column) const override;

 private:
  std::vector<OutputComparison> outputs_;
};

}  // namespace tare::ui
