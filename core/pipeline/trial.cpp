#include "core/pipeline/trial.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/analysis/diff/matching.h"
#include "core/base/os/scratch_folder.h"
#include "core/ir/model_builder.h"
#include "core/ir/queries.h"
#include "core/runtime/messages.h"

namespace tare {
namespace {

Snapshot with_outputs(const Model& model, std::span<const ValueId> values) {
  ModelBuilder builder(model);
  std::vector<ValueInfo> outputs;
  for (const ValueId value : values) outputs.push_back({value, model.value(value).type});
  builder.set_graph_outputs(main_graph, std::move(outputs));
  return builder.snapshot();
}

const Tensor* array_named(const NamedArrays& arrays, const std::string& name) {
  const auto found = std::ranges::find(arrays, name, &NamedArrays::value_type::first);
  return found == arrays.end() ? nullptr : found->second.get();
}

std::vector<OutputComparison> compare_runs(
    const RunResult& reference, const RunResult& found,
    const std::function<Tolerance(const std::string&)>& tolerance_of, Progress& progress) {
  std::vector<OutputComparison> outputs;
  std::map<std::string, size_t> places;
  const auto entry = [&](const std::string& name) -> OutputComparison& {
    const auto [place, is_new] = places.try_emplace(name, outputs.size());
    return is_new ? outputs.emplace_back(OutputComparison{name}) : outputs[place->second];
  };
  for (size_t run = 0; run < reference.outputs.size(); ++run) {
    for (const auto& [name, expected] : reference.outputs[run]) {
      const Tensor* value = array_named(found.outputs.at(run), name);
      entry(name).merge(value ? compare_outputs(*expected, *value, tolerance_of(name), progress)
                              : OutputComparison{.mismatch = "it is missing", .close = false});
    }
    for (const auto& extra : found.outputs.at(run)) {
      if (!array_named(reference.outputs[run], extra.first))
        entry(extra.first).merge({.mismatch = "the original does not have it", .close = false});
    }
  }
  return outputs;
}

std::map<std::string, OutputComparison> by_name(const std::vector<OutputComparison>& outputs) {
  std::map<std::string, OutputComparison> named;
  for (const OutputComparison& output : outputs) named.emplace(output.name, output);
  return named;
}

}  // namespace

RunResult Trial::run(const std::filesystem::path& model, bool twice) {
  if (options_.skipped && options_.skipped()) throw Cancelled();
  return (options_.backend ? *options_.backend : worker_)
      .run({model, feeds_, twice, options_.skipped, optimizing_}, progress_);
}

RunResult Trial::run(const Snapshot& model, bool twice) {
  if (model->is_as_read() && model->origin().is_on_disk()) return run(model->origin().path, twice);
  const ScratchFolder folder;
  write_scratch_model(model, folder.path() / "model.onnx", progress_);
  return run(folder.path() / "model.onnx", twice);
}

std::optional<std::string> Trial::fault_in(const std::function<void()>& run) {
  try {
    run();
    return std::nullopt;
  } catch (const ModelRejected& error) {
    return error.what();
  } catch (const BackendCrashed& error) {
    return error.what();
  } catch (const BackendHung& error) {
    return error.what();
  }
}

std::vector<OutputComparison> Trial::compare(const OriginalOutputs& reference,
                                             const RunResult& found) const {
  if (!reference.optimized)
    return compare_runs(reference.plain, found, [&](const auto&) { return tolerance_; }, progress_);

  // Asking for a cosine has token ids and the like reported as a mismatch, and not as a distance.
  const auto any_cosine = [](const auto&) { return Tolerance{.least_cosine = 1e-9}; };
  auto drifts = by_name(compare_runs(reference.plain, *reference.optimized, any_cosine, progress_));
  const auto is_bounded = [&](const std::string& name) {
    return drifts[name].mismatch.empty() && std::isfinite(drifts[name].max_absolute);
  };
  const auto tolerance = [&](const std::string& name) {
    return is_bounded(name) ? widened(tolerance_, drifts[name]) : tolerance_;
  };
  const auto matches = [](const OutputComparison& output) {
    return output.close && output.mismatch.empty();
  };

  auto outputs = compare_runs(*reference.optimized, found, tolerance, progress_);
  if (std::ranges::all_of(outputs, matches)) return outputs;
  const auto to_plain = by_name(compare_runs(reference.plain, found, tolerance, progress_));
  for (OutputComparison& output : outputs) {
    const auto other = to_plain.find(output.name);
    if (matches(output) || other == to_plain.end()) continue;
    if (matches(other->second)) {
      output = other->second;
    } else if (!is_bounded(output.name) && output.new_nans == 0) {
      output.close = true;
      output.mismatch = "the optimizations change the original too, in another way";
    }
  }
  return outputs;
}

bool Trial::differs(const OriginalOutputs& reference, const Snapshot& model) {
  RunResult found;
  return fault_in([&] { found = run(model); }) ||
         !std::ranges::all_of(compare(reference, found), &OutputComparison::close);
}

std::string Trial::first_diverging_value(const Snapshot& reference, const Snapshot& found) {
  // Within one line of snapshots a value keeps its id; between two files, its counterpart is
  // sought.
  const bool related = &reference->origin() == &found->origin();
  const std::vector<ValueId> matched =
      related ? std::vector<ValueId>{}
              : match_models(*reference, *found, progress_).left_to_right.values;
  std::vector<ValueId> ours;
  std::vector<ValueId> theirs;
  for (const NodeId node : reference->nodes(main_graph)) {
    for (const ValueId value : reference->node(node).outputs) {
      const ValueId other = related || !value ? value : matched[value.index];
      if (!found->contains(other) || is_weight(*reference, value) ||
          found->value(other).graph != main_graph)
        continue;
      ours.push_back(value);
      theirs.push_back(other);
    }
  }

  // Both models hold all the values of one round at once, so there are several.
  const size_t round = std::max<size_t>(128, ours.size() / 8);
  for (size_t first = 0; first < ours.size(); first += round) {
    const size_t count = std::min(round, ours.size() - first);
    const RunResult expected = run(with_outputs(*reference, std::span(ours).subspan(first, count)));
    const RunResult actual = run(with_outputs(*found, std::span(theirs).subspan(first, count)));
    for (size_t i = first; i < first + count; ++i) {
      for (size_t feed = 0; feed < feeds_.size(); ++feed) {
        const Tensor* left = array_named(expected.outputs[feed], reference->value(ours[i]).name);
        const Tensor* right = array_named(actual.outputs[feed], found->value(theirs[i]).name);
        if (left && right && !compare_outputs(*left, *right, tolerance_, progress_).close)
          return reference->value(ours[i]).name;
      }
    }
  }
  return "";
}

}  // namespace tare
