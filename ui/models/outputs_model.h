// How far each output of a result is from the original's, and each value before a choice. Those
// that differ come first.
#pragma once

#include <QCoreApplication>

#include "core/measure/verification.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

class OutputsModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(OutputsModel)

 public:
  enum Field {
    name_field,
    result_field,
    error_field,
    measure_field,
    agreement_field,
    length_field,
    absolute_field,
    cosine_field
  };

  explicit OutputsModel(QObject* parent);

  void set_outputs(const Verification& verification);
  const std::string& name_at(int row) const { return rows_[row].output.name; }
  /// Whether any row has something in that column.
  bool is_filled(Field field) const;

 protected:
  int group_count() const override { return static_cast<int>(rows_.size()); }
  Cell cell(Place place, int column) const override;

 private:
  struct Row {
    OutputComparison output;
    bool is_before_choice = false;
  };

  static Cell result_cell(const Row& row);

  std::vector<Row> rows_;
};

}  // namespace tare::ui
