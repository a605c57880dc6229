#include "core/passes/simplify/folding.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "core/analysis/structure/determinism.h"
#include "core/ir/queries.h"
#include "core/rewrite/rewrite.h"
#include "core/runtime/evaluator.h"
#include "core/tensor/statistics.h"

namespace tare {
namespace {

/// Nodes that compute from constants and from each other, in running order.
using Cluster = std::vector<NodeId>;

class Folder {
 public:
  Folder(const PassContext& context, int64_t spare_bytes)
      : context_(context),
        model_(context.model),
        rewriter_(context),
        spare_bytes_(spare_bytes),
        growth_(spare_bytes > 0 ? Growth::within_savings : Growth::none) {
    rewriter_.grant(spare_bytes);
  }

  void run() {
    std::vector<Cluster> chosen;
    if (spare_bytes_ > 0) {
      chosen = worth_their_bytes(find_clusters());
    } else {
      for (Cluster& cluster : find_clusters()) {
        context_.progress.check();
        choose(std::move(cluster), chosen);
      }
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
      return !output || rewriter_.facts()[output].element != ElementType::undefined;
    };
    if (!node.subgraphs().empty() ||
        std::ranges::any_of(node.attributes, &Attribute::is_reference) || node.outputs.empty())
      return false;
    std::string_view obstacle = why_unrepeatable(model_, id);
    if (obstacle.empty() && is_swelling(node)) obstacle = larger_file_reason;
    if (const char* reason = rewriter_.why_structure_stays(id)) obstacle = reason;
    if (node.is("DequantizeLinear")) obstacle = "it would undo the quantization";
    // Those are reported once, by the run that has no bytes to spare.
    if (!obstacle.empty() && spare_bytes_ == 0) context_.editor.skip(id, std::string(obstacle));
    return obstacle.empty() && std::ranges::all_of(node.outputs, is_tensor) &&
           rewriter_.may_reveal(id);
  }

  /// Whether a node's result is too large to be computed even as a value in between.
  bool is_swelling(const Node& node) const {
    uint64_t allowed = uint64_t{1} << 20;
    for (const ValueId input : node.inputs)
      allowed += input ? predicted_bytes(input).value_or(0) : 0;
    return std::ranges::any_of(node.outputs, [&](ValueId output) {
      return output && predicted_bytes(output).value_or(0) > allowed;
    });
  }

  std::optional<uint64_t> predicted_bytes(ValueId value) const {
    if (const auto computed = evaluation_.values.find(value); computed != evaluation_.values.end())
      return computed->second->bytes();
    const auto dims = rewriter_.facts()[value].fixed_dims();
    if (!dims) return std::nullopt;
    const auto count = element_count(*dims);
    return count ? packed_bytes(rewriter_.facts()[value].element, *count) : UINT64_MAX / 4;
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

  /// A tensor of the value's size that holds nothing, or an empty one if the size is not known.
  TensorPtr placeholder_for(ValueId value) const {
    const Fact& fact = rewriter_.facts()[value];
    const uint64_t bytes = predicted_bytes(value).value_or(0);
    return make_tensor(fact.element, bytes > 0 ? *fact.fixed_dims() : Dims{0},
                       absent_payload(bytes, "it was only priced"));
  }

  /// Why the nodes cannot be folded, or "". The change is tried with placeholders, and taken back.
  std::string objection_to(std::span<const NodeId> nodes) {
    const std::vector<ValueId> results = results_of(nodes);
    Rewrite trial(rewriter_, nodes.back(), "");
    trial.remove(nodes);
    for (const ValueId result : results) trial.replace(result, placeholder_for(result));
    return trial.objection(growth_);
  }

  /// The whole cluster if that pays, and else those of its first nodes that pay on their own.
  void choose(Cluster cluster, std::vector<Cluster>& chosen) {
    if (objection_to(cluster).empty()) return chosen.push_back(std::move(cluster));
    for (const NodeId node : cluster) {
      const bool is_first = std::ranges::all_of(model_.node(node).inputs, [&](ValueId input) {
        return !input || is_weight(model_, input);
      });
      if (!is_first) continue;
      if (std::string reason = objection_to(std::array{node}); reason.empty()) {
        chosen.push_back({node});
      } else {
        context_.editor.skip(node, std::move(reason));
      }
    }
  }

  /// Whether the nodes are a way to store a weight in fewer bytes, as `tie`, `narrow` and
  /// `regenerate` write it. Folding them would undo that, and they would do it again.
  bool stores_weight(const Cluster& cluster) const {
    constexpr size_t most_regenerating_nodes = 3;
    const auto only_converts = [&](NodeId id) {
      const Node& node = model_.node(id);
      return node.is("Transpose") || has_trait(node, Trait::cast | Trait::reshape);
    };
    const auto is_new = [&](NodeId id) { return !context_.source.contains(id); };
    return std::ranges::all_of(cluster, only_converts) ||
           (cluster.size() <= most_regenerating_nodes && std::ranges::all_of(cluster, is_new));
  }

  /// The clusters to spend the spare bytes on, those that take the fewest for each node first.
  std::vector<Cluster> worth_their_bytes(std::vector<Cluster> clusters) {
    std::multimap<uint64_t, std::pair<uint64_t, Cluster>> by_price;
    for (Cluster& cluster : clusters) {
      context_.progress.check();
      if (stores_weight(cluster)) continue;
      uint64_t bytes = 0;
      for (const ValueId result : results_of(cluster)) bytes += predicted_bytes(result).value_or(0);
      const uint64_t price = bytes / cluster.size();
      if (objection_to(cluster).empty())
        by_price.emplace(price, std::pair(bytes, std::move(cluster)));
    }
    std::vector<Cluster> chosen;
    uint64_t spent = 0;
    for (auto& [price, entry] : by_price) {
      if (std::cmp_greater(spent, spare_bytes_)) break;
      spent += entry.first;
      chosen.push_back(std::move(entry.second));
    }
    return chosen;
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
    for (const ValueId result : results) evaluation_.values[result] = placeholder_for(result);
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
    const std::vector<ValueId> results = results_of(cluster);
    Rewrite rewrite(rewriter_, cluster.back(),
                    "it reads only constants, and its result is now one");
    rewrite.remove(cluster);
    for (const ValueId result : results) rewrite.replace(result, evaluation_.values[result]);
    rewrite.commit(growth_);
  }

  const PassContext& context_;
  const Model& model_;
  Rewriter rewriter_;
  int64_t spare_bytes_;
  Growth growth_;
  Evaluation evaluation_;
};

}  // namespace

void fold_constants(const PassContext& context, int64_t spare_bytes) {
  Folder(context, spare_bytes).run();
}

}  // namespace tare
