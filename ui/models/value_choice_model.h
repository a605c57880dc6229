// The values of the main graph and those nested in it, in running order, for ticking some of them.
#pragma once

#include <QCoreApplication>

#include "ui/models/grouped_model.h"
#include "ui/models/inspection/inspection.h"

namespace tare::ui {

class ValueChoiceModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(ValueChoiceModel)

 public:
  ValueChoiceModel(Knowledge known, QObject* parent);

  /// In the order in which they were ticked.
  const std::vector<ValueId>& chosen() const { return chosen_; }
  /// Ticks a value, if it is listed, and returns its row.
  QModelIndex choose(ValueId value);
  /// Keeps the values that are ticked or whose names hold the text, in any case.
  void set_filter(const QString& text);

 protected:
  int group_count() const override { return static_cast<int>(shown_.size()); }
  Cell cell(Place place, int column) const override;
  void set_ticked(Place place, bool ticked) override;

 private:
  bool is_chosen(ValueId value) const { return std::ranges::count(chosen_, value) > 0; }

  Knowledge known_;
  std::vector<ValueId> all_;
  std::vector<ValueId> shown_;
  std::vector<ValueId> chosen_;
};

}  // namespace tare::ui
