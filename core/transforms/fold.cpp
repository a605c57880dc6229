// Before: root = Sqrt(64.0); y = Div(x, root)
// After:  y = Div(x, 8.0)

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/analysis/determinism.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/runtime/evaluator.h"
#include "core/tensor/statistics.h"
#include "core/transforms/rewriter.h"

namespace tare {
namespace {

/// Nodes that compute from constants and from each other, in running order.
using Cluster = std::vector<NodeId>;

class Folder {
 public:
  explicit Folder(const PassContext& context)
      : context_(context), model_(context.model), rewriter_(context) {}

  void run() {
    std::vector<Cluster> chosen;
    for (Cluster& cluster : find_clusters()) {
      context_.progress.check();
      choose(std::move(cluster), chosen);
    }
    std::vector<NodeId> nodes;
    for (const Cluster& cluster : chosen) {
      if (!context_.pricing_only || !fold_without_values(cluster))
        std::ranges::copy(cluster, std::back_inserter(nodes));
    }
    if (nodes.empty()) return;
    try {
      if (context_.backend == nullptr) throw BackendMissing("there is no runtime to compute it");
      evaluation_ = evaluate(model_, nodes, *context_.backend, context_.progress);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& failure) {
      // The nodes are as right unfolded, so no trouble with the runtime stops the run.
      for (const NodeId node : nodes) context_.editor.skip(node, failure.what());
      return;
    }
    for (const auto& [node, reason] : evaluation_.refusals)
      context_.editor.skip(node, "ONNX Runtime cannot compute it: " + reason);

    for (const Cluster& cluster : chosen) fold_evaluated(cluster);
  }

 private:
  std::vector<Cluster> find_clusters() {
    std::vector<NodeId> order;
    // Each candidate points towards the node that stands for its cluster.
    std::unordered_map<NodeId, NodeId> leader;
    const auto find_leader = [&](NodeId node) {
      while (leader[node] != node) node = leader[node] = leader[leader[node]];
      return node;
    };
    for (const NodeId id : editable_nodes(model_)) {
      context_.progress.check();
      const Node& node = model_.node(id);
      const auto is_known = [&](ValueId input) {
        if (!input || constant_tensor(model_, input)) return true;
        return leader.contains(model_.value(input).producer) &&
               model_.value(input).graph == node.graph && predicted_bytes(input);
      };
      if (node.is("Constant") || !std::ranges::all_of(node.inputs, is_known) || !is_foldable(id))
        continue;
      leader[id] = id;
      order.push_back(id);
      for (const ValueId input : node.inputs) {
        if (input && leader.contains(model_.value(input).producer))
          leader[find_leader(model_.value(input).producer)] = id;
      }
    }
    std::vector<Cluster> clusters;
    std::unordered_map<NodeId, size_t> places;
    for (const NodeId node : order) {
      const auto [place, is_new] = places.try_emplace(find_leader(node), clusters.size());
      (is_new ? clusters.emplace_back() : clusters[place->second]).push_back(node);
    }
    return clusters;
  }

  bool is_foldable(NodeId id) {
    const Node& node = model_.node(id);
    const auto is_tensor = [&](ValueId output) {
      return !output || rewriter_.facts[output].element != ElementType::undefined;
    };
    if (!node.subgraphs().empty() ||
        std::ranges::any_of(node.attributes, &Attribute::is_reference) || node.outputs.empty())
      return false;
    std::string_view obstacle = why_unrepeatable(model_, id);
    if (obstacle.empty()) obstacle = size_obstacle(node);
    if (!obstacle.empty()) context_.editor.skip(id, std::string(obstacle));
    return obstacle.empty() && std::ranges::all_of(node.outputs, is_tensor) &&
           may_restructure(context_, id) && rewriter_.may_reveal(id);
  }

  const char* size_obstacle(const Node& node) const {
    if (node.is("DequantizeLinear")) return "it would undo the quantization";
    // A value in between may be this much larger than what it is made from.
    uint64_t allowed = uint64_t{1} << 20;
    for (const ValueId input : node.inputs) {
      if (input && crosses_search(model_, model_.value(input).graph, node.graph))
        return unequal_capture_reason;
      allowed += input ? predicted_bytes(input).value_or(0) : 0;
    }
    for (const ValueId output : node.outputs) {
      if (!output) continue;
      if (predicted_bytes(output).value_or(0) > allowed) return larger_file_reason;
      if (model_.value(output).is_output() && model_.ir_version() < 4)
        return "it produces an output";
      if (!can_hold_constant(model_, node.graph, rewriter_.facts[output].element))
        return "this opset has no constants of that type";
    }
    return "";
  }

  std::optional<uint64_t> predicted_bytes(ValueId value) const {
    if (const auto computed = evaluation_.values.find(value); computed != evaluation_.values.end())
      return computed->second->bytes();
    const auto dims = rewriter_.facts[value].fixed_dims();
    if (!dims) return std::nullopt;
    const auto count = element_count(*dims);
    return count ? packed_bytes(rewriter_.facts[value].element, *count) : UINT64_MAX / 4;
  }

  /// The outputs that something outside these nodes needs.
  std::vector<ValueId> results_of(std::span<const NodeId> nodes) const {
    const std::unordered_set<NodeId> inside(nodes.begin(), nodes.end());
    std::vector<ValueId> results;
    for (const NodeId node : nodes) {
      for (const ValueId output : model_.node(node).outputs) {
        if (!output) continue;
        const Value& value = model_.value(output);
        if (value.is_output() || std::ranges::any_of(value.uses, [&](const Use& use) {
              return !inside.contains(use.node);
            }))
          results.push_back(output);
      }
    }
    return results;
  }

  int64_t growth_of(std::span<const NodeId> nodes) const {
    int64_t growth = -rewriter_.bytes_freed(nodes);
    for (const ValueId result : results_of(nodes)) {
      growth += most_constant_bytes(
          model_, model_.value(result).graph, model_.value(result).name.size(),
          rewriter_.facts[result].rank().value_or(8), predicted_bytes(result).value_or(0));
    }
    return growth;
  }

  /// The whole cluster if that pays, and else those of its first nodes that pay on their own.
  void choose(Cluster cluster, std::vector<Cluster>& chosen) {
    if (growth_of(cluster) <= 0) return chosen.push_back(std::move(cluster));
    for (const NodeId node : cluster) {
      const bool is_first = std::ranges::all_of(model_.node(node).inputs, [&](ValueId input) {
        return !input || is_weight(model_, input);
      });
      if (is_first && growth_of(std::array{node}) <= 0) {
        chosen.push_back({node});
      } else if (is_first) {
        context_.editor.skip(node, larger_file_reason);
      }
    }
  }

  /// Spares reading a large weight when only sizes matter. False if that is not the case here.
  bool fold_without_values(const Cluster& cluster) {
    const auto reads_large = [&](NodeId node) {
      return std::ranges::any_of(model_.node(node).inputs, [&](ValueId input) {
        return weight_bytes(model_, input) > chunk_bytes;
      });
    };
    const std::vector<ValueId> results = results_of(cluster);
    const auto has_size = [&](ValueId result) { return predicted_bytes(result).value_or(0) > 0; };
    if (std::ranges::none_of(cluster, reads_large) || !std::ranges::all_of(results, has_size))
      return false;
    for (const ValueId result : results) {
      const Fact& fact = rewriter_.facts[result];
      evaluation_.values[result] =
          make_tensor(fact.element, *fact.fixed_dims(),
                      absent_payload(*predicted_bytes(result), "it was only priced"));
    }
    replace_by_results(cluster);
    return true;
  }

  void fold_evaluated(Cluster cluster) {
    std::erase_if(cluster, [&](NodeId node) {
      return std::ranges::any_of(model_.node(node).outputs, [&](ValueId output) {
        return output && !evaluation_.values.contains(output);
      });
    });
    if (cluster.empty()) return;
    if (growth_of(cluster) > 0) return context_.editor.skip(cluster.back(), larger_file_reason);
    for (const ValueId result : results_of(cluster)) {
      const Tensor& tensor = *evaluation_.values[result];
      if (tensor.type == ElementType::float16 &&
          statistics_of(tensor, context_.progress).infinities > 0) {
        return context_.editor.skip(cluster.back(),
                                    "it overflows float16, and a runtime may keep it wider");
      }
    }
    replace_by_results(cluster);
  }

  void replace_by_results(const Cluster& cluster) {
    for (const ValueId result : results_of(cluster))
      context_.editor.store_constant(result, evaluation_.values[result]);
    std::vector<ValueId> released;
    for (const NodeId node : cluster) {
      std::ranges::copy(model_.node(node).inputs, std::back_inserter(released));
      context_.editor.remove_node(node, "it reads only constants, and its result is now one");
    }
    rewriter_.sweep(std::move(released));
  }

  const PassContext& context_;
  const Model& model_;
  Rewriter rewriter_;
  Evaluation evaluation_;
};

void run_fold(const PassContext& context) {
  Folder(context).run();
}

}  // namespace

extern const Pass fold_pass{
    .name = "fold",
    .summary = "Compute the nodes that read only constants, unless the file would grow",
    .fidelity = Fidelity::rounding,
    .run = run_fold,
    .finding = {"constant-expressions", "Constant expressions",
                "These nodes give the same result on every run, and the exporter did not compute "
                "it in advance."},
};

}  // namespace tare
