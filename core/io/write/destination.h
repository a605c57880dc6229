// Examines the folder that a save writes to. It refuses a save that would damage another model, and
// lists the old data files that can be deleted afterwards.
#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/io/write/data_readers.h"
#include "core/io/write/write_plan.h"

namespace tare {

class Destination {
 public:
  /// The plans have one folder and the same data files, and must outlive this.
  Destination(std::span<const WritePlan> plans, Progress& progress);

  /// Throws an Error that says why the plans cannot be saved here. Changes nothing.
  void check();

  struct OldData {
    /// The replaced models' own data files that nothing will read, and interim files.
    std::vector<std::string> needless;
    /// Sentences about models other than the sources that are replaced, and about data files that
    /// stay since they may serve another model.
    std::vector<std::string> notes;
  };
  OldData old_data();

  /// Of these names, the files that are the targets' own and that no model reads even now.
  std::vector<std::string> unread(const std::vector<std::string>& names) const;

 private:
  void note_replaced_data(const WritePlan& plan);
  void check_entry(const std::string& name);
  bool is_own(const std::string& name) const;

  std::span<const WritePlan> plans_;
  std::filesystem::path folder_;
  Progress& progress_;
  /// The models that stay.
  DataReaders bystanders_;
  /// The locations that the models now at the targets read.
  std::set<std::string> replaced_data_;
  /// The targets that hold a model which is not the source of their plan.
  std::vector<std::string> other_models_;
};

std::vector<std::filesystem::path> targets_of(std::span<const WritePlan> plans);
/// True also for a link that leads nowhere.
bool entry_exists(const std::filesystem::path& path);

}  // namespace tare
