#include "app/cli/commands.h"
#include "app/cli/values.h"
#include "core/commands/measure.h"
#include "core/report/verify_report.h"

namespace tare::cli {

ExitStatus run_verify(const VerifyArguments& arguments, Console& console) {
  const Snapshot original = console.open(arguments.left);
  const Snapshot result = console.open(arguments.right);
  const Verification found =
      run(commands::VerifyRequest{History(original), result,
                                  verify_options(arguments.trial, {&original, 1})},
          console.progress());
  console.print(arguments.json ? to_json(found) : to_text(found));
  if (found.verdict == Verification::Verdict::not_verified) fail("not verified: {}", found.reason);
  return found.verdict == Verification::Verdict::passed ? done : different;
}

}  // namespace tare::cli
