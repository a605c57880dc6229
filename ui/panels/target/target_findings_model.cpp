#include "ui/panels/target/target_findings_model.h"

#include "core/ir/queries.h"
#include "core/report/check_report.h"
#include "ui/common/text.h"

namespace tare::ui {

TargetFindingsModel::TargetFindingsModel(QObject* parent)
    : GroupedModel({{tr("Finding")},
                    {tr("Effect"), false, Qt::ElideRight},
                    {tr("Nodes"), true},
                    {tr("Cure"), false, Qt::ElideRight}},
                   parent) {}

void TargetFindingsModel::set_result(std::shared_ptr<const commands::CheckResult> result) {
  beginResetModel();
  result_ = std::move(result);
  endResetModel();
}

NodeId TargetFindingsModel::node_at(const QModelIndex& index) const {
  const Place place = place_of(index);
  return place.is_group() ? NodeId() : result_->findings[place.group].nodes[place.row];
}

int TargetFindingsModel::group_count() const {
  return result_ ? static_cast<int>(result_->findings.size()) : 0;
}

int TargetFindingsModel::row_count(int group) const {
  return static_cast<int>(result_->findings[group].nodes.size());
}

Cell TargetFindingsModel::cell(Place place, int column) const {
  const TargetFinding& finding = result_->findings[place.group];
  if (!place.is_group()) {
    if (column != reason_field) return {};
    return {display(node_label(*result_->model, finding.nodes[place.row]))};
  }
  switch (column) {
    case reason_field:
      return {display(finding.reason)};
    case effect_field:
      return {display(effect_heading(finding.effect)),
              {},
              finding.effect == Effect::fails ? &Theme::danger
              : finding.effect == Effect::cpu ? &Theme::warning
                                              : &Theme::muted};
    case count_field:
      return {finding.nodes.empty() ? QString() : count_text(finding.nodes.size())};
    default:
      return {display(cure_text(finding))};
  }
}

}  // namespace tare::ui
