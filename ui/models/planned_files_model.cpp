#include "ui/models/planned_files_model.h"

#include "ui/common/text.h"

namespace tare::ui {

PlannedFilesModel::PlannedFilesModel(QObject* parent)
    : GroupedModel({{tr("File")}, {tr("Status")}, {tr("Size"), true}, {tr("Bytes"), true}},
                   parent) {}

void PlannedFilesModel::set_files(std::vector<FileToWrite> files) {
  beginResetModel();
  files_ = std::move(files);
  endResetModel();
}

Cell PlannedFilesModel::cell(Place place, int column) const {
  const FileToWrite& file = files_[place.group];
  switch (column) {
    case 0:
      return {display(file.name)};
    case 1:
      return file.replaces ? Cell{tr("replaced"), {}, &Theme::warning}
                           : Cell{tr("new"), {}, &Theme::muted};
    case 2:
      return size_cell(file.bytes);
    default:
      return {count_text(file.bytes), {}, &Theme::muted};
  }
}

}  // namespace tare::ui
