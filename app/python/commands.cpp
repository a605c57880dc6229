#include "app/python/commands.h"

#include "core/commands/goals.h"
#include "core/io/write/report_file.h"
#include "core/report/check_report.h"
#include "core/report/combine_report.h"
#include "core/report/diff_report.h"
#include "core/report/duplicates_report.h"
#include "core/report/folder_report.h"
#include "core/report/inspect_page.h"
#include "core/report/measure_report.h"
#include "core/report/optimize_report.h"
#include "core/report/verify_report.h"

namespace tare::python {
namespace {

using namespace commands;

void describe_result(Call& call, const auto& result) {
  call.reply.text = tare::to_text(result);
  call.reply.json = tare::to_json(result);
}

void warn_of_unmatched(Call& call, const Names& globs) {
  for (const std::string& glob : globs)
    call.reply.warnings.push_back(fmt::format("--keep \"{}\" matches no weight or node", glob));
}

void describe_save(Call& call, const auto& result) {
  Reply& reply = call.reply;
  describe_result(call, result);
  warn_of_unmatched(call, result.unmatched);
  const SaveResult& save = result.save;
  if (save.failure.empty()) return;
  reply.fault = save.status == SaveResult::Status::needs_consent ? Fault::needs_consent
                : save.status == SaveResult::Status::different   ? Fault::different
                                                                 : Fault::refused;
  reply.failure = save.failure;
  reply.failure_number = save.failure_number;
}

void combine(Call& call, Combination::Kind kind, const std::vector<Snapshot>& models, Job job,
             const OutputChoices& output) {
  job.save.verification = verify_options(output.trial, models);
  describe_save(call,
                run(CombineRequest{kind, models, job.recipe, output.path, job.storage, job.save},
                    call.progress));
}

}  // namespace

void optimize_model(Call& call, const Path& source, const RecipeChoices& recipe,
                    const OutputChoices& output, const std::optional<Path>& recipe_file,
                    bool lists_changes) {
  Job job = prepare(recipe, output);
  const Snapshot model = call.open(source);
  job.save.verification = verify_options(output.trial, {&model, 1});
  OptimizeResult result = run(OptimizeRequest{.history = History(model),
                                              .recipe = job.recipe,
                                              .destination = output.path,
                                              .storage = job.storage,
                                              .save = job.save,
                                              .recipe_file = recipe_file,
                                              .calibrates_on_all = output.no_verify},
                              call.progress);
  if (!result.recipe_failure.empty())
    call.reply.warnings.push_back("the model is saved, but not the recipe: " +
                                  result.recipe_failure);
  if (!lists_changes) {
    for (PassReport& report : result.outcome.passes) report.changes = report.skips = {};
  }
  describe_save(call, result);
}

void optimize_all(Call& call, const std::vector<Path>& sources, const RecipeChoices& recipe,
                  const OutputChoices& output, bool writes_variants) {
  const FolderResult result =
      run(folder_request(sources, recipe, output, writes_variants), call.progress);
  warn_of_unmatched(call, result.unmatched);
  describe_result(call, result);
}

void price_recipe(Call& call, const Path& source, const RecipeChoices& recipe) {
  const Job job = make_job(recipe, {});
  const PriceResult price =
      run(PriceRequest{call.open(source), job.recipe, optimized_path(source)}, call.progress);
  call.reply.json = fmt::format(R"({{"input_bytes": {}, "output_bytes": {}}})", price.before_bytes,
                                price.after_bytes);
}

void extract_part(Call& call, const Path& source, const Names& inputs, const Names& outputs,
                  const Path& destination) {
  describe_save(
      call, run(ExtractRequest{call.open(source), inputs, outputs, destination}, call.progress));
}

void merge_decoders(Call& call, const Path& no_past, const Path& with_past,
                    const RecipeChoices& recipe, const OutputChoices& output) {
  const Job job = prepare(recipe, output);
  combine(call, Combination::Kind::merge, {call.open(no_past), call.open(with_past)}, job, output);
}

void share_weights(Call& call, const std::vector<Path>& sources, const RecipeChoices& recipe,
                   const OutputChoices& output) {
  const Job job = prepare(recipe, output);
  combine(call, Combination::Kind::share, call.open_all(sources), job, output);
}

void inspect_model(Call& call, const Path& source, const Names& dims,
                   const std::optional<Path>& page) {
  const InputSizes sizes = parse_sizes(dims);
  const Snapshot model = call.open(source);
  if (page) check_report_target(*page, model->origin(), call.progress);
  const InspectResult result = run(InspectRequest{model, sizes}, call.progress);
  if (page) write_report(*page, to_html(result), model->origin(), call.progress);
  describe_result(call, result);
}

void check_model(Call& call, const Path& source, const std::string& target, bool finds_cures) {
  const Target& table = find_target(target);
  describe_result(call, run(CheckRequest{call.open(source), &table, finds_cures}, call.progress));
}

void diff_models(Call& call, const Path& left, const Path& right) {
  describe_result(call, run(DiffRequest{call.open(left), call.open(right)}, call.progress));
}

void find_duplicates(Call& call, const std::vector<Path>& sources) {
  describe_result(call, run(DuplicatesRequest{call.open_all(sources)}, call.progress));
}

void verify_models(Call& call, const Path& left, const Path& right, const TrialChoices& trial) {
  const Snapshot original = call.open(left);
  describe_result(call, run(VerifyRequest{History(original), call.open(right),
                                          verify_options(trial, {&original, 1})},
                            call.progress));
}

void run_model(Call& call, const Path& source, const Names& values, const TrialChoices& trial,
               const Path& destination) {
  const Snapshot model = call.open(source);
  const VerifyOptions options = verify_options(trial, {&model, 1});
  describe_result(call, run(ValuesRequest{.model = model,
                                          .names = values,
                                          .options = static_cast<const TrialOptions&>(options),
                                          .destination = destination},
                            call.progress));
}

void profile_models(Call& call, const std::vector<Path>& sources, const TrialChoices& trial,
                    int threads) {
  std::vector<Snapshot> models;
  models.reserve(sources.size());
  for (const Path& source : sources) models.push_back(call.open(source));
  const VerifyOptions options = verify_options(trial, models);
  describe_result(call,
                  run(ProfileRequest{models, static_cast<const TrialOptions&>(options), threads},
                      call.progress));
}

}  // namespace tare::python
