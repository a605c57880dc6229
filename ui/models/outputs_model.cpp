#include "ui/models/outputs_model.h"

#include "ui/common/text.h"

namespace tare::ui {

OutputsModel::OutputsModel(QObject* parent)
    : GroupedModel({{tr("Output")},
                    {tr("Result")},
                    {tr("Max absolute"), true},
                    {tr("Max relative"), true},
                    {tr("Cosine"), true},
                    {tr("New NaNs"), true}},
                   parent) {}

void OutputsModel::set_outputs(std::vector<OutputComparison> outputs) {
  beginResetModel();
  outputs_ = std::move(outputs);
  std::ranges::stable_sort(outputs_, {}, &OutputComparison::close);
  endResetModel();
}

Cell OutputsModel::cell(Place place, int column) const {
  const OutputComparison& output = outputs_[place.group];
  if (column == 0) return {display(output.name)};
  if (column == 1 && !output.close)
    return {tr("differs"), display(output.mismatch), &Theme::danger};
  if (column == 1)
    return {output.max_absolute == 0 ? tr("identical") : tr("close"), {}, &Theme::good};
  if (!output.mismatch.empty()) return {"–", display(output.mismatch), &Theme::muted};
  const QStringList figures{QString::number(output.max_absolute, 'g', 3),
                            QString::number(output.max_relative, 'g', 3),
                            QString::number(output.cosine, 'f', 6), count_text(output.new_nans)};
  return {figures[column - 2]};
}

}  // namespace tare::ui
