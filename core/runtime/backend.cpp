#include "core/runtime/backend.h"

#include <algorithm>

namespace tare {

std::optional<std::string> fault_in(const std::function<void()>& run) {
  try {
    run();
    return std::nullopt;
  } catch (const ModelRejected& error) {
    return error.what();
  } catch (const BackendCrashed& error) {
    return error.what();
  } catch (const BackendHung& error) {
    return error.what();
  }
}

TensorPtr array_named(const NamedArrays& arrays, std::string_view name) {
  const auto found = std::ranges::find(arrays, name, &NamedArrays::value_type::first);
  return found == arrays.end() ? nullptr : found->second;
}

}  // namespace tare
