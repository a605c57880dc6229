// For the files of this folder that write JSON.
#pragma once

#include <string>
#include <vector>

#include <nlohmann/json.hpp>

namespace tare {

using Json = nlohmann::ordered_json;

/// Names need not be UTF-8, and ASCII output keeps their control characters off a terminal.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

class Model;
struct LossyChoice;
struct Outcome;
struct Pass;
struct PrecisionReport;
struct Totals;
struct Verification;

Json pass_names_json(const std::vector<const Pass*>& passes);
/// What each pass changed and skipped.
Json passes_json(const Outcome& outcome);
Json precision_json(const PrecisionReport& report);
Json needs_json(const Model& model);
Json lossy_json(const std::vector<LossyChoice>& choices);
Json totals_json(const Totals& totals);
Json verification_json(const Verification& verification);

}  // namespace tare
