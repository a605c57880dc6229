// Knows which models would lose weights if an entry of a folder were replaced or removed.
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
  /// Speaks for the models in `folder`, whatever their names, but for those at `ignored`. They are
  /// opened when first needed.
  DataReaders(std::filesystem::path folder, std::vector<std::filesystem::path> ignored,
              Progress& progress)
      : folder_(std::move(folder)), ignored_(std::move(ignored)), progress_(progress) {}

  /// Also speaks for this model, wherever it lies.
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
