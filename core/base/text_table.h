// Aligned columns for a terminal. Cells are made printable, so any text may go in.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tare {

class TextTable {
 public:
  /// One letter a column: 'l' or 'r'.
  explicit TextTable(std::string alignment) : alignment_(std::move(alignment)) {}

  void add(std::vector<std::string> cells);
  std::string render(std::string_view indent = "  ") const;

 private:
  std::string alignment_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace tare
