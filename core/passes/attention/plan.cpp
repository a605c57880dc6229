#include "core/passes/attention/plan.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

#include "core/base/text.h"

namespace tare::attention {
namespace {

constexpr int64_t first_opset_with_attention = 23;
/// Where and IsNaN, which build masks, came with it.
constexpr int64_t oldest_usable_opset = 9;

Expr heads_of(const View& view) {
  return size_of(view.layout, Role::head);
}

bool is_usable(const View& view) {
  return is_measurable(view.layout) && !has_role(view.layout, Role::copy);
}

/// Without the views at its end that cannot be operands.
ViewChain usable_part(ViewChain chain) {
  while (chain.size() > 1 && !is_usable(chain.back())) chain.pop_back();
  return chain;
}

/// The furthest view that has the form and as many heads as the last, or null.
const View* find_form(const ViewChain& chain, Form form) {
  const auto found = std::find_if(chain.rbegin(), chain.rend(), [&](const View& view) {
    return has_form(view.layout, form) && heads_of(view) == heads_of(chain.back());
  });
  return found == chain.rend() ? nullptr : &*found;
}

/// Ends a chain where it has the form. If it never has, the last view will be rearranged.
void end_in_form(ViewChain& chain, Form form) {
  if (const View* view = find_form(chain, form)) chain.resize(view - chain.data() + 1);
}

class Planner {
 public:
  Planner(GraphInfo& info, const Block& block)
      : info_(info), model_(info.model), block_(block), graph_(model_.node(block.softmax).graph) {}

  Plan plan() && {
    const int64_t opset = info_.view(block_.softmax).opset;
    if (opset < oldest_usable_opset) throw Refusal("it needs opset 9; the opset pass can raise it");
    plan_.is_standard = opset >= first_opset_with_attention;

    plan_.query.chain = chain_of(block_.query, {.scales = true});
    follow_keys_and_values();
    choose_masking();
    choose_type();
    // A cache is an output too, so it can be neither broadcast nor converted.
    if (!take_cache()) plan_.batch = common_batch();
    choose_forms();
    choose_scale();
    return std::move(plan_);
  }

 private:
  ViewChain chain_of(const View& start, TraceOptions options) const {
    return usable_part(trace_backward(info_, start, graph_, options));
  }

  void follow_keys_and_values() {
    // Only Attention groups queries, and ONNX Runtime then takes no mask that differs by head.
    const bool may_group = plan_.is_standard && std::ranges::none_of(block_.terms, [&](auto& term) {
                             const std::optional<Exprs>& dims = info_.facts[term.value].dims;
                             return dims && dims->size() > 2 && dims->end()[-3] != 1;
                           });
    for (const bool groups : {may_group, false}) {
      plan_.key.chain = chain_of(block_.key, {.scales = true, .groups = groups});
      plan_.value.chain = chain_of(block_.value, {.groups = groups});
      const Expr heads = heads_of(plan_.key.source());
      const bool is_grouped = groups && heads == heads_of(plan_.value.source());
      plan_.key_heads = is_grouped ? *heads.number() : block_.heads;
      if (is_grouped) break;
    }
  }

  Expr common_batch() const {
    Expr batch = 1;
    for (const Operand* operand : {&plan_.query, &plan_.key, &plan_.value})
      batch = info_.math.broadcast(batch, size_of(operand->source().layout, Role::batch));
    for (const MaskTerm& term : block_.terms)
      batch = info_.math.broadcast(batch, batch_of(info_, block_, term));
    return batch;
  }

  /// A mask that may stretch the batch is needed for that, whatever it holds.
  bool masks_keep_batch() const {
    const Expr batch = size_of(block_.query.layout, Role::batch);
    return std::ranges::all_of(block_.terms, [&](const MaskTerm& term) {
      return info_.math.broadcast(batch, batch_of(info_, block_, term)) == batch;
    });
  }

  /// Whether two inputs are only assumed to agree on the number of queries. That is meant for the
  /// batch, where a runtime notices if they do not; it would apply a wrong causal mask unnoticed.
  bool has_assumed_rows() const {
    const Expr rows = size_of(block_.query.layout, Role::row);
    return !rows.number() &&
           std::ranges::count_if(*model_.graph(main_graph).inputs, [&](const ValueInfo& input) {
             const Fact& fact = info_.facts[input.value];
             return fact.rank() > 0U && fact.dims->front() == rows;
           }) > 1;
  }

  Masking masking_with(std::optional<Expr> new_keys) const {
    const Masking masking = classify_masks(info_, block_, new_keys);
    return masking == Masking::causal && has_assumed_rows() ? Masking::bias : masking;
  }

  void choose_masking() {
    plan_.masking = masks_keep_batch() ? masking_with({}) : Masking::bias;
    if (plan_.masking == Masking::bias) plan_.bias = bias_terms(info_, block_);
  }

  void choose_type() {
    std::vector<ValueId> values{block_.query.value, block_.value.value};
    // Attention really adds in float16, where a score plus the lowest mask is minus infinity.
    bool needs_range = plan_.is_standard && !plan_.bias.empty();
    for (const MaskTerm& term : plan_.bias) {
      if (term.kind == MaskTerm::Kind::add) values.push_back(term.value);
      needs_range |= term.kind != MaskTerm::Kind::add && std::isfinite(term.number);
    }
    for (const ValueId value : values) {
      const ElementType type = info_.facts[value].element;
      if (type != ElementType::float32 && type != ElementType::float16)
        fail<Refusal>("runtimes have no fused attention for {}", type_name(type));
      needs_range |= type == ElementType::float32;
    }
    plan_.type = needs_range ? ElementType::float32 : ElementType::float16;
  }

  bool has_one_depth() const {
    return size_of(block_.query.layout, Role::depth) == size_of(block_.value.layout, Role::depth);
  }

  /// Whether nothing needs the joined cache, or a step from it to the block, before the block runs.
  bool can_produce_present(const ViewChain& chain) const {
    for (size_t i = 0; i < chain.size(); ++i) {
      const std::vector<Use> uses = info_.element_uses(chain[i].value);
      const auto later = std::ranges::count_if(
          uses, [&](const Use& use) { return info_.runs_before(block_.last, use.node); });
      const bool is_free = i + 1 == chain.size()
                               ? std::ssize(uses) == later + 1
                               : uses.size() == 1 && info_.is_removable(chain[i].value);
      if (!is_free) return false;
    }
    return true;
  }

  std::optional<Operand> with_cache(const Operand& operand) const {
    const View& present = operand.source();
    const NodeId id = info_.producer(present.value, graph_);
    if (!id || !has_form(present.layout, Form::split) || heads_of(present) != plan_.key_heads)
      return std::nullopt;
    const NodeView join = info_.view(id);
    if (!join.node.is("Concat") || join.node.inputs.size() != 2 ||
        normalized_axis(join.integer("axis", 1), 4) != 2 || join.input(0).rank() != 4 ||
        join.input(1).rank() != 4 || join.input(0).element != plan_.type ||
        info_.context.keeps(id) || !can_produce_present(operand.chain)) {
      return std::nullopt;
    }
    const Exprs& dims = *join.input(1).dims;
    const Layout layout = without_ones({{{Role::batch, dims[0]}},
                                        {{Role::head, plan_.key_heads}},
                                        {{Role::row, dims[2]}},
                                        {{Role::depth, size_of(present.layout, Role::depth)}}});
    return Operand{chain_of({join.node.input(1), layout, present.scale}, {}), join.node.input(0),
                   operand.chain};
  }

  bool take_cache() {
    const std::optional<Operand> key = with_cache(plan_.key);
    const std::optional<Operand> value = with_cache(plan_.value);
    if (!key || !value || (!plan_.is_standard && !has_one_depth())) return false;
    const Layout& keys = key->chain[0].layout;
    const Layout& values = value->chain[0].layout;
    const Expr batch = size_of(block_.query.layout, Role::batch);
    if (size_of(keys, Role::row) != size_of(values, Role::row) || !masks_keep_batch() ||
        size_of(keys, Role::batch) != batch || size_of(values, Role::batch) != batch) {
      return false;
    }
    // Only what is as long as the queries is known to be the new part, which may not be empty.
    if (size_of(keys, Role::row) != size_of(block_.query.layout, Role::row)) return false;
    plan_.key = *key;
    plan_.value = *value;
    plan_.batch = batch;
    plan_.masking = masking_with(size_of(keys, Role::row));
    plan_.bias =
        plan_.masking == Masking::bias ? bias_terms(info_, block_) : decltype(plan_.bias){};
    return true;
  }

  void choose_forms() {
    const auto is_flat = [](const Operand& operand) {
      return find_form(operand.chain, Form::flat) != nullptr;
    };
    const auto is_split_anyway = [&](const Operand& operand) {
      return std::ranges::any_of(operand.chain, [&](const View& view) {
        return has_form(view.layout, Form::split) && model_.value(view.value).is_output();
      });
    };
    if (plan_.is_standard) {
      // Attention takes all three in one form, and checks the length of the values only if split.
      const bool flat = is_flat(plan_.query) && is_flat(plan_.key) && is_flat(plan_.value) &&
                        size_of(plan_.key.source().layout, Role::row) ==
                            size_of(plan_.value.source().layout, Role::row);
      plan_.query_form = plan_.key_form = flat ? Form::flat : Form::split;
    } else if (!plan_.has_cache() && has_one_depth()) {
      const bool split = (!is_flat(plan_.key) && !is_flat(plan_.value)) ||
                         (is_split_anyway(plan_.key) && is_split_anyway(plan_.value));
      plan_.key_form = split ? Form::split : Form::flat;
    }
    end_in_form(plan_.query.chain, plan_.query_form);
    end_in_form(plan_.key.chain, plan_.key_form);
    end_in_form(plan_.value.chain, plan_.key_form);
    plan_.result = result_chain();
  }

  /// The graph may know the number of queries as theirs, or as broadcast with a mask's rows.
  ViewChain result_chain() const {
    ViewChain best;
    for (const View* sized : {&block_.result, &block_.query}) {
      const Expr rows = size_of(sized->layout, Role::row);
      const View start{block_.result.value, with_size(block_.result.layout, Role::row, rows)};
      ViewChain chain = trace_forward(info_, start);
      if (chain.size() > best.size()) best = std::move(chain);
    }
    end_in_form(best, plan_.query_form);
    return best;
  }

  void choose_scale() {
    const double scale = block_.scale * plan_.query.source().scale * plan_.key.source().scale;
    // To the operators, 0 stands for their default, and Attention takes the root.
    if (!(scale >= std::numeric_limits<float>::min() && scale <= std::numeric_limits<float>::max()))
      throw Refusal("its scale is not a positive number");
    plan_.scale = static_cast<float>(scale);
  }

  GraphInfo& info_;
  const Model& model_;
  const Block& block_;
  GraphId graph_;
  Plan plan_;
};

}  // namespace

Plan make_plan(GraphInfo& info, const Block& block) {
  return Planner(info, block).plan();
}

std::string describe_plan(const Block& block, const Plan& plan) {
  std::string text = fmt::format("{} of size {}", counted(block.heads, "head"),
                                 *size_of(block.query.layout, Role::depth).number());
  if (plan.key_heads != block.heads) text += " in " + counted(plan.key_heads, "group");
  text += plan.masking == Masking::none     ? ", no mask"
          : plan.masking == Masking::causal ? ", causal mask"
                                            : ", additive mask";
  return plan.has_cache() ? text + ", with a cache" : text;
}

}  // namespace tare::attention
