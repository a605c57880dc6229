// Gives the runtime a snapshot without writing its weights again. The file that it gets holds the
// graph, and points to each large weight where that already lies: in the source's model file or
// data file. A weight that is computed, such as a quantized one, is written once and then serves
// every later snapshot that has it.
#pragma once

#include <filesystem>
#include <map>

#include "core/base/progress.h"
#include "core/ir/model.h"

namespace tare {

struct ModelFile {
  std::filesystem::path path;
  /// Its weights' locations count from the root of the file system, and not from its own folder.
  bool points_from_root = false;
};

class ModelFiles {
 public:
  explicit ModelFiles(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// The model's own file, if that holds it and is small. Otherwise one that lasts until the next
  /// call.
  ModelFile file_of(const Snapshot& model, Progress& progress);

 private:
  struct Written {
    std::weak_ptr<const Payload> payload;
    std::filesystem::path path;
  };

  std::vector<Entry> locate(const PayloadPtr& payload, Progress& progress);

  std::filesystem::path folder_;
  /// By the payload's serial number.
  std::map<uint64_t, Written> written_;
};

}  // namespace tare
