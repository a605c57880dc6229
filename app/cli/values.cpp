#include "app/cli/values.h"

#include <charconv>

#include "core/base/error.h"

namespace tare::cli {

InputSizes parse_sizes(const std::vector<std::string>& assignments) {
  InputSizes sizes;
  for (const std::string& text : assignments) {
    const size_t equals = text.rfind('=');
    const char* end = text.data() + text.size();
    int32_t size = -1;
    if (equals == std::string::npos ||
        std::from_chars(text.data() + equals + 1, end, size).ptr != end || size < 0) {
      fail<UsageError>("--dim takes NAME=N, such as batch=4, and not \"{}\"", text);
    }
    sizes[text.substr(0, equals)] = size;
  }
  return sizes;
}

}  // namespace tare::cli
