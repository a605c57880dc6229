// Cells for spreadsheets, which would run a name such as "=1+1" as a formula.
#pragma once

#include <string>
#include <string_view>

namespace tare {

/// printable() text, with an apostrophe before whatever could start a formula, and in quotes if
/// it needs them. Serves comma- and tab-separated lines alike.
std::string csv_field(std::string_view text);

}  // namespace tare
