#include "ui/models/culprits_model.h"

#include "ui/common/text.h"

namespace tare::ui {

CulpritsModel::CulpritsModel(QObject* parent)
    : GroupedModel({{tr("Where the error arises")},
                    {tr("Operator"), false, Qt::ElideRight},
                    {tr("Own error"), true},
                    {tr("Share"), true},
                    {}},
                   parent) {}

void CulpritsModel::set_culprits(std::vector<Culprit> culprits) {
  beginResetModel();
  culprits_ = std::move(culprits);
  total_ = 0;
  for (const Culprit& culprit : culprits_) total_ += culprit.is_spared ? 0 : culprit.cause.error;
  endResetModel();
}

int CulpritsModel::group_count() const {
  constexpr size_t most_listed = 100;
  return static_cast<int>(std::min(culprits_.size(), most_listed));
}

Cell CulpritsModel::cell(Place place, int column) const {
  const auto& [cause, is_spared] = culprits_[place.group];
  const auto colour = is_spared ? &Theme::muted : nullptr;
  switch (column) {
    case name_field:
      return {display(cause.name), {}, colour};
    case operator_field:
      return {display(cause.op_type), {}, &Theme::muted};
    case error_field:
      if (is_spared)
        return {'(' + error_text(cause.error) + ')', tr("Before it was spared"), colour};
      return {error_text(cause.error),
              tr("Noise power over signal power, when the node gets exact inputs")};
    case share_field:
      if (is_spared) return {tr("spared"), {}, &Theme::good};
      return {QString::number(100 * cause.error / total_, 'f', 1) + '%',
              tr("Of the own errors of all nodes")};
    default:
      return {};
  }
}

}  // namespace tare::ui
