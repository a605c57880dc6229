// What a target will not take, worst first, each finding with its nodes under it.
#pragma once

#include <QCoreApplication>

#include "core/commands/check.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

class TargetFindingsModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(TargetFindingsModel)

 public:
  enum Field { reason_field, effect_field, count_field, cure_field };

  explicit TargetFindingsModel(QObject* parent);

  /// Null empties it.
  void set_result(std::shared_ptr<const commands::CheckResult> result);
  /// An empty id for a finding's own row.
  NodeId node_at(const QModelIndex& index) const;

 protected:
  int group_count() const override;
  int row_count(int group) const override;
  Cell cell(Place place, int column) const override;

 private:
  std::shared_ptr<const commands::CheckResult> result_;
};

}  // namespace tare::ui
