// Before: y = Loop(2, true, x) { t = Sin(s) }
// After:  t0 = Sin(x); y = Sin(t0). What the Loop gathered from each turn is joined by a Concat.

#include <algorithm>
#include <array>
#include <set>

#include <fmt/format.h>

#include "core/analysis/structure/determinism.h"
#include "core/ir/limits.h"
#include "core/ir/queries.h"
#include "core/passes/convert/loop_turns.h"
#include "core/rewrite/inlining.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

constexpr Option<int64_t> most_turns{{.name = "turns",
                                      .summary = "The most turns of a Loop that is unrolled",
                                      .default_value = "256",
                                      .least = 1,
                                      .most = 100'000}};
constexpr std::array<PassOption, 1> unroll_options{most_turns};

struct BodyContents {
  /// At every depth, without the functions that it calls.
  uint64_t nodes = 0;
  /// Copies of a seeded operator would all draw the same numbers.
  bool is_random = false;
};

BodyContents contents_of(const Model& model, GraphId body) {
  const FunctionIndex functions(model);
  BodyContents contents;
  std::set<GraphId> called;
  for (std::vector pending{std::pair(body, true)}; !pending.empty();) {
    const auto [graph, is_copied] = pending.back();
    pending.pop_back();
    for (const NodeId id : model.nodes(graph)) {
      const Node& node = model.node(id);
      contents.nodes += is_copied ? 1 : 0;
      contents.is_random |= has_trait(node, Trait::random) && !why_unrepeatable(model, id).empty();
      for (const GraphId inner : node.subgraphs()) pending.emplace_back(inner, is_copied);
      const GraphId callee = functions.callee(node);
      if (callee && called.insert(callee).second) pending.emplace_back(callee, false);
    }
  }
  return contents;
}

class Unroller {
 public:
  Unroller(Rewriter& rewriter, NodeId id, GraphId body)
      : rewriter_(rewriter),
        model_(rewriter.model),
        id_(id),
        loop_(model_.node(id)),
        body_id_(body),
        body_(model_.graph(body)),
        carried_(loop_.inputs.size() - 2),
        rewrite_(rewriter, id, "") {}

  void run(int64_t turns) {
    const std::string label = node_label(model_, id_);
    rewriter_.editor.record(Change::Action::removed, id_, fmt::format("unrolled {} times", turns));
    rewrite_.remove(id_);
    const Copies weights = shared_weights();
    // The condition, the carried values, and then what is gathered, as the body returns them.
    std::vector<ValueId> state = loop_.inputs;
    state.erase(state.begin());
    state[0] = rewrite_.constant(
        make_tensor(ElementType::boolean, counter_dims(1), std::vector<uint8_t>{1}));
    std::vector<std::vector<ValueId>> gathered(loop_.outputs.size());
    for (int64_t turn = 0; turn < turns; ++turn) {
      rewriter_.context.progress.check();
      Copies copies = weights;
      if (const ValueId counter = (*body_.inputs)[0].value; model_.value(counter).is_used()) {
        copies[counter] =
            rewrite_.constant(make_tensor(ElementType::int64, counter_dims(0), std::vector{turn}));
      }
      for (size_t index = 0; index <= carried_; ++index)
        copies[(*body_.inputs)[index + 1].value] = state[index];
      rewrite_.name_after({});
      copies = copy_graph_before(rewrite_, rewriter_.editor, id_, body_id_,
                                 fmt::format("{}/{}/", label, turn), std::move(copies));
      state.clear();
      for (const ValueInfo& output : *body_.outputs)
        state.push_back(copies.contains(output.value) ? copies[output.value] : output.value);
      rewrite_.name_like(id_);
      for (size_t index = carried_; index < gathered.size(); ++index) {
        if (loop_.output(index)) gathered[index].push_back(with_leading_axis(state[index + 1]));
      }
    }
    give_outputs(state, gathered);
    rewrite_.commit();
  }

 private:
  /// The body's weights, stored once for all turns.
  Copies shared_weights() {
    Copies copies;
    const auto share = [&](ValueId weight) {
      const TensorPtr tensor = stored_tensor(model_, weight);
      if (!tensor || model_.value(weight).is_input) return;
      copies[weight] = rewrite_.constant(tensor, model_.value(weight).name);
      rewriter_.editor.add_successors(weight, Successors{.values = {copies[weight]}});
    };
    std::ranges::for_each(model_.initializers(body_id_), share);
    for (const NodeId node : model_.nodes(body_id_)) {
      const Node& record = model_.node(node);
      if (std::ranges::none_of(record.attributes, &Attribute::is_reference))
        share(record.output(0));
    }
    return copies;
  }

  /// ONNX Runtime gives the counter and the condition the rank that the body declares.
  Dims counter_dims(size_t input) const {
    return (*body_.inputs)[input].type->shape.value_or(Shape{}).empty() ? Dims{} : Dims{1};
  }

  ValueId with_leading_axis(ValueId value) {
    if (opset_version(model_, loop_.graph) >= 13)
      return rewrite_.add("Unsqueeze", {value, rewrite_.integers({0})});
    return rewrite_.add("Unsqueeze", {value}, {integers_attribute("axes", {0})});
  }

  void give_outputs(std::vector<ValueId>& state,
                    const std::vector<std::vector<ValueId>>& gathered) {
    for (size_t index = 0; index < loop_.outputs.size(); ++index) {
      const ValueId output = loop_.output(index);
      if (!output) continue;
      if (index >= carried_) {
        rewrite_.replace(output,
                         rewrite_.add("Concat", gathered[index], {integer_attribute("axis", 0)}));
      } else if (!rewriter_.facts()[output].other) {
        rewrite_.replace(output, rewrite_.add("Identity", {state[index + 1]}));
      } else {
        // Older opsets have no Identity for a sequence.
        const ValueId last = state[index + 1];
        rewrite_.replace(output, last);
        if (!model_.contains(last)) std::ranges::replace(state, last, output);
      }
    }
  }

  Rewriter& rewriter_;
  const Model& model_;
  NodeId id_;
  Node loop_;
  GraphId body_id_;
  Graph body_;
  size_t carried_;
  Rewrite rewrite_;
};

void unroll_loop(Rewriter& rewriter, NodeId id, const NodeView& view) {
  const Model& model = rewriter.model;
  const Node& loop = view.node;
  if (!loop.is("Loop") || loop.subgraphs().size() != 1 || !rewriter.context.may_touch(id)) return;
  const auto skip = [&](std::string reason) { rewriter.editor.skip(id, std::move(reason)); };
  const GraphId body = loop.subgraphs()[0];
  const Graph& graph = model.graph(body);
  if (loop.inputs.size() < 2 || graph.inputs->size() != loop.inputs.size() ||
      graph.outputs->size() != loop.outputs.size() + 1 ||
      loop.outputs.size() + 2 < loop.inputs.size() ||
      std::count(loop.inputs.begin() + 2, loop.inputs.end(), ValueId{}) > 0)
    return skip("its body does not fit it");

  const int64_t most = rewriter.context.options[most_turns];
  const std::optional<int64_t> turns = count_turns(model, view, body, most);
  if (!turns) return skip("how often it runs is known only at run time");
  if (*turns > most) return skip(fmt::format("it runs more than {} times; see unroll.turns", most));
  if (*turns == 0 && loop.outputs.size() + 2 > loop.inputs.size())
    return skip("it never runs, so what it gathers has no known shape");
  const BodyContents contents = contents_of(model, body);
  if (contents.is_random) return skip("its body draws random numbers");
  if (model.node_count() + (contents.nodes + loop.outputs.size()) * *turns > limits::nodes)
    return skip("the graph would have too many nodes");
  const auto is_unusual = [&](ValueId weight) {
    return !model.value(weight).initializer || model.value(weight).is_input;
  };
  if (std::ranges::any_of(model.initializers(body), is_unusual))
    return skip("its body has a sparse weight, or an input with a default");
  if (rewriter.may_reveal(id)) Unroller(rewriter, id, body).run(*turns);
}

void run_unroll(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    // Nothing is known yet of a Loop that was copied out of another. The next run meets it.
    if (context.editor.base().contains(id)) unroll_loop(rewriter, id, view);
  });
}

}  // namespace

extern const Pass unroll_pass{
    .name = "unroll",
    .summary = "Replace a Loop that runs a fixed number of times by copies of its body",
    .run = run_unroll,
    .options = unroll_options,
    .may_grow = true,
    .keeps_structure = true,
};

}  // namespace tare
