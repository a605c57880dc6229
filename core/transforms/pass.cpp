#include "core/transforms/pass.h"

#include <array>

namespace tare {

std::string_view fidelity_name(Fidelity fidelity) {
  constexpr std::array names{"exact", "rounding", "lossy"};
  return names[static_cast<size_t>(fidelity)];
}

}  // namespace tare
