#include "ui/models/folder_rows_model.h"

#include "core/report/folder_report.h"
#include "core/report/result_summary.h"
#include "ui/common/text.h"

namespace tare::ui {

FolderRowsModel::FolderRowsModel(QObject* parent)
    : GroupedModel({{tr("File")},
                    {tr("Before"), true},
                    {tr("After"), true},
                    {tr("Change"), true},
                    {tr("Error"), true},
                    {tr("Speed"), true},
                    {tr("Result"), false, Qt::ElideRight}},
                   parent) {}

void FolderRowsModel::set_result(commands::FolderResult result) {
  // While a run fills the rows in, the user keeps their place.
  const bool has_same_rows = result.rows.size() == result_.rows.size();
  if (!has_same_rows) beginResetModel();
  result_ = std::move(result);
  has_same_rows ? refresh_cells() : endResetModel();
}

QString FolderRowsModel::remarks(int row) const {
  QStringList lines;
  for (const std::string& text : row_sentences(result_.rows[row])) lines << display(text);
  return lines.join('\n');
}

Cell FolderRowsModel::cell(Place place, int column) const {
  using Status = commands::FolderRow::Status;
  const commands::FolderRow& row = result_.rows[place.group];
  const bool is_saved = row.status == Status::saved;
  const bool ran = is_saved && row.verification;
  switch (column) {
    case file_field: {
      const std::filesystem::path& file = row.destination.empty() ? row.source : row.destination;
      return {file_name(file), display(file.string())};
    }
    case before_field:
      return row.before_bytes > 0 ? size_cell(row.before_bytes) : Cell();
    case after_field:
      return is_saved ? size_cell(row.after_bytes) : Cell();
    case change_field:
      return {is_saved ? change_text(row.before_bytes, row.after_bytes) : QString()};
    case error_field:
      return {ran ? display(error_label(*row.verification)) : QString()};
    case speed_field:
      return {ran ? display(speed_label(*row.verification)) : QString()};
    default:
      return {display(row.needs_overwrite  ? row.reason
                      : row.reason.empty() ? status_label(row)
                                           : status_label(row) + ": " + row.reason),
              remarks(place.group),
              row.status == Status::failed ? &Theme::danger
              : !is_saved                  ? &Theme::muted
              : row.is_verified()          ? &Theme::good
                                           : &Theme::warning};
  }
}

}  // namespace tare::ui
