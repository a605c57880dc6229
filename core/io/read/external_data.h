// Opens the data files that a model's tensors point to. A location comes from an untrusted file, so
// it is checked first: a model must not be able to read arbitrary files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/ir/model.h"

namespace tare {

class ExternalData {
 public:
  /// Adds each data file to `origin`, and with `allow_missing` also what is absent.
  ExternalData(Origin& origin, bool allow_missing);

  /// The bytes that a tensor's entries point to. `size` is what its type and shape need, if known.
  PayloadPtr payload(const std::string& tensor, const std::vector<Entry>& entries,
                     std::optional<uint64_t> size);

 private:
  struct Slot {
    SourceFilePtr file;
    /// Why a file cannot be had, or all of it.
    std::string problem;
  };

  Slot& slot(const std::string& location);
  std::filesystem::path resolve(const std::string& location) const;
  void report(Slot& slot, std::string problem);

  Origin& origin_;
  bool allow_missing_;
  std::unordered_map<std::string, Slot*> by_location_;
  std::unordered_map<std::string, Slot> by_real_path_;
};

}  // namespace tare
