#pragma once

namespace tare {

bool standard_error_is_terminal();

}  // namespace tare
