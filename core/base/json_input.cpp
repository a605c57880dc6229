#include "core/base/json_input.h"

#include <set>
#include <string>
#include <vector>

#include "core/base/error.h"

namespace tare {

nlohmann::json parse_json(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    fail("it is encoded as UTF-16; save it as UTF-8");
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::exception& error) {
    // The message opens with the library's own tag, and may go on to quote much of the file.
    const std::string_view message = error.what();
    fail("it is not valid JSON: {}", message.substr(message.find("] ") + 2, 240));
  }
}

void refuse_repeated_keys(std::string_view text) {
  using Event = nlohmann::json::parse_event_t;
  std::vector<std::set<std::string>> open_objects;
  std::ignore = nlohmann::json::parse(text, [&](int /*depth*/, Event event, nlohmann::json& key) {
    if (event == Event::object_start) open_objects.emplace_back();
    if (event == Event::object_end) open_objects.pop_back();
    if (event == Event::key && !open_objects.back().insert(key.get<std::string>()).second)
      fail("the key \"{}\" is given twice", key.get<std::string>());
    return true;
  });
}

}  // namespace tare
