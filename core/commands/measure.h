// The commands that run models.
#pragma once

#include "core/pipeline/verify.h"

namespace tare::commands {

struct VerifyRequest {
  /// Without `other`, its model is compared with the one that was opened.
  History history;
  /// A model of unknown making, to compare with the history's.
  Snapshot other;
  VerifyOptions options;
};

Verification run(const VerifyRequest& request, Progress& progress);

}  // namespace tare::commands
