#include "core/passes/attention/fusion.h"

#include <algorithm>
#include <limits>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/passes/attention/node_builder.h"
#include "core/rewrite/rewrite.h"

namespace tare::attention {
namespace {

class BlockFusion {
 public:
  BlockFusion(GraphInfo& info, Rewriter& rewriter, const Block& block, const Plan& plan,
              Fuser::Biases& biases)
      : info_(info),
        model_(info.model),
        block_(block),
        plan_(plan),
        biases_(biases),
        rewrite_(rewriter, block.softmax, "it is part of a fused attention block"),
        builder_(rewrite_, block.last, block.softmax) {}

  bool run() && {
    answer_shapes_before_result();
    const View fused = add_operator();
    for (size_t i = 0; i + 1 < plan_.result.size(); ++i) {
      answer_shapes(plan_.result[i],
                    [&](NodeBuilder& builder, Role role) { return builder.measure(fused, role); });
    }
    hand_over(fused);
    return rewrite_.commit();
  }

 private:
  using Measure = std::function<Size(NodeBuilder&, Role)>;

  /// Computes what Shape nodes read of a value that is about to go.
  void answer_shapes(const View& view, const Measure& measure) {
    for (const NodeId id : info_.shape_readers(view.value)) {
      const NodeView reader = info_.view(id);
      const int64_t rank = std::ssize(view.layout);
      const auto bound = [&](int64_t axis) {
        return view.layout.begin() + std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank);
      };
      const auto first = bound(reader.integer("start", 0));
      const Layout axes(first, std::max(first, bound(reader.integer("end", rank))));
      NodeBuilder builder(rewrite_, id, id);
      ValueId shape =
          builder.shape(builder.lengths(axes, [&](Role role) { return measure(builder, role); }));
      if (is_weight(model_, shape)) shape = builder.add("Identity", {shape});
      rewrite_.replace(reader.node.output(0), shape);
    }
  }

  static Size measure_operand(NodeBuilder& builder, const Operand& operand, Role role) {
    const Size size = builder.measure(operand.source(), role);
    if (role != Role::row || !operand.past) return size;
    return builder.combine("Add", builder.dimension(operand.past, 2), size);
  }

  /// The batch size that queries, keys and the first `terms` of the mask broadcast to.
  Size measure_batch(NodeBuilder& builder, size_t terms, bool with_values) const {
    std::map<Expr, Size> sizes;
    for (const Operand* operand : {&plan_.query, &plan_.key, &plan_.value}) {
      const Expr batch = size_of(operand->source().layout, Role::batch);
      if ((with_values || operand != &plan_.value) && !sizes.contains(batch))
        sizes[batch] = builder.measure(operand->source(), Role::batch);
    }
    for (const MaskTerm& term : std::span(block_.terms).first(terms)) {
      const Expr batch = batch_of(info_, block_, term);
      if (batch != 1 && !sizes.contains(batch)) sizes[batch] = builder.dimension(term.value, 0);
    }
    std::vector<Size> list;
    list.reserve(sizes.size());
    for (const auto& [batch, size] : sizes) list.push_back(size);
    return list.size() == 1 ? list[0] : builder.broadcast(list);
  }

  void answer_shapes_before_result() {
    for (const Operand* operand : {&plan_.query, &plan_.key, &plan_.value}) {
      for (const View& view : operand->to_present) {
        answer_shapes(view, [&](NodeBuilder& builder, Role role) {
          return measure_operand(builder, *operand, role);
        });
      }
      for (const View& view : std::span(operand->chain).first(operand->chain.size() - 1)) {
        answer_shapes(view, [&](NodeBuilder& builder, Role role) {
          return builder.measure(operand->source(), role);
        });
      }
    }
    for (const Block::Inner& inner : block_.inner) {
      // A mask may have stretched the batch of queries and keys.
      View view = inner.view;
      if (view.layout.size() == 4 || (view.layout.size() == 3 && block_.heads == 1))
        view.layout[0] = {{Role::batch, info_.dims(view.value)[0]}};
      answer_shapes(view, [&](NodeBuilder& builder, Role role) {
        if (role == Role::batch) return measure_batch(builder, inner.terms, false);
        return measure_operand(builder, role == Role::row ? plan_.query : plan_.key, Role::row);
      });
    }
  }

  /// In the operator's form and type, and with all that MatMul would have broadcast.
  ValueId prepare(const Operand& operand, Form form, int64_t heads) {
    View view = operand.source();
    view.value = builder_.cast(view.value, info_.facts[view.value].element, plan_.type);
    const bool lacks_batch = size_of(view.layout, Role::batch) != plan_.batch;
    if (lacks_batch || size_of(view.layout, Role::head) != heads) {
      view = builder_.arrange(view, in_form(view.layout, Form::split));
      if (lacks_batch && !batch_) batch_ = measure_batch(builder_, block_.terms.size(), true);
      const ValueId shape = builder_.shape({lacks_batch ? *batch_ : Size(), heads, 1, 1});
      view.value = builder_.add("Expand", {view.value, shape});
      view.layout[0] = {{Role::batch, plan_.batch}};
      view.layout[1] = {{Role::head, heads}};
      view.layout = without_ones(std::move(view.layout));
    }
    return builder_.arrange(view, in_form(view.layout, form)).value;
  }

  /// A term's value, with heads and batch on axes of their own.
  ValueId term_value(const MaskTerm& term) {
    if (!term.has_merged_heads) return term.value;
    ValueId value = term.value;
    const bool is_whole = info_.dims(value)[0] == info_.math.multiply(plan_.batch, block_.heads);
    if (block_.heads > 1 && !is_whole) {
      const Size merged = builder_.combine("Mul", measure_batch(builder_, 0, false), block_.heads);
      value = builder_.add("Expand", {value, builder_.shape({merged, 1, 1})});
    }
    const ValueId sizes =
        builder_.add("Gather", {builder_.add("Shape", {value}), builder_.integers({1, 2})});
    return builder_.add("Reshape", {value, builder_.shape({-1, block_.heads, sizes})});
  }

  ValueId apply_term(ValueId bias, const MaskTerm& term) {
    const auto number = [&] { return builder_.scalar(term.number, plan_.type); };
    if (term.kind == MaskTerm::Kind::floor) return builder_.add("Max", {bias, number()});
    ValueId value = term_value(term);
    if (term.fills()) {
      if (!bias) bias = builder_.scalar(0, plan_.type);
      return term.kind == MaskTerm::Kind::fill_where
                 ? builder_.add("Where", {value, number(), bias})
                 : builder_.add("Where", {value, bias, number()});
    }
    value = builder_.cast(value, info_.facts[term.value].element, plan_.type);
    if (term.number != 1) value = builder_.add("Mul", {value, number()});
    return bias ? builder_.add("Add", {bias, value}) : value;
  }

  /// The operators broadcast a bias over batch and heads only. Where it lacks rows, ONNX Runtime's
  /// Attention even reads past its end.
  ValueId make_bias(const Exprs& scores) {
    ValueId bias;
    bool has_axes = false;
    bool may_exceed = false;
    std::array<bool, 2> is_full{scores[0] == 1, scores[1] == 1};
    for (const MaskTerm& term : plan_.bias) {
      bias = apply_term(bias, term);
      const Exprs dims = info_.facts[term.value].dims.value_or(Exprs{});
      has_axes |= dims.size() == 4 || term.has_merged_heads;
      const Expr rows = dims.size() > 1 ? dims.end()[-2] : 1;
      may_exceed |= rows != 1 && rows != scores[0];
      is_full[0] |= rows == scores[0];
      is_full[1] |= !dims.empty() && dims.back() == scores[1];
    }
    const auto queries = [&] { return measure_operand(builder_, plan_.query, Role::row); };
    if (!has_axes || !is_full[0] || !is_full[1]) {
      const Size rows = is_full[0] ? Size() : queries();
      const Size columns = is_full[1] ? Size() : measure_operand(builder_, plan_.key, Role::row);
      bias = builder_.add("Expand", {bias, builder_.shape({1, 1, rows, columns})});
    }
    // Attention would ignore rows beyond its queries. This fails instead, as MultiHeadAttention
    // does.
    if (plan_.is_standard && may_exceed)
      bias = builder_.add("Reshape", {bias, builder_.shape({0, 0, queries(), 0})});
    return plan_.is_standard ? lift_hidden_rows(bias) : bias;
  }

  /// Where no key's bias is above the lowest float, the Attention of ONNX Runtime 1.32 gives zeros,
  /// while Softmax weighs the keys alike, or gives NaN if all are minus infinity. So such a row is
  /// lifted a little, or becomes NaN. From all other rows, exactly 0 is subtracted.
  ValueId lift_hidden_rows(ValueId bias) {
    constexpr double above_lowest = -3.4e38;
    const ValueId highest = builder_.add("ReduceMax", {bias, builder_.integers({-1})});
    const ValueId wanted =
        builder_.add("Max", {highest, builder_.scalar(above_lowest, plan_.type)});
    return builder_.add("Sub", {bias, builder_.add("Sub", {highest, wanted})});
  }

  ValueId shared_bias() {
    if (plan_.masking != Masking::bias) return {};
    const Exprs scores{size_of(block_.query.layout, Role::row),
                       size_of(block_.key.layout, Role::row), block_.heads, plan_.batch};
    Fuser::SharedBias& shared = biases_[{plan_.bias, plan_.type, scores}];
    if (!model_.contains(shared.value) || !info_.runs_before(shared.made_before, block_.last))
      shared = {make_bias(scores), block_.last};
    return shared.value;
  }

  std::vector<Attribute> attributes() const {
    std::vector<Attribute> list{real_attribute("scale", plan_.scale)};
    const bool is_causal = plan_.masking == Masking::causal;
    if (!plan_.is_standard) {
      list.push_back(integer_attribute("num_heads", block_.heads));
      if (!is_causal) return list;
      list.push_back(integer_attribute("unidirectional", 1));
      list.push_back(real_attribute("mask_filter_value", std::numeric_limits<float>::lowest()));
      return list;
    }
    if (is_causal) list.push_back(integer_attribute("is_causal", 1));
    if (plan_.query_form == Form::flat) {
      list.push_back(integer_attribute("q_num_heads", block_.heads));
      list.push_back(integer_attribute("kv_num_heads", plan_.key_heads));
    }
    return list;
  }

  View add_operator() {
    std::vector<ValueId> inputs{prepare(plan_.query, plan_.query_form, block_.heads),
                                prepare(plan_.key, plan_.key_form, plan_.key_heads),
                                prepare(plan_.value, plan_.key_form, plan_.key_heads)};
    // MultiHeadAttention has the bias of the projections and a padding mask in between.
    if (!plan_.is_standard) inputs.resize(5);
    inputs.insert(inputs.end(), {shared_bias(), plan_.key.past, plan_.value.past});
    while (!inputs.back()) inputs.pop_back();

    Node node{.op_type = plan_.op_type(),
              .inputs = std::move(inputs),
              .outputs = {info_.context.editor.add_value(model_.node(block_.last).graph,
                                                         plan_.op_type())},
              .attributes = attributes(),
              .domain = plan_.is_standard ? "" : runtime_domain};
    // It extends the caches too.
    for (const Operand* operand : {&plan_.key, &plan_.value}) {
      if (operand->past) node.outputs.push_back(operand->to_present.back().value);
    }
    const ValueId output = builder_.here().add(std::move(node))[0];
    rewrite_.explain(model_.value(output).producer, describe_plan(block_, plan_));
    return {output, in_form(plan_.result[0].layout, plan_.query_form)};
  }

  void hand_over(View view) {
    if (block_.guards_nan && plan_.masking == Masking::bias) {
      // A row of NaN probabilities gives a row of NaN, so the guard works on the result too.
      const ValueId is_nan = builder_.add("IsNaN", {view.value});
      view.value = builder_.add("Where", {is_nan, builder_.scalar(0, plan_.type), view.value});
    }
    const View& target = plan_.result.back();
    view.value = builder_.cast(view.value, plan_.type, info_.facts[target.value].element);
    rewrite_.replace(target.value, builder_.arrange(view, target.layout).value);
  }

  GraphInfo& info_;
  const Model& model_;
  const Block& block_;
  const Plan& plan_;
  Fuser::Biases& biases_;
  Rewrite rewrite_;
  NodeBuilder builder_;
  /// Of the result, once an operand needs it.
  std::optional<Size> batch_;
};

}  // namespace

bool Fuser::fuse(const Block& block, const Plan& plan) {
  return BlockFusion(info_, rewriter_, block, plan, biases_).run();
}

}  // namespace tare::attention
