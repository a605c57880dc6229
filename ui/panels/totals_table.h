// File size, memory and node count, before and after the preview.
#pragma once

#include "core/analysis/cost/cost.h"
#include "core/pipeline/optimize.h"
#include "ui/panels/change_table.h"

namespace tare::ui {

class TotalsTable : public ChangeTable {
  Q_OBJECT

 public:
  TotalsTable();

  void show_totals(const Totals& before, const Totals& after);
  void clear_totals();
  /// Either may be null.
  void show_memory(const CostEstimate* before, const CostEstimate* after);

 private:
  Line file_;
  Line weights_;
  Line memory_;
  Line nodes_;
  QLabel* caveat_;
};

}  // namespace tare::ui
