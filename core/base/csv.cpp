#include "core/base/csv.h"

#include "core/base/text.h"

namespace tare {

std::string csv_field(std::string_view text) {
  constexpr std::string_view formula_starts = "=+-@";
  const bool quoted = text.find_first_of(",;\"") != std::string_view::npos;
  std::string field = quoted ? "\"" : "";
  bool at_start = true;
  for (const char letter : printable(text)) {
    if (at_start && formula_starts.find(letter) != std::string_view::npos) field += '\'';
    field.append(letter == '"' ? 2 : 1, letter);
    // In many countries a spreadsheet splits lines at semicolons, and then misreads the quotes.
    at_start = letter == ';' || (at_start && (letter == ' ' || letter == '"'));
  }
  return quoted ? field + '"' : field;
}

}  // namespace tare
