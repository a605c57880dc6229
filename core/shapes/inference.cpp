// Implements infer_facts() of facts.h. For each node in running order it asks libonnx, drops what
// reliability.h does not trust, and then applies Tare's own rules from rules.h.

#include <algorithm>
#include <array>
#include <charconv>
#include <unordered_map>
#include <unordered_set>

#include "core/ir/functions.h"
#include "core/ir/limits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/onnx/node_inference.h"
#include "core/onnx/search_operators.h"
#include "core/shapes/attention_facts.h"
#include "core/shapes/attention_rules.h"
#include "core/shapes/inference_memo.h"
#include "core/shapes/reliability.h"
#include "core/shapes/rules.h"

namespace tare {
namespace {

class Inference {
 public:
  Inference(const Model& model, const InferenceOptions& options, Progress& progress)
      : model_(model),
        options_(options),
        progress_(progress),
        functions_(model),
        math_(facts_.expressions),
        call_budget_(100'000 + 20 * model.node_count()) {
    facts_.by_value.resize(model.value_limit());
  }

  /// `earlier` is null, or the result of a first such run.
  Facts run_for_attention(bool one_batch, const Facts* earlier) && {
    one_batch_ = one_batch;
    believes_searches_ = true;
    earlier_ = earlier;
    return std::move(*this).run();
  }

  /// While a runtime loads a model it believes declared ranks, and refuses nodes that do not fit.
  std::vector<InferenceProblem> problems_on_loading() && {
    believes_ranks_ = true;
    return std::move(*this).run().problems;
  }

  Facts run() && {
    progress_.begin("Inferring shapes", model_.node_count());
    walk(main_graph, {});
    // What holds at every call holds in the body, provided that every call was followed.
    auto at_all_calls = call_inputs_;
    if (missed_calls_ || !model_.header().trainings.empty()) at_all_calls.clear();
    std::vector<Fact> final_facts =
        model_.functions().empty() ? std::vector<Fact>{} : facts_.by_value;
    for (const Function& function : model_.functions()) {
      walk(function.body, at_all_calls[function.body]);
      // Walking one body follows its calls, which overwrites the facts of others.
      keep_facts(function.body, final_facts);
    }
    if (!model_.functions().empty()) facts_.by_value = std::move(final_facts);
    if (doubted_ranks_) {
      std::unordered_set<NodeId> known;
      for (const InferenceProblem& problem : facts_.problems) known.insert(problem.node);
      for (auto& problem : Inference(model_, options_, progress_).problems_on_loading()) {
        if (!known.contains(problem.node)) facts_.problems.push_back(std::move(problem));
      }
    }
    return std::move(facts_);
  }

 private:
  Fact& fact(ValueId value) { return facts_.by_value[value.index]; }

  void keep_facts(GraphId graph, std::vector<Fact>& kept) {
    const auto keep = [&](ValueId value) {
      if (value) kept[value.index] = fact(value);
    };
    for (const ValueInfo& input : *model_.graph(graph).inputs) keep(input.value);
    std::ranges::for_each(model_.initializers(graph), keep);
    for (const NodeId node : model_.nodes(graph)) {
      std::ranges::for_each(model_.node(node).outputs, keep);
      for (const GraphId inner : model_.node(node).subgraphs()) keep_facts(inner, kept);
    }
  }

  std::vector<Fact> walk(GraphId id, std::vector<Fact> inputs) {
    const Graph& graph = model_.graph(id);
    inputs.resize(graph.inputs->size());
    for (size_t i = 0; i < inputs.size(); ++i)
      fact((*graph.inputs)[i].value) = graph_input_fact(id, i, std::move(inputs[i]));
    if (id == main_graph && earlier_ != nullptr) recall_filled_inputs();
    const size_t learned_outside = math_.learned_count();
    for (const ValueId weight : model_.initializers(id)) {
      if (!is_overridable(model_, weight)) fact(weight) = weight_fact(weight);
    }
    const int64_t opset = opset_version(model_, id).value_or(0);
    for (const NodeId node : model_.nodes(id)) {
      progress_.advance(callers_.empty() ? 1 : 0);
      visit(node, opset);
    }
    if (id != main_graph) math_.forget_learned_since(learned_outside);
    std::vector<Fact> outputs;
    for (const ValueInfo& output : *graph.outputs) outputs.push_back(fact(output.value));
    return outputs;
  }

  void recall_filled_inputs() {
    for (const ValueInfo& input : *model_.graph(main_graph).inputs) {
      const Fact& before = (*earlier_)[input.value];
      const Fact& now = fact(input.value);
      if (!now.dims || before.rank() != now.rank()) continue;
      for (size_t axis = 0; axis < now.dims->size(); ++axis) {
        if (earlier_->expressions.is_positive((*before.dims)[axis]))
          math_.learn_positive((*now.dims)[axis]);
      }
    }
  }

  /// `passed` is what the graph's owner or caller is known to pass.
  Fact graph_input_fact(GraphId id, size_t index, Fact passed) {
    const Graph& graph = model_.graph(id);
    const ValueInfo& input = (*graph.inputs)[index];
    const bool is_searched = is_search_subgraph(model_, id);
    Fact result = id == main_graph || is_searched
                      ? input_fact(input.value, *input.type)
                      : with_declaration(std::move(passed), input.value);
    if (options_.trust != Trust::proof || believes_ranks_ || !result.dims) return result;
    // ONNX Runtime takes an input that is declared without dimensions in any shape. It checks none
    // of a nested graph's, but a search operator feeds fixed ranks.
    const bool is_unchecked = id == main_graph && result.dims->empty();
    const bool is_loop_condition = graph.owner && model_.node(graph.owner).is("Loop") && index == 1;
    if (is_unchecked || is_loop_condition) {
      result.dims.reset();
      doubted_ranks_ = true;
    } else if (is_searched && !believes_searches_) {
      std::ranges::generate(*result.dims, [&] { return math_.unknown_size(); });
    }
    return result;
  }

  Fact weight_fact(ValueId weight) {
    if (const TensorPtr tensor = constant_tensor(model_, weight)) return tensor_fact(*tensor);
    return input_fact(weight, *known_type(model_, weight));
  }

  void visit(NodeId id, int64_t opset) {
    const Node& stored = model_.node(id);
    if (stored.inputs.empty() && is_weight(model_, stored.output(0))) {
      fact(stored.output(0)) = weight_fact(stored.output(0));
      return;
    }
    std::optional<Node> bound;
    const bool refers = std::ranges::any_of(stored.attributes, &Attribute::is_reference);
    if (refers && !callers_.empty()) bound = with_caller_attributes(stored);
    const Node& node = bound ? *bound : stored;

    std::vector<GraphId> unvisited = stored.subgraphs();
    std::vector<Fact> outputs;
    if (refers && !bound) {
      // An attribute that refers to the caller's has no known value.
    } else if (const GraphId body = functions_.callee(node)) {
      outputs = call(node, body);
    } else if (node.is("If") && unvisited.size() == 2) {
      outputs = branch(node, unvisited);
      unvisited.clear();
    } else {
      outputs = infer_operator(id, {node, opset, facts_}, unvisited);
    }
    for (const GraphId graph : unvisited) walk(graph, {});

    outputs.resize(node.outputs.size());
    for (size_t i = 0; i < outputs.size(); ++i) {
      if (node.outputs[i])
        fact(node.outputs[i]) = with_declaration(std::move(outputs[i]), node.outputs[i]);
    }
  }

  /// A known condition decides an If, so that a chain of them is seen through at once.
  std::vector<Fact> branch(const Node& node, const std::vector<GraphId>& graphs) {
    const std::array results{walk(graphs[0], {}), walk(graphs[1], {})};
    const auto condition = facts_[node.input(0)].numbers();
    const Attribute* taken =
        options_.trust == Trust::proof && condition && condition->size() == 1
            ? node.attribute(condition->front() != 0 ? "then_branch" : "else_branch")
            : nullptr;
    if (taken == nullptr || taken->graphs.size() != 1) return either(results[0], results[1]);
    return results[taken->graphs[0] == graphs[0] ? 0 : 1];
  }

  std::vector<Fact> ask_libonnx(const NodeView& view, std::vector<GraphId>& unvisited,
                                std::string& problem) {
    InferenceMemo::Question question = InferenceMemo::question_about(model_, view);
    if (const InferenceMemo::Answer* answer = memo_.find(question))
      return decoded(answer->outputs, answer->formulas, question.formulas);
    std::vector<InferenceInput> inputs;
    inputs.reserve(view.node.inputs.size());
    for (const ValueId input : view.node.inputs)
      inputs.push_back({encoded(facts_[input]), small_data(input)});
    NodeInference inferred =
        infer_node(model_, view.node, inputs, [&](GraphId graph, const std::vector<Type>& types) {
          std::vector<Type> result;
          if (std::erase(unvisited, graph) == 0) return result;
          for (const Fact& output : walk(graph, decoded(types))) result.push_back(encoded(output));
          return result;
        });

    std::vector<Fact> outputs = decoded(inferred.outputs);
    const auto is_in_question = [&](size_t input) {
      return view.input(input).items || !is_weight(model_, view.node.input(input));
    };
    problem = std::move(inferred.problem);
    if (problem.empty() && std::ranges::all_of(inferred.consulted, is_in_question))
      memo_.remember(std::move(question), std::move(inferred.outputs));
    return outputs;
  }

  std::vector<Fact> infer_operator(NodeId id, const NodeView& view,
                                   std::vector<GraphId>& unvisited) {
    std::string problem;
    std::vector<Fact> outputs = ask_libonnx(view, unvisited, problem);
    if (options_.trust == Trust::proof) forget_beyond(inference_reliability(model_, view), outputs);
    if (view.node.is_standard() && !outputs.empty() &&
        outputs[0].element != ElementType::undefined) {
      ShapeRuleResult rule = apply_shape_rule(view, math_, options_.trust);
      problem = std::move(rule.problem);
      if (rule.dims) outputs[0].dims = std::move(rule.dims);
      if (options_.trust == Trust::proof) doubt_empty_reduction(view, math_, outputs[0]);
      outputs[0].items = evaluate_items(view, outputs[0], math_);
    }
    if (!problem.empty() && callers_.empty()) facts_.problems.push_back({id, std::move(problem)});
    if (std::vector<Fact> fused = attention_outputs(view, math_); !fused.empty())
      outputs = std::move(fused);
    return outputs;
  }

  void forget_beyond(Reliability reliability, std::vector<Fact>& outputs) {
    if (reliability == Reliability::sizes) return;
    for (Fact& output : outputs) {
      if (reliability == Reliability::type) output.dims.reset();
      if (output.dims) std::ranges::generate(*output.dims, [&] { return math_.unknown_size(); });
    }
  }

  TensorPtr small_data(ValueId value) const {
    if (facts_[value].items) return facts_[value].as_tensor();
    const TensorPtr tensor = constant_tensor(model_, value);
    return tensor && tensor->bytes() <= small_tensor_bytes ? tensor : nullptr;
  }

  /// At every depth, but without the functions that it calls.
  size_t nodes_within(GraphId graph) {
    if (const auto known = nodes_within_.find(graph); known != nodes_within_.end())
      return known->second;
    size_t count = 0;
    for (const NodeId node : model_.nodes(graph)) {
      ++count;
      for (const GraphId inner : model_.node(node).subgraphs()) count += nodes_within(inner);
    }
    return nodes_within_[graph] = count;
  }

  std::vector<Fact> call(const Node& node, GraphId body) {
    const size_t cost = nodes_within(body) + 1;
    const bool recursive = std::ranges::count(callers_, body, &Caller::body) > 0;
    // A graph that is passed as an attribute runs with values that are not seen from here.
    if (recursive || cost > call_budget_ || callers_.size() >= 32 || !node.subgraphs().empty()) {
      missed_calls_ = true;
      return {};
    }
    call_budget_ -= cost;
    std::vector<Fact> inputs;
    inputs.reserve(node.inputs.size());
    for (const ValueId input : node.inputs) inputs.push_back(facts_[input]);
    const auto [seen, is_first] = call_inputs_.try_emplace(body, inputs);
    if (!is_first) seen->second = at_both_calls(seen->second, inputs);

    callers_.push_back({&node, body});
    std::vector<Fact> outputs = walk(body, std::move(inputs));
    callers_.pop_back();
    return outputs;
  }

  Node with_caller_attributes(Node node) const {
    const Caller& caller = callers_.back();
    node.attributes =
        bind_attributes(node.attributes, *caller.node, *function_of(model_, caller.body));
    return node;
  }

  /// Unlike the branches of an If, two calls of a function need not agree on a type.
  std::vector<Fact> at_both_calls(const std::vector<Fact>& left, const std::vector<Fact>& right) {
    std::vector<Fact> merged = either(left, right);
    for (size_t i = 0; i < merged.size(); ++i) {
      if (left[i].element != right[i].element ||
          describe(*left[i].other) != describe(*right[i].other))
        merged[i] = {};
    }
    return merged;
  }

  /// What holds whichever of the two a value is.
  std::vector<Fact> either(std::vector<Fact> left, const std::vector<Fact>& right) {
    left.resize(std::min(left.size(), right.size()));
    for (size_t i = 0; i < left.size(); ++i) {
      Fact& merged = left[i];
      const Fact& other = right[i];
      if (merged.element != other.element)
        merged = {.element = merged.is_known() ? merged.element : other.element};
      if (merged.other) merged.other = without_shapes(*merged.other);
      if (merged.items != other.items || merged.dims != other.dims) merged.items.reset();
      if (merged.rank() != other.rank()) merged.dims.reset();
      for (size_t axis = 0; axis < merged.rank().value_or(0); ++axis) {
        if ((*merged.dims)[axis] != (*other.dims)[axis])
          (*merged.dims)[axis] = math_.unknown_size();
      }
    }
    return left;
  }

  static Type without_shapes(const Type& type) {
    Type bare{type.kind, type.element};
    if (type.inner) bare.inner = without_shapes(*type.inner);
    return bare;
  }

  Expr declared_dim(const Dim& dim, bool is_batch = false) {
    if (dim.size.value_or(-1) >= 0) return *dim.size;
    if (const auto set = options_.sizes.find(dim.symbol); set != options_.sizes.end())
      return set->second;

    if (dim.symbol.empty() || (options_.trust == Trust::proof && !is_batch))
      return math_.unknown_size();
    const auto [named, is_new] = named_sizes_.try_emplace(dim.symbol);
    if (is_new) named->second = math_.unknown_size(dim.symbol);
    return named->second;
  }

  template <typename DimOf>
  Fact to_fact(const Type& type, DimOf dim_of) {
    if (type.kind == Type::Kind::unknown) return {};
    // The elements of a sequence need not share their sizes, whatever they are called.
    if (type.kind != Type::Kind::tensor)
      return {.other = options_.trust == Trust::proof ? without_shapes(type) : type};
    Fact result{type.element};
    if (!type.shape || type.shape->size() > limits::rank) return result;
    result.dims.emplace().reserve(type.shape->size());
    for (const Dim& dim : *type.shape) result.dims->push_back(dim_of(dim));
    return result;
  }

  Fact input_fact(ValueId input, const Type& type) {
    return to_fact(type, [&](const Dim& dim) {
      const auto set = options_.sizes.find(
          dimension_key(model_.value(input).name, &dim - type.shape->data(), dim));
      const bool is_batch = one_batch_ && &dim == type.shape->data();
      return set == options_.sizes.end() ? declared_dim(dim, is_batch) : set->second;
    });
  }

  Fact with_declaration(Fact inferred, ValueId value) {
    const Shared<Type>& type = model_.value(value).type;
    if (!type || (inferred.is_known() && options_.trust != Trust::declarations)) return inferred;
    if (options_.trust == Trust::proof && !believes_ranks_) {
      doubted_ranks_ |= type->shape.has_value();
      // A runtime checks the declared type when it loads a graph, but not a function's body.
      if (root_graph(model_, model_.value(value).graph) != main_graph) return inferred;
      return to_fact(without_shapes(*type), [](const Dim&) { return Expr(); });
    }
    Fact declared = to_fact(*type, [&](const Dim& dim) {
      return options_.trust == Trust::declarations ? declared_dim(dim) : math_.unknown_size();
    });
    if (!inferred.is_known()) return declared;
    if (!inferred.dims && !inferred.other) inferred.dims = declared.dims;
    for (size_t axis = 0; inferred.rank() == declared.rank() && axis < inferred.rank().value_or(0);
         ++axis) {
      Expr& dim = (*inferred.dims)[axis];
      if (!dim.number() && math_.name(dim).empty()) dim = (*declared.dims)[axis];
    }
    return inferred;
  }

  /// libonnx carries a formula through as a dimension's name.
  static Type encoded(const Fact& known) {
    if (known.other) return *known.other;
    if (!known.is_known()) return {};
    Type type{Type::Kind::tensor, known.element};
    if (!known.dims) return type;
    type.shape.emplace();
    for (const Expr dim : *known.dims) {
      type.shape->push_back(
          {dim.number(), dim.number() ? "" : formula_mark + std::to_string(dim.formula())});
    }
    return type;
  }

  /// Each formula in `asked` stands for the one at its place in `meant`.
  std::vector<Fact> decoded(const std::vector<Type>& types, const Exprs& asked = {},
                            const Exprs& meant = {}) {
    std::vector<Fact> result;
    result.reserve(types.size());
    for (const Type& type : types) {
      result.push_back(to_fact(type, [&](const Dim& dim) {
        uint32_t formula = 0;
        if (dim.symbol.starts_with(formula_mark)) {
          std::from_chars(dim.symbol.data() + 1, dim.symbol.data() + dim.symbol.size(), formula);
        }
        const Expr carried = Expr::of_formula(formula);
        if (const auto place = std::ranges::find(asked, carried); place != asked.end())
          return meant[place - asked.begin()];
        return formula != 0 && math_.is_valid(carried) ? carried : declared_dim(dim);
      }));
      if (result.back().other) result.back().other = without_shapes(*result.back().other);
    }
    return result;
  }

  struct Caller {
    const Node* node;
    GraphId body;
  };
  static constexpr char formula_mark = '\x01';

  const Model& model_;
  const InferenceOptions& options_;
  Progress& progress_;
  FunctionIndex functions_;
  Facts facts_;
  Expressions& math_;
  std::unordered_map<std::string, Expr> named_sizes_;
  InferenceMemo memo_;
  std::vector<Caller> callers_;
  std::unordered_map<GraphId, std::vector<Fact>> call_inputs_;
  std::unordered_map<GraphId, size_t> nodes_within_;
  /// Nodes that may still be visited on behalf of a call, since nested calls can multiply.
  size_t call_budget_;
  bool missed_calls_ = false;
  bool one_batch_ = false;
  bool believes_searches_ = false;
  const Facts* earlier_ = nullptr;
  bool believes_ranks_ = false;
  /// Whether that would have made a difference.
  bool doubted_ranks_ = false;
};

}  // namespace

Facts infer_facts(const Model& model, const InferenceOptions& options, Progress& progress) {
  return Inference(model, options, progress).run();
}

Facts infer_attention_facts(const Model& model, bool one_batch, Progress& progress) {
  const InferenceOptions options{Trust::proof};
  const Facts first = Inference(model, options, progress).run_for_attention(one_batch, nullptr);
  return Inference(model, options, progress).run_for_attention(one_batch, &first);
}

}  // namespace tare
