#include "core/base/text.h"

#include <array>
#include <cmath>

#include <fmt/format.h>

namespace tare {
namespace {

struct Character {
  uint32_t code = 0;
  size_t length = 0;  ///< 0 if the bytes are not UTF-8.
};

Character first_character(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const size_t length = lead >= 0xF0 ? 4 : lead >= 0xE0 ? 3 : 2;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return {};
  uint32_t code = lead & (0xFFU >> (length + 1));
  for (size_t i = 1; i < length; ++i) {
    const auto byte = static_cast<uint8_t>(text[i]);
    if ((byte & 0xC0) != 0x80) return {};
    code = code << 6 | (byte & 0x3FU);
  }
  constexpr std::array<uint32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  if (code < least[length] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) return {};
  return {code, length};
}

bool controls_display(uint32_t code) {
  return code < 0x20 || (code >= 0x7F && code <= 0x9F) || (code >= 0x2028 && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

size_t character_length(std::string_view text) {
  return std::max<size_t>(1, first_character(text).length);
}

}  // namespace

std::string format_bytes(uint64_t bytes) {
  if (bytes < 1000) return fmt::format("{} B", bytes);
  constexpr std::array units{"kB", "MB", "GB", "TB", "PB", "EB"};
  double amount = static_cast<double>(bytes) / 1000;
  size_t unit = 0;
  for (; amount >= 999.95; ++unit) amount /= 1000;
  return fmt::format("{:.{}f} {}", amount, unit >= 2 && amount < 99.995 ? 2 : 1, units[unit]);
}

std::string format_count(uint64_t count) {
  std::string digits = std::to_string(count);
  for (size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return digits;
}

std::string counted(uint64_t count, std::string_view noun, std::string_view plural) {
  if (count == 1) return fmt::format("1 {}", noun);
  if (plural.empty()) return fmt::format("{} {}s", format_count(count), noun);
  return fmt::format("{} {}", format_count(count), plural);
}

std::string format_change(uint64_t before, uint64_t after) {
  if (before == after) return "0%";
  if (before == 0) return "new";
  const double percent = (static_cast<double>(after) / static_cast<double>(before) - 1) * 100;
  if (std::abs(percent) < 0.005) return "about 0%";
  if (std::abs(percent) < 0.095) return fmt::format("{:+.2f}%", percent);
  const bool needs_decimal = std::abs(percent) < 9.95 || (percent < -99.5 && after > 0);
  return fmt::format("{:+.{}f}%", percent, needs_decimal ? 1 : 0);
}

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const auto [code, length] = first_character(text);
    if (length > 0 && !controls_display(code)) {
      result += text.substr(0, length);
    } else if (length > 1) {
      result += fmt::format("\\u{:04x}", code);
    } else if (text[0] == '\n') {
      result += "\\n";
    } else {
      result += fmt::format("\\x{:02x}", static_cast<uint8_t>(text[0]));
    }
    text.remove_prefix(std::max<size_t>(1, length));
  }
  return result;
}

bool matches_glob(std::string_view glob, std::string_view name) {
  // Only the last star is ever revisited, which keeps this from going exponential.
  size_t after_star = std::string_view::npos;
  size_t star_end = 0;
  size_t g = 0;
  for (size_t n = 0; n < name.size();) {
    const size_t literal = g + 1 < glob.size() && glob[g] == '\\' ? g + 1 : g;
    if (g < glob.size() && glob[g] == '*') {
      after_star = ++g;
      star_end = n;
    } else if (g < glob.size() && glob[g] == '?') {
      ++g;
      n += character_length(name.substr(n));
    } else if (g < glob.size() && glob[literal] == name[n]) {
      g = literal + 1;
      ++n;
    } else if (after_star != std::string_view::npos) {
      g = after_star;
      n = star_end += character_length(name.substr(star_end));
    } else {
      return false;
    }
  }
  return glob.find_first_not_of('*', g) == std::string_view::npos;
}

}  // namespace tare
