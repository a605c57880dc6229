// Models with data files.
#pragma once

#include <string>
#include <vector>

#include "tests/support/models.h"

namespace tare::testing {

struct StoredWeight {
  std::string location;
  uint64_t offset = 0;
  uint64_t floats = 1024;
  bool read = true;
};

/// Writes a model that concatenates these external weights, named w0, w1 and so on.
void write_external_model(const std::filesystem::path& path,
                          const std::vector<StoredWeight>& weights);
/// `count` floats that count up from `first`.
std::string counting_floats(size_t count, float first = 0);
Snapshot open_model(const std::filesystem::path& path);
/// Saves, and returns the notes.
std::vector<std::string> save_model(const Snapshot& model, const std::filesystem::path& path);
std::string weight_data(const Snapshot& model, std::string_view name);

}  // namespace tare::testing
