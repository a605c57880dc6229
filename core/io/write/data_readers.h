// Finds out which models read a data file, so that a save never replaces or removes the weights of
// another model in the same folder.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

class DataReaders {
 public:
  /// Considers every model in `folder`, whatever its name, except those at `ignored`. They are
  /// opened when first needed.
  DataReaders(std::filesystem::path folder, std::vector<std::filesystem::path> ignored,
              Progress& progress)
      : folder_(std::move(folder)), ignored_(std::move(ignored)), progress_(progress) {}

  /// Also considers this model, which may be in another folder.
  void add(const Origin& origin);
  /// The file name of a model that reads the entry of this name, or "".
  std::string reader_of(const std::string& name);
  /// The same among the added models only.
  std::string added_reader_of(const std::string& name) const;

 private:
  void add_neighbours();

  std::filesystem::path folder_;
  std::vector<std::filesystem::path> ignored_;
  Progress& progress_;
  bool has_neighbours_ = false;
  std::map<std::string, std::string> readers_;
};

}  // namespace tare
