// Turning numbers and untrusted names into text for people.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace tare {

/// A decimal size: "512 B", "4.1 kB", "391.4 MB".
std::string format_bytes(uint64_t bytes);
/// "24,606".
std::string format_count(uint64_t count);
/// "1 node", "1,412 nodes". Give `plural` when adding an s does not form it.
std::string counted(uint64_t count, std::string_view noun, std::string_view plural = {});
/// The change from one amount to another: "-70%", "+0.4%", "0%".
std::string format_change(uint64_t before, uint64_t after);

/// `text` on one line, with control characters, direction overrides and invalid UTF-8 escaped.
std::string printable(std::string_view text);

/// Matches the whole name; `*` is any run, `?` any character, and a backslash escapes.
bool matches_glob(std::string_view glob, std::string_view name);

}  // namespace tare
