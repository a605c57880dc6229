#include "tests/fuzz/targets.h"

namespace tare::fuzz {

std::filesystem::path regressions_folder() {
  return TARE_REGRESSIONS;
}

}  // namespace tare::fuzz
