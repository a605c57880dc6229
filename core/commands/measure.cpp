#include "core/commands/measure.h"

#include <algorithm>

#include "core/edits/extract.h"
#include "core/io/write/destination_rules.h"
#include "core/io/write/report_file.h"
#include "core/ir/queries.h"
#include "core/tensor/numbers.h"

namespace tare::commands {
namespace {

/// Settles the trial's samples. Unlike a verification, these commands have no answer without a run.
Recording start(Trial& trial, const RunPlan& plan) {
  trial.progress().begin("Running the model");
  try {
    return trial.start(plan, false);
  } catch (const LoadRejected& rejection) {
    fail("the model does not load in ONNX Runtime: {}", rejection.what());
  } catch (const ModelRejected& rejection) {
    fail("the model does not run in ONNX Runtime on {}: {}",
         trial.has_given_inputs() ? "these inputs" : "generated inputs", rejection.what());
  }
}

/// One for each time that a value was computed.
NamedArrays arrays_of(const std::string& name, const std::vector<TensorPtr>& hits) {
  NamedArrays arrays;
  for (const TensorPtr& hit : hits)
    arrays.emplace_back(hits.size() == 1 ? name : fmt::format("{}[{}]", name, arrays.size()), hit);
  return arrays;
}

}  // namespace

Verification run(const VerifyRequest& request, Progress& progress) {
  if (!request.other) return verify(request.history, request.options, progress);
  return verify(request.history.model(), request.other,
                request.options.max_error ? Fidelity::lossy : Fidelity::rounding, request.options,
                progress);
}

ProfileResult run(const ProfileRequest& request, Progress& progress) {
  Trial trial(request.models.at(0), request.options, progress);
  start(trial, {.session = {.optimizing = false}, .sample = 0, .wants_outputs = false});
  ProfileResult result{.threads = request.threads};
  for (const Snapshot& model : request.models) {
    const auto fault =
        fault_in([&] { result.profiles.push_back(profile_model(trial, model, request.threads)); });
    if (fault)
      fail("{} does not run in ONNX Runtime: {}", model->origin().path.filename().string(), *fault);
  }
  return result;
}

ValuesResult run(const ValuesRequest& request, Progress& progress) {
  const Model& model = *request.model;
  if (request.destination) {
    require_unread(*request.destination, input_files(request.options.inputs));
    check_report_target(*request.destination, model.origin(), progress);
  }
  std::vector<ValueId> values = find_values(model, request.names);
  values.insert(values.end(), request.values.begin(), request.values.end());
  RunPlan plan{.wants_outputs = values.empty()};
  if (request.first_sample_only || !request.options.inputs.is_given()) plan.sample = 0;
  for (const ValueId value : values) {
    const auto has_it = [&](const Tap& tap) { return tap.value == value; };
    if (std::ranges::none_of(plan.session.taps, has_it))
      plan.session.taps.push_back({.value = value, .keeps_values = true});
  }
  Trial trial(request.model, request.options, progress);
  Recording recording = start(trial, plan);
  recording.runs.resize(plan.sample ? 1 : trial.given_count());

  ValuesResult result{.has_given_inputs = trial.has_given_inputs(),
                      .sizes = trial.sizes(),
                      .destination = request.destination};
  NamedArrays all;
  std::set<std::string> prefixes;
  for (size_t sample = 0; sample < recording.runs.size(); ++sample) {
    const SampleRun& done = recording.runs[sample];
    NamedArrays arrays = done.outputs;
    for (size_t tap = 0; tap < done.taps.size(); ++tap) {
      std::ranges::move(
          arrays_of(model.value(plan.session.taps[tap].value).name, done.taps[tap].values),
          std::back_inserter(arrays));
    }
    std::string prefix = std::filesystem::path(trial.samples()[sample].name).stem();
    if (prefix.empty() || !prefixes.insert(prefix).second) prefix += fmt::format("#{}", sample);
    for (auto& [name, tensor] : arrays)
      all.emplace_back(recording.runs.size() > 1 ? fmt::format("{}/{}", prefix, name) : name,
                       tensor);
  }
  for (size_t tap = 0; tap < plan.session.taps.size(); ++tap) {
    if (std::ranges::all_of(recording.runs,
                            [&](const SampleRun& done) { return done.taps[tap].hits == 0; }))
      result.never_computed.push_back(model.value(plan.session.taps[tap].value).name);
  }
  for (const auto& [name, tensor] : all) {
    result.arrays.push_back({name, tensor});
    if (is_numeric(*tensor)) result.arrays.back().statistics = statistics_of(*tensor, progress);
  }
  if (request.destination) write_npz(all, *request.destination, progress);
  return result;
}

}  // namespace tare::commands
