// The subcommands that run models.

#include "app/cli/commands.h"
#include "core/report/measure_report.h"
#include "core/report/verify_report.h"

namespace tare::cli {

ExitStatus run_verify(const VerifyArguments& arguments, Console& console) {
  const Snapshot original = console.open(arguments.left);
  const commands::VerifyRequest request{History(original), console.open(arguments.right),
                                        verify_options(arguments.trial, {&original, 1})};
  const Verification found = run(request, console.progress());
  console.print(arguments.json ? to_json(found) : to_text(found));
  if (found.verdict == Verification::Verdict::not_verified) fail("not verified: {}", found.reason);
  return found.verdict == Verification::Verdict::passed ? done : different;
}

ExitStatus run_model(const RunArguments& arguments, Console& console) {
  const Snapshot model = console.open(arguments.model);
  const VerifyOptions options = verify_options(arguments.trial, {&model, 1});
  const commands::ValuesResult result =
      run(commands::ValuesRequest{.model = model,
                                  .names = arguments.values,
                                  .options = static_cast<const TrialOptions&>(options),
                                  .destination = arguments.output},
          console.progress());
  if (arguments.output) console.note_saved();
  console.print(arguments.json ? to_json(result) : to_text(result));
  return done;
}

ExitStatus run_profile(const ProfileArguments& arguments, Console& console) {
  std::vector<Snapshot> models{console.open(arguments.model)};
  if (arguments.other) models.push_back(console.open(*arguments.other));
  const VerifyOptions options = verify_options(arguments.trial, models);
  const commands::ProfileResult result =
      run(commands::ProfileRequest{models, static_cast<const TrialOptions&>(options),
                                   arguments.threads},
          console.progress());
  console.print(arguments.json ? to_json(result) : to_text(result));
  return done;
}

}  // namespace tare::cli
