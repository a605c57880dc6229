#include <algorithm>
#include <fstream>
#include <sstream>

#include "tests/support/models.h"

namespace tare::testing {

namespace fs = std::filesystem;

std::vector<std::string> TempFolder::names() const {
  std::vector<std::string> found;
  for (const auto& entry : fs::directory_iterator(path())) found.push_back(entry.path().filename());
  std::ranges::sort(found);
  return found;
}

uint64_t TempFolder::bytes() const {
  uint64_t total = 0;
  for (const auto& entry : fs::recursive_directory_iterator(path())) {
    if (entry.is_regular_file()) total += entry.file_size();
  }
  return total;
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

void write_file(const fs::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes)) throw std::runtime_error("cannot write " + path.string());
}

fs::path program(std::string_view name) {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "bin" / name;
}

}  // namespace tare::testing
