#include "core/runtime/backend.h"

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

}  // namespace tare
