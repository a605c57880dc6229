// The table of a folder's results: each file with its size, error, speed and verdict.
#pragma once

#include <QCoreApplication>

#include "core/commands/folder.h"
#include "ui/models/grouped_model.h"

namespace tare::ui {

class FolderRowsModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(FolderRowsModel)

 public:
  enum Field : uint8_t {
    file_field,
    before_field,
    after_field,
    change_field,
    error_field,
    speed_field,
    result_field,
  };

  explicit FolderRowsModel(QObject* parent);

  void set_result(commands::FolderResult result);
  const commands::FolderResult& result() const { return result_; }
  /// The row's verdict or failure, and its notes, each on a line.
  QString remarks(int row) const;

 protected:
  int group_count() const override { return static_cast<int>(result_.rows.size()); }
  Cell cell(Place place, int column) const override;

 private:
  commands::FolderResult result_;
};

}  // namespace tare::ui
