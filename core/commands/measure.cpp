#include "core/commands/measure.h"

#include <algorithm>

#include "core/edits/extract.h"
#include "core/io/write/destination_rules.h"
#include "core/io/write/report_file.h"
#include "core/ir/model_builder.h"
#include "core/ir/queries.h"
#include "core/shapes/facts.h"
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

/// Branches may each have a value of one name.
std::vector<ValueId> values_asked_for(const ValuesRequest& request) {
  const Model& model = *request.model;
  std::vector<ValueId> values = request.values;
  for (const ValueId first : find_values(model, request.names, Namesakes::any)) {
    for (ValueId value{0}; value.index < model.value_limit(); ++value.index) {
      const bool is_named =
          model.value(first).graph == main_graph
              ? value == first
              : model.contains(value) && model.value(value).name == model.value(first).name;
      if (is_named && std::ranges::count(values, value) == 0) values.push_back(value);
    }
  }
  return values;
}

/// A tap takes only tensors, so a sequence or a map is made an output.
Snapshot with_taps_for(const Snapshot& model, std::span<const ValueId> values, RunPlan& plan,
                       Progress& progress) {
  if (values.empty()) return model;
  const Facts facts = infer_facts(*model, {}, progress);
  std::vector<ValueInfo> outputs;
  for (const ValueId value : values) {
    if (!facts[value].other) {
      plan.session.taps.push_back({.value = value, .keeps_values = true});
    } else if (model->value(value).graph == main_graph) {
      outputs.push_back({value, model->value(value).type});
    } else {
      fail("\"{}\" is no tensor, and only tensors can be taken from a branch, a loop or a function",
           model->value(value).name);
    }
  }
  plan.wants_outputs = !outputs.empty();
  if (outputs.empty()) return model;
  ModelBuilder builder(*model);
  builder.set_graph_outputs(main_graph, std::move(outputs));
  return builder.snapshot();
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
  RunPlan plan;
  if (request.first_sample_only || !request.options.inputs.is_given()) plan.sample = 0;
  Trial trial(with_taps_for(request.model, values_asked_for(request), plan, progress),
              request.options, progress);
  Recording recording = start(trial, plan);
  recording.runs.resize(plan.sample ? 1 : trial.given_count());

  ValuesResult result{.has_given_inputs = trial.has_given_inputs(),
                      .sizes = trial.sizes(),
                      .destination = request.destination};
  NamedArrays all;
  std::set<std::string> prefixes;
  std::set<std::string> computed;
  const auto name_at = [&](size_t tap) { return model.value(plan.session.taps[tap].value).name; };
  for (size_t sample = 0; sample < recording.runs.size(); ++sample) {
    const SampleRun& done = recording.runs[sample];
    NamedArrays arrays = done.outputs;
    std::map<std::string, std::vector<TensorPtr>> hits;
    for (size_t tap = 0; tap < done.taps.size(); ++tap)
      std::ranges::copy(done.taps[tap].values, std::back_inserter(hits[name_at(tap)]));
    for (size_t tap = 0; tap < done.taps.size(); ++tap) {
      if (!hits[name_at(tap)].empty()) computed.insert(name_at(tap));
      std::ranges::move(arrays_of(name_at(tap), std::exchange(hits[name_at(tap)], {})),
                        std::back_inserter(arrays));
    }
    std::string prefix = std::filesystem::path(trial.samples()[sample].name).stem();
    if (prefix.empty() || !prefixes.insert(prefix).second) prefix += fmt::format("#{}", sample);
    for (auto& [name, tensor] : arrays)
      all.emplace_back(recording.runs.size() > 1 ? fmt::format("{}/{}", prefix, name) : name,
                       tensor);
  }
  for (size_t tap = 0; tap < plan.session.taps.size(); ++tap) {
    if (computed.insert(name_at(tap)).second) result.never_computed.push_back(name_at(tap));
  }
  for (const auto& [name, tensor] : all) {
    result.arrays.push_back({name, tensor});
    if (is_numeric(*tensor)) result.arrays.back().statistics = statistics_of(*tensor, progress);
  }
  if (request.destination) write_npz(all, *request.destination, progress);
  return result;
}

}  // namespace tare::commands
