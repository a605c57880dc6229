// What the names of inputs and outputs tell.
#pragma once

#include <algorithm>
#include <cctype>
#include <string>
#include <string_view>

namespace tare {

/// Whether the name holds one of these parts, which are in lower case, in any letter case.
inline bool mentions(std::string name, std::initializer_list<std::string_view> parts) {
  for (char& letter : name)
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return std::ranges::any_of(parts,
                             [&](auto part) { return name.find(part) != std::string::npos; });
}

}  // namespace tare
