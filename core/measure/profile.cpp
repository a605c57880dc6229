#include "core/measure/profile.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include <nlohmann/json.hpp>

#include "core/analysis/diff/matching.h"
#include "core/ir/model_builder.h"
#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"

namespace tare {
namespace {

// The runtime names what it fuses after one of the nodes or values in it, or else keeps the name of
// its output. So each node and what it computes are first named for its id: "@12@". Whatever the
// runtime adds around that, the id can be read back.

Snapshot named_by_id(const Model& model) {
  ModelBuilder builder(model);
  for (const NodeId id : operator_nodes(model)) {
    builder.edit(id).name = fmt::format("@{}@", id.index);
    for (const ValueId output : model.node(id).outputs) {
      // Search operators find what their subgraphs return by name.
      if (output && !model.value(output).is_output() && !model.value(output).pinned)
        builder.edit(output).name = fmt::format("@{}@{}", id.index, output.index);
    }
  }
  return builder.snapshot();
}

class NodeFinder {
 public:
  NodeFinder(const Model& file, const Model& optimized) : file_(file), optimized_(optimized) {
    for (const GraphId graph : file.graphs()) {
      for (const ValueInfo& output : *file.graph(graph).outputs)
        output_nodes_.try_emplace(file.value(output.value).name, file.value(output.value).producer);
    }
    const std::vector<NodeId> kernels = operator_nodes(optimized);
    std::unordered_map<NodeId, NodeId> last_nodes;
    for (const NodeId kernel : kernels) {
      if (const NodeId last = last_node_of(optimized.node(kernel)))
        is_last_.insert(last_nodes[kernel] = last);
    }
    std::unordered_map<NodeId, NodeId> owners;
    for (const auto& [kernel, last] : last_nodes)
      owners[kernel] = main_node(optimized.node(kernel), last);
    // What the runtime has added, such as a change of layout, serves the node beside it.
    for (const NodeId kernel : kernels) {
      for (const ValueId input : optimized.node(kernel).inputs) {
        const NodeId producer = input ? optimized.value(input).producer : NodeId{};
        if (producer && owners.contains(producer)) owners.try_emplace(kernel, owners[producer]);
      }
    }
    for (auto kernel = kernels.rbegin(); kernel != kernels.rend(); ++kernel) {
      for (const NodeId reader : readers(optimized, optimized.node(*kernel).output(0))) {
        if (owners.contains(reader)) owners.try_emplace(*kernel, owners[reader]);
      }
    }
    for (const auto& [kernel, owner] : owners) by_name_[optimized.node(kernel).name] = owner;
  }

  /// An empty id if nothing tells.
  NodeId node_for(const std::string& kernel) const {
    const auto found = by_name_.find(kernel);
    return found != by_name_.end() && !kernel.empty() ? found->second : id_in(kernel);
  }

 private:
  NodeId id_in(const std::string& name) const {
    const size_t mark = name.find('@');
    NodeId id;
    if (mark != std::string::npos)
      std::from_chars(name.data() + mark + 1, name.data() + name.size(), id.index);
    return file_.contains(id) ? id : NodeId{};
  }

  NodeId last_node_of(const Node& kernel) const {
    if (const NodeId named = id_in(kernel.name)) return named;
    if (kernel.op_type.starts_with("Reorder")) return {};
    for (const ValueId output : kernel.outputs) {
      if (!output) continue;
      const std::string& name = optimized_.value(output).name;
      if (const NodeId named = id_in(name)) return named;
      if (output_nodes_.contains(name)) return output_nodes_.at(name);
    }
    return {};
  }

  /// Among `last` and the nodes before it that have no kernel of their own.
  NodeId main_node(const Node& kernel, NodeId last) const {
    constexpr size_t most_fused = 64;
    std::vector<NodeId> fused{last};
    for (size_t next = 0; next < fused.size() && fused.size() < most_fused; ++next) {
      if (file_.node(fused[next]).op_type == kernel.op_type) return fused[next];
      for (const ValueId input : file_.node(fused[next]).inputs) {
        const NodeId producer = input ? file_.value(input).producer : NodeId{};
        if (producer && !is_last_.contains(producer) && std::ranges::count(fused, producer) == 0)
          fused.push_back(producer);
      }
    }
    const auto product = std::ranges::find_if(
        fused, [&](NodeId id) { return has_trait(file_.node(id), Trait::product); });
    return product == fused.end() ? last : *product;
  }

  const Model& file_;
  const Model& optimized_;
  std::unordered_map<std::string, NodeId> output_nodes_;
  std::unordered_set<NodeId> is_last_;
  std::unordered_map<std::string, NodeId> by_name_;
};

struct Event {
  std::string kernel;
  double start = 0;
  double microseconds = 0;
};

/// Of all runs but the first, each with its own time only.
std::vector<Event> kernel_events(const std::string& text) {
  constexpr std::string_view suffix = "_kernel_time";
  const nlohmann::json all = nlohmann::json::parse(text, nullptr, false);
  if (!all.is_array()) fail("ONNX Runtime's profile cannot be read");
  std::vector<Event> events;
  bool is_warm = false;
  for (const nlohmann::json& event : all) {
    const std::string name = event.value("name", "");
    if (is_warm && name.ends_with(suffix))
      events.push_back({name.substr(0, name.size() - suffix.size()), event.value("ts", 0.0),
                        event.value("dur", 0.0)});
    is_warm |= name == "model_run";
  }
  // Events are listed as they end, so those within a Loop's come just before it.
  std::vector<Event> outermost;
  for (Event& event : events) {
    const Event whole = event;
    while (!outermost.empty() && outermost.back().start > whole.start) {
      event.microseconds -= outermost.back().microseconds;
      outermost.pop_back();
    }
    outermost.push_back(whole);
  }
  return events;
}

}  // namespace

std::vector<double> sum_by_layer(const Layers& layers, std::span<const double> by_node) {
  std::vector<double> sums(layers.size());
  for (uint32_t index = layers.size(); index-- > 0;) {
    const Layer& layer = layers[LayerId{index}];
    for (const NodeId node : layer.nodes)
      sums[index] += node.index < by_node.size() ? by_node[node.index] : 0;
    if (layer.parent) sums[layer.parent.index] += sums[index];
  }
  return sums;
}

Profile profile_model(Trial& trial, const Snapshot& model, int threads) {
  constexpr size_t profiled_runs = 3;
  constexpr double enough_seconds = 1;
  constexpr size_t most_runs = 50;
  Progress& progress = trial.progress();
  progress.begin("Profiling");
  const auto session =
      trial.backend().open(named_by_id(*model), {.threads = threads, .profiling = true}, progress);
  const Run run{.inputs = trial.samples().at(0).arrays, .wants_outputs = false};
  std::vector<Run> runs(1 + profiled_runs, run);
  runs.back().ends_profile = true;
  const RunResult last = session->run_all(runs, progress).back();

  Profile profile{model, INFINITY, std::vector<double>(model->node_limit()),
                  sizes_of(*model, trial.samples()[0])};
  const auto count =
      static_cast<size_t>(std::clamp<double>(enough_seconds / last.seconds, 2, most_runs));
  for (const RunResult& plain : session->run_all(std::vector(count, run), progress))
    profile.seconds = std::min(profile.seconds, plain.seconds);
  for (const RuntimeProfile& piece : last.profiles) {
    const NodeFinder finder(*model, *piece.optimized);
    for (const Event& event : kernel_events(piece.events)) {
      if (const NodeId node = finder.node_for(event.kernel))
        profile.node_seconds[node.index] +=
            std::max(0.0, event.microseconds) * 1e-6 / profiled_runs;
    }
  }
  // The profiler takes time of its own.
  const double booked =
      std::accumulate(profile.node_seconds.begin(), profile.node_seconds.end(), 0.0);
  for (double& seconds : profile.node_seconds)
    seconds *= booked > profile.seconds ? profile.seconds / booked : 1;
  return profile;
}

}  // namespace tare
