// Reading JSON that a user wrote. The errors speak of the file as "it".
#pragma once

#include <string_view>

#include <nlohmann/json.hpp>

namespace tare {

nlohmann::json parse_json(std::string_view text);

/// For valid JSON. The parser would let the last one win without a word.
void refuse_repeated_keys(std::string_view text);

}  // namespace tare
