// The save commands as tests call them: a failure is thrown.
#pragma once

#include "core/commands/save.h"

namespace tare::testing {

inline commands::SaveResult thrown_if_failed(commands::SaveResult result) {
  result.throw_if_failed();
  return result;
}

inline commands::SaveOptions verifying(const VerifyOptions& options = {}) {
  return {.verify = commands::Verify::always, .verification = options};
}

inline commands::SaveResult save_verified(const Snapshot& original, const Outcome& outcome,
                                          const VerifyOptions& options, Progress& progress) {
  return thrown_if_failed(
      run(commands::SaveRequest{History(original).after(outcome), outcome.plan, verifying(options)},
          progress));
}

inline commands::SaveResult save_combination(const Combination& combination, Progress& progress,
                                             const commands::SaveOptions& options = {}) {
  return thrown_if_failed(run(commands::SaveCombinationRequest{combination, options}, progress));
}

}  // namespace tare::testing
