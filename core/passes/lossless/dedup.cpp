// Before: If(c) { y = MatMul(x, w1) } { y = MatMul(x, w2) }, where w1 and w2 hold the same bytes
// After:  If(c) { y = MatMul(x, w1) } { y = MatMul(x, w1) }, with w1 in the graph around them

#include <algorithm>
#include <map>

#include "core/analysis/size/duplicates.h"
#include "core/analysis/structure/quantized_graphs.h"
#include "core/io/write/model_encoder.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/onnx/schemas.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

using Copies = std::vector<ValueId>;

class CopyMerger {
 public:
  explicit CopyMerger(const PassContext& context)
      : context_(context), model_(context.model), editor_(context.editor), rewriter_(context) {}

  void merge_group(const DuplicateGroup& group) {
    Copies copies = group.copies;
    std::erase_if(copies, [&](ValueId copy) {
      if (!context_.may_touch(copy)) return true;
      const bool is_parameter = is_quantization_parameter(model_, copy);
      if (is_parameter) editor_.skip(copy, quantized_reason);
      return is_parameter;
    });
    if (group.tensor->bytes() <= small_tensor_bytes) {
      merge_parts(
          copies, [&](ValueId copy) { return graph_of(copy); },
          "small tensors stay in their own graph, where shape inference can read them");
    } else {
      merge_parts(
          copies, [&](ValueId copy) { return root_graph(model_, graph_of(copy)); },
          "a function cannot see values outside itself");
    }
  }

 private:
  GraphId graph_of(ValueId value) const { return model_.value(value).graph; }

  /// Merges within each part; what then stays apart from the first is recorded with `reason`.
  template <typename PartOf>
  void merge_parts(const Copies& copies, PartOf part_of, const char* reason) {
    std::map<GraphId, Copies> parts;
    for (const ValueId copy : copies) parts[part_of(copy)].push_back(copy);
    for (const auto& [graph, part] : parts) {
      merge(part);
      if (graph == parts.begin()->first) continue;
      const auto survivor =
          std::ranges::find_if(part, [&](ValueId copy) { return model_.contains(copy); });
      if (survivor != part.end()) editor_.skip(*survivor, reason);
    }
  }

  void merge(Copies copies) {
    drop_unused(copies);
    if (copies.size() < 2) return;
    GraphId home = graph_of(copies[0]);
    for (const ValueId copy : copies) home = common_graph(model_, home, graph_of(copy));

    std::vector<GraphId> reading = reading_graphs(model_, copies);
    for (const ValueId copy : copies) {
      if (model_.value(copy).is_output()) reading.push_back(graph_of(copy));
    }
    if (const NodeId search = context_.target.uneven_capture(model_, home, reading)) {
      const auto side = [&](ValueId copy) { return subgraph_around(search, graph_of(copy)); };
      const auto elsewhere = [&](ValueId copy) { return side(copy) != side(copies[0]); };
      // If no copy lies inside, the model was uneven to begin with.
      if (std::ranges::any_of(copies, elsewhere))
        return merge_parts(copies, side, uneven_capture_reason);
    }

    // Copies in other graphs go together, since the Target may need all subgraphs to agree.
    Rewrite gathering(rewriter_, copies[0], "");
    const ValueId keeper = choose_keeper(copies, home);
    for (const ValueId copy : copies) {
      if (graph_of(copy) != home && model_.contains(copy)) replace(gathering, copy, keeper);
    }
    if (!gathering.commit(Growth::none)) return;
    for (const ValueId copy : copies) {
      if (copy == keeper || graph_of(copy) != home) continue;
      Rewrite rewrite(rewriter_, copy, "");
      replace(rewrite, copy, keeper);
      rewrite.commit(Growth::none);
    }
  }

  /// A copy that nothing reads must not pull the others out of their graph.
  void drop_unused(Copies& copies) {
    const auto is_used = [&](ValueId copy) { return model_.value(copy).is_used(); };
    const auto first_used = std::ranges::find_if(copies, is_used);
    const ValueId kept = first_used == copies.end() ? copies[0] : *first_used;
    std::erase_if(copies, [&](ValueId copy) {
      if (copy == kept || is_used(copy)) return false;
      editor_.remove_weight(copy, "same bytes as " + model_.value(kept).name);
      return true;
    });
  }

  GraphId subgraph_around(NodeId owner, GraphId graph) const {
    while (graph && model_.graph(graph).owner != owner) graph = model_.graph(graph).parent;
    return graph;
  }

  /// Leaves one copy, in its most compact encoding, where all readers can see it.
  ValueId choose_keeper(const Copies& copies, GraphId home) {
    const TensorPtr compact = stored_tensor(model_, std::ranges::min(copies, {}, [&](ValueId copy) {
                                              return stored_tensor(model_, copy)->stored_bytes();
                                            }));
    // Copies come graph by graph, initializers first, so the first precedes the rest of its graph.
    ValueId keeper = copies[0];
    if (graph_of(keeper) != home) {
      const auto movable = std::ranges::find_if(
          copies, [&](ValueId copy) { return !model_.value(copy).is_output(); });
      keeper = movable == copies.end()
                   ? editor_.add_constant(home, model_.value(keeper).name, compact)
                   : editor_.hoist(
                         *movable, home,
                         "goes to " + graph_label(model_, home) + ", where all its readers see it");
    } else if (graph_of(copies.back()) != home) {
      editor_.move_constant_to_front(keeper);
    }
    const uint64_t bytes = encoded_size(*stored_tensor(model_, keeper));
    if (encoded_size(*compact) < bytes) editor_.set_tensor(keeper, compact);
    return keeper;
  }

  void replace(Rewrite& rewrite, ValueId copy, ValueId keeper) {
    const Value& value = model_.value(copy);
    const ElementType type = stored_tensor(model_, copy)->type;
    if (value.is_output() && !operator_accepts(model_, value.graph, "Identity", 0, type))
      return editor_.skip(copy, "it is an output");
    editor_.record(Change::Action::removed, copy, "same bytes as " + model_.value(keeper).name);
    if (value.is_output()) {
      // The output must stay, produced inside its graph.
      rewrite.insert_at_front(value.graph);
      rewrite.replace(copy, rewrite.add("Identity", {keeper}));
      rewrite.explain(model_.value(copy).producer, "computes " + value.name);
    } else {
      rewrite.replace(copy, keeper);
    }
  }

  const PassContext& context_;
  const Model& model_;
  Editor& editor_;
  Rewriter rewriter_;
};

void run_dedup(const PassContext& context) {
  CopyMerger merger(context);
  for (const DuplicateGroup& group : find_duplicates(context.model, context.progress)) {
    context.progress.check();
    merger.merge_group(group);
  }
}

}  // namespace

extern const Pass dedup_pass{
    .name = "dedup",
    .summary = "Store each distinct weight once",
    .run = run_dedup,
    .finding = {"duplicate-weights", "Duplicate weights",
                "The same bytes are stored more than once, because exporters write a copy for each "
                "graph or node that uses a weight."},
    .tidies = true,
};

}  // namespace tare
