#include "app/cli/values.h"

#include <charconv>
#include <cmath>

#include "core/base/error.h"
#include "core/io/npy.h"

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

VerifyOptions verify_options(const TrialArguments& arguments, const Model& model) {
  VerifyOptions options{.sizes = parse_sizes(arguments.dims), .tolerance = arguments.tolerance};
  require_open_dimensions(model, options.sizes);
  if (!std::isfinite(options.tolerance.value_or(0)) || options.tolerance.value_or(0) < 0)
    fail<UsageError>("--tolerance takes a number from 0");
  for (const std::string& text : arguments.input_files) {
    std::error_code ignored;
    const size_t equals =
        std::filesystem::exists(text, ignored) ? std::string::npos : text.find('=');
    if (equals == std::string::npos) {
      std::ranges::move(read_arrays(text), std::back_inserter(options.inputs));
    } else {
      options.inputs.emplace_back(text.substr(0, equals), read_npy(text.substr(equals + 1)));
    }
  }
  return options;
}

}  // namespace tare::cli
