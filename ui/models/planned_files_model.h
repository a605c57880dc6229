// The files that a save would write, with their exact sizes.
#pragma once

#include <QCoreApplication>

#include "ui/models/grouped_model.h"

namespace tare::ui {

struct FileToWrite {
  std::string name;
  uint64_t bytes = 0;
  /// A file of that name is there already.
  bool replaces = false;
};

class PlannedFilesModel : public GroupedModel {
  Q_DECLARE_TR_FUNCTIONS(PlannedFilesModel)

 public:
  explicit PlannedFilesModel(QObject* parent);

  void set_files(std::vector<FileToWrite> files);
  const std::vector<FileToWrite>& files() const { return files_; }

 protected:
  int group_count() const override { return static_cast<int>(files_.size()); }
  Cell cell(Place place, int column) const override;

 private:
  std::vector<FileToWrite> files_;
};

}  // namespace tare::ui
