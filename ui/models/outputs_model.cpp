#include "ui/models/outputs_model.h"

#include "core/report/verify_report.h"
#include "ui/common/text.h"
#include "ui/document/node_figures.h"

namespace tare::ui {

OutputsModel::OutputsModel(QObject* parent)
    : GroupedModel({{tr("Output"), false, Qt::ElideMiddle},
                    {tr("Result")},
                    {tr("Error"), true},
                    {tr("Measure"), false, Qt::ElideRight},
                    {tr("Agreement"), true},
                    {tr("Elements"), true},
                    {tr("Max absolute"), true},
                    {tr("Cosine"), true}},
                   parent) {}

void OutputsModel::set_outputs(const Verification& verification) {
  beginResetModel();
  rows_.clear();
  for (const OutputComparison& output : verification.outputs) rows_.push_back({output});
  for (const OutputComparison& value : verification.before_choices) rows_.push_back({value, true});
  std::ranges::stable_partition(rows_, [](const Row& row) { return !row.output.close; });
  endResetModel();
}

bool OutputsModel::is_filled(Field field) const {
  for (int row = 0; row < group_count(); ++row) {
    if (!cell({row}, field).text.isEmpty()) return true;
  }
  return false;
}

Cell OutputsModel::result_cell(const Row& row) {
  const OutputComparison& output = row.output;
  if (output.new_nans > 0) {
    return {tr("new NaNs"),
            counted_text(output.new_nans, tr("%1 new NaN or infinity"),
                         tr("%1 new NaNs or infinities")),
            &Theme::danger};
  }
  if (!output.close) return {tr("differs"), display(output.mismatch), &Theme::danger};
  if (!output.mismatch.empty()) return {tr("unclear"), display(output.mismatch), &Theme::warning};
  const bool is_identical = !row.is_before_choice && !output.length_change &&
                            output.max_absolute == 0 && output.error.value_or(0) == 0;
  return {is_identical ? tr("identical") : tr("close"), {}, &Theme::good};
}

Cell OutputsModel::cell(Place place, int column) const {
  const Row& row = rows_[place.group];
  const OutputComparison& output = row.output;
  const bool has_elements = !row.is_before_choice && output.mismatch.empty();
  switch (column) {
    case name_field:
      return {row.is_before_choice ? tr("%1 (before a choice)").arg(display(output.name))
                                   : display(output.name)};
    case result_field:
      return result_cell(row);
    case error_field:
      return {output.error ? error_text(*output.error) : QString()};
    case measure_field:
      return {output.error ? display(measure_label(output.measure)) : QString(), {}, &Theme::muted};
    case agreement_field:
      if (!output.agreement) return {};
      return {QString::number(100 * *output.agreement, 'f', 1) + '%',
              tr("The share of rows whose best class stays")};
    case length_field:
      if (!output.length_change) return {};
      return {count_text(output.length_change->first) + " → " +
                  count_text(output.length_change->second),
              tr("The data decides its length, and that has changed"), &Theme::warning};
    case absolute_field:
      if (!has_elements) return {};
      return {QString::number(output.max_absolute, 'g', 3),
              tr("Max relative: %1").arg(output.max_relative, 0, 'g', 3)};
    default:
      return {has_elements ? QString::number(output.cosine, 'f', 6) : QString()};
  }
}

}  // namespace tare::ui
