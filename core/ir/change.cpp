#include "core/ir/change.h"

#include <array>

namespace tare {

std::string_view action_name(Change::Action action) {
  constexpr std::array names{"removed", "added", "changed", "moved", "skipped"};
  return names[static_cast<size_t>(action)];
}

std::string_view subject_name(Change::Subject subject) {
  constexpr std::array names{"node",       "weight",       "value",         "function",
                             "value info", "opset import", "metadata field"};
  return names[static_cast<size_t>(subject)];
}

}  // namespace tare
