#include "core/commands/measure.h"

namespace tare::commands {

Verification run(const VerifyRequest& request, Progress& progress) {
  if (!request.other) return verify(request.history, request.options, progress);
  return verify(request.history.model(), request.other, Fidelity::rounding, request.options,
                progress);
}

}  // namespace tare::commands
