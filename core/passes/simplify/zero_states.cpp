// Before: zeros = ConstantOfShape([1, batch, 256]); y = LSTM(x, w, r, b, "", zeros, zeros)
// After:  y = LSTM(x, w, r, b)

#include <algorithm>

#include "core/ir/queries.h"
#include "core/onnx/newer_opsets.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// Looks at no more than `steps` values.
bool holds_only_zeros(const Rewriter& rewriter, ValueId value, int& steps) {
  if (!value || --steps < 0) return false;
  if (is_weight(rewriter.model, value)) return rewriter.uniform_value(value) == 0.0;
  const GraphId graph = rewriter.model.value(value).graph;
  if (const NodeId id = rewriter.producer(value, graph, {"ConstantOfShape"})) {
    const Attribute* fill = rewriter.model.node(id).attribute("value");
    if (fill == nullptr) return true;
    const Tensor* tensor = fill->tensors.empty() ? nullptr : fill->tensors[0].get();
    return tensor && is_numeric(*tensor) && tensor->count() == 1 && read_numbers(*tensor)[0] == 0;
  }
  if (const NodeId id = rewriter.producer(value, graph, {"Concat"})) {
    return std::ranges::all_of(rewriter.model.node(id).inputs, [&](ValueId part) {
      return holds_only_zeros(rewriter, part, steps);
    });
  }
  // Any output of a Split will do.
  const NodeId maker = rewriter.model.value(value).producer;
  const NodeId id = maker ? rewriter.producer(rewriter.model.node(maker).output(0), graph,
                                              Trait::layout | Trait::gather | Trait::cast)
                          : NodeId{};
  return id && holds_only_zeros(rewriter, rewriter.model.node(id).input(0), steps);
}

void drop_zero_states(Rewriter& rewriter, NodeId id) {
  constexpr size_t first_state = 5;
  std::vector<ValueId> inputs = rewriter.model.node(id).inputs;
  bool has_any = false;
  for (size_t index = first_state; index < std::min(inputs.size(), first_state + 2); ++index) {
    int steps = 32;
    if (!holds_only_zeros(rewriter, inputs[index], steps)) continue;
    inputs[index] = {};
    has_any = true;
  }
  if (!has_any) return;
  while (!inputs.empty() && !inputs.back()) inputs.pop_back();
  Node plain = rewriter.model.node(id);
  plain.inputs = std::move(inputs);
  Rewrite rewrite(rewriter, id, "its initial state is zeros, which is the default");
  rewrite.remove(id);
  rewrite.add(std::move(plain));
  rewrite.commit();
}

void run_zero_states(const PassContext& context) {
  Rewriter rewriter(context);
  // Not for_each_node(), which passes over a node that omits its first output, as these may.
  for (const NodeId id : editable_nodes(context.model)) {
    const Node& node = context.model.node(id);
    if (node.inputs.size() > 5 && node.is_standard() && has_trait(node, Trait::recurrent) &&
        context.model.contains(id) && schema_fit(context.model, node) != SchemaFit::unknown)
      drop_zero_states(rewriter, id);
  }
}

}  // namespace

extern const Pass zero_states_pass{
    .name = "zero-states",
    .summary = "Omit an initial state of zeros from LSTM, GRU and RNN",
    .run = run_zero_states,
    .finding = {"zero-states", "Initial states of zeros",
                "A recurrent layer starts from zeros unless it is given a state, and the exporter "
                "builds those zeros all the same."},
};

}  // namespace tare
