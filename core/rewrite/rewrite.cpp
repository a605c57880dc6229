#include "core/rewrite/rewrite.h"

#include <algorithm>

#include <fmt/format.h>

#include "core/ir/operator_traits.h"
#include "core/ir/queries.h"
#include "core/ir/scopes.h"
#include "core/rewrite/declarations.h"
#include "core/rewrite/target_fit.h"

namespace tare {
namespace {

template <typename Item>
std::vector<Item> without_repeats(std::vector<Item> items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return items;
}

/// "/encoder/fc/Cast" beside "/encoder/fc/MatMul", and "fc_Cast" beside "fc".
std::string name_beside(const std::string& name, const std::string& op_type) {
  const size_t slash = name.rfind('/');
  if (slash != std::string::npos) return name.substr(0, slash + 1) + op_type;
  return name.empty() ? name : name + "_" + op_type;
}

void import_domain(Editor& editor, GraphId graph, const std::string& domain) {
  const Model& model = editor.model();
  const Opset import{domain, 1};
  if (!opset_version(model, main_graph, domain)) {
    Header header = model.header();
    header.opsets.push_back(import);
    editor.set_header(std::move(header));
  }
  const Function* function = function_of(model, root_graph(model, graph));
  if (!function || std::ranges::count(function->opsets, import.key(), &Opset::key) > 0) return;
  std::vector<Function> functions = model.functions();
  functions[function - model.functions().data()].opsets.push_back(import);
  editor.set_functions(std::move(functions));
}

}  // namespace

Rewrite::Rewrite(Rewriter& rewriter, NodeId subject, std::string reason)
    : rewriter_(rewriter),
      context_(rewriter.context),
      model_(rewriter.model),
      editor_(rewriter.editor),
      log_(model_),
      subject_(subject),
      reason_(std::move(reason)),
      namesake_(subject) {
  insert_before(subject);
  editor_.begin(log_);
}

Rewrite::Rewrite(Rewriter& rewriter, ValueId weight, std::string reason)
    : rewriter_(rewriter),
      context_(rewriter.context),
      model_(rewriter.model),
      editor_(rewriter.editor),
      log_(model_),
      weight_(weight),
      reason_(std::move(reason)) {
  insert_at_front(model_.value(weight).graph);
  if (const NodeId constant = model_.value(weight).producer) before_ = constant;
  editor_.begin(log_);
}

Rewrite::~Rewrite() {
  if (is_open_) editor_.roll_back();
}

void Rewrite::insert_before(NodeId node) {
  graph_ = model_.node(node).graph;
  before_ = node;
  is_at_front_ = false;
}

void Rewrite::insert_at_front(GraphId graph) {
  graph_ = graph;
  before_ = rewriter_.front_of(graph);
  is_at_front_ = true;
}

void Rewrite::append_to(GraphId graph) {
  graph_ = graph;
  before_ = {};
  is_at_front_ = false;
}

void Rewrite::name_like(NodeId node) {
  name_after(node);
  retired_names_.insert(node);
}

ValueId Rewrite::add(std::string op_type, std::vector<ValueId> inputs,
                     std::vector<Attribute> attributes) {
  return add(Node{.op_type = std::move(op_type),
                  .inputs = std::move(inputs),
                  .attributes = std::move(attributes)})[0];
}

std::vector<ValueId> Rewrite::add(Node node, size_t outputs) {
  node.graph = graph_;
  if (namesake_ && node.name.empty() && !node.extras) {
    node.name = name_beside(model_.node(namesake_).name, node.op_type);
    node.extras = model_.node(namesake_).extras;
  }
  for (const ValueId output : node.outputs) {
    if (output && !log_.is_new(output)) drop_source(output);
  }
  // With its id in it, a name is short, and is seldom lengthened later to avoid a clash.
  while (node.outputs.size() < outputs) {
    node.outputs.push_back(
        editor_.add_value(graph_, fmt::format("{}_{}", node.op_type, model_.value_limit())));
  }
  // An exact pass only moves or copies what the model has.
  if (node.domain == runtime_domain && !context_.target.has_runtime_operators &&
      !context_.pass.keeps_structure && context_.pass.fidelity != Fidelity::exact)
    refuse("the target takes only ONNX's own operators");
  if (node.domain == runtime_domain) import_domain(editor_, graph_, node.domain);
  const NodeId id = editor_.add_node(std::move(node), before_);
  if (namesake_) named_after_[namesake_].push_back(id);
  for (const ValueId input : model_.node(id).inputs) {
    if (is_at_front_ && is_weight(model_, input)) editor_.move_constant_to_front(input);
  }
  return model_.node(id).outputs;
}

ValueId Rewrite::constant(TensorPtr tensor, std::string name) {
  if (!can_hold_constant(model_, graph_, tensor->type))
    refuse("this opset has no constants of that type");
  const bool is_shared = name.empty() && tensor->bytes() <= small_tensor_bytes;
  ValueId unshared;
  ValueId& value = is_shared ? rewriter_.shared_constant(graph_, *tensor) : unshared;
  if (name.empty()) name = fmt::format("const_{}", model_.value_limit());
  if (!model_.contains(value)) value = editor_.add_constant(graph_, name, std::move(tensor));
  return value;
}

ValueId Rewrite::integers(const std::vector<int64_t>& values) {
  return constant(make_tensor(ElementType::int64, {std::ssize(values)}, values));
}

ValueId Rewrite::cast(ValueId value, ElementType from, ElementType to) {
  if (from == to) return value;
  return add("Cast", {value}, {integer_attribute("to", static_cast<int64_t>(to))});
}

void Rewrite::drop_source(ValueId old) {
  if (is_weight(model_, old) && !reason_.empty())
    editor_.record(Change::Action::removed, old, reason_);
  if (const NodeId producer = model_.value(old).producer) {
    remove(producer);
  } else if (const char* reason = context_.why_fixed(old)) {
    refuse(reason);
  }
}

void Rewrite::replace(ValueId old, ValueId by) {
  const Value& source = model_.value(by);
  const Value& result = model_.value(old);
  const bool is_computed_here =
      source.producer && source.graph == result.graph && !is_weight(model_, by);
  const bool was_initializer = result.is_initializer();
  drop_source(old);
  if (log_.is_new(by) && is_computed_here) {
    editor_.produce_instead(by, old);
  } else if (!result.is_output()) {
    move_readers(old, by);
    if (was_initializer) editor_.remove_weight(old);
  } else if (is_computed_here && !source.is_output() && !source.pinned) {
    hand_over_output(old, by);
  } else {
    refuse("an output needs a node of its own graph to produce it");
  }
}

/// An output keeps its name, so the producer of `by` has to take that name on.
void Rewrite::hand_over_output(ValueId output, ValueId by) {
  if (context_.keeps(by)) return refuse(context_.keep_reason(by, "its input is kept on request"));
  if (!is_declaration_harmless(context_, by, output, model_.value(output).producer))
    return refuse(doubtful_shape_reason);
  editor_.produce_instead(by, output);
}

void Rewrite::move_readers(ValueId from, ValueId to) {
  if (context_.fragile.has(to)) return refuse(context_.keep_reason(to));
  if (!is_declaration_harmless(context_, from, to, {})) {
    if (!may_forget_shape(model_, to)) return refuse(doubtful_shape_reason);
    editor_.forget_shape(to);
  }
  editor_.replace_uses(from, to);
}

void Rewrite::replace(ValueId old, TensorPtr by) {
  const Value& value = model_.value(old);
  if (!can_hold_constant(model_, value.graph, by->type))
    refuse("this opset has no constants of that type");
  // Up to IR 3 an initializer is an input, which cannot be an output as well.
  if (value.is_output() && model_.ir_version() < 4) refuse("it produces an output");
  drop_source(old);
  editor_.store_constant(old, std::move(by));
}

void Rewrite::remove(NodeId node) {
  doomed_.push_back(node);
  if (const char* reason = rewriter_.why_structure_stays(node)) refuse(reason);
}

void Rewrite::remove(std::span<const NodeId> nodes) {
  for (const NodeId node : nodes) remove(node);
}

void Rewrite::set_input(NodeId node, size_t index, ValueId value) {
  if (const char* reason = context_.why_fixed(node)) refuse(reason);
  editor_.set_input(node, index, value);
  if (!reason_.empty()) editor_.record(Change::Action::changed, node, reason_);
}

void Rewrite::refuse(std::string reason) {
  if (refusal_.empty()) refusal_ = std::move(reason);
}

void Rewrite::complete() {
  if (std::exchange(is_complete_, true) || !refusal_.empty()) return;
  doomed_ = without_repeats(std::move(doomed_));
  pass_on_names();
  for (const NodeId node : log_.new_nodes()) {
    const std::string& reason = reasons_.contains(node) ? reasons_[node] : reason_;
    if (!reason.empty() && !model_.node(node).is("Constant"))
      editor_.record(Change::Action::added, node, reason);
  }
  for (const NodeId node : doomed_) {
    // A Constant has been recorded as a weight.
    if (model_.contains(node))
      editor_.remove_node(node, model_.node(node).is("Constant") ? "" : reason_);
  }
  replaced_count_ = log_.touched_nodes.size();
  sweep();
}

void Rewrite::pass_on_names() {
  for (const auto& [old, made] : named_after_) {
    if (!std::ranges::binary_search(doomed_, old)) continue;
    editor_.add_successors(old, Successors{made});
    if (retired_names_.contains(old)) continue;
    const std::string& name = model_.node(old).name;
    if (std::ranges::none_of(made, [&](NodeId node) { return model_.node(node).name == name; }))
      editor_.rename(made.back(), name);
  }
}

bool Rewrite::is_sweepable(ValueId id) const {
  const Value& value = model_.value(id);
  if (!model_.contains(id) || value.is_used() || context_.why_fixed(id)) return false;
  if (!value.producer) return value.is_initializer();
  const Node& node = model_.node(value.producer);
  const auto is_needed = [&](ValueId output) { return output && model_.value(output).is_used(); };
  const auto is_last_capture = [&](ValueId input) {
    return context_.target.counts_capture(model_, input, node.graph) &&
           std::ranges::none_of(model_.value(input).uses, [&](const Use& use) {
             return use.node != value.producer && model_.node(use.node).graph == node.graph;
           });
  };
  return node.subgraphs().empty() && std::ranges::none_of(node.outputs, is_needed) &&
         std::ranges::none_of(node.inputs, is_last_capture);
}

void Rewrite::sweep() {
  // Each removal releases more.
  for (size_t next = 0; next < log_.released.size(); ++next) {
    const ValueId id = log_.released[next];
    if (!is_sweepable(id)) continue;
    const std::string reason = log_.is_new(id) || reason_.empty() ? "" : left_over_reason;
    if (const NodeId producer = model_.value(id).producer) {
      editor_.remove_node(producer, reason);
    } else {
      editor_.remove_weight(id, reason);
    }
  }
}

const std::string& Rewrite::objection(Growth allowed) {
  complete();
  if (refusal_.empty()) check_rules(allowed);
  return refusal_;
}

void Rewrite::check_rules(Growth allowed) {
  const auto require_unpinned = [&](ValueId value) {
    if (value && !model_.contains(value) && model_.value(value).pinned) refuse(pinned_reason);
  };
  const auto is_in_subject = [&](NodeId node) {
    return subject_ && model_.node(subject_).is("If") &&
           model_.node(node).graph != model_.node(subject_).graph;
  };
  for (const NodeId node : log_.touched_nodes) {
    if (context_.keeps(node))
      refuse(context_.keep_reason(
          node, is_in_subject(node) ? "something in its branches is kept" : "kept on request"));
    std::ranges::for_each(model_.node(node).outputs, require_unpinned);
  }
  for (const ValueId weight : log_.touched_weights) {
    if (context_.keeps(weight)) refuse(context_.keep_reason(weight));
    require_unpinned(weight);
  }
  for (const NodeId node : doomed_) {
    for (const ValueId output : model_.node(node).outputs) {
      if (output && !model_.contains(output) && model_.value(output).is_used())
        refuse(node == subject_ ? "another of its outputs is needed"
                                : "a value in between is needed elsewhere");
    }
  }
  const Target& target = context_.target;
  for (const auto& [value, reader] : without_repeats(log_.captures)) {
    if (target.counts_capture(model_, value, reader) &&
        target.is_captured_unevenly(model_, value) &&
        !target.is_captured_unevenly(editor_.base(), value))
      refuse(uneven_capture_reason);
  }
  // A pass that keeps the structure only writes what the model has in another form.
  if (target.steers_passes && heeds_target_ && !context_.pass.keeps_structure) check_new_nodes();
  if (allowed == Growth::within_savings && context_.pass.may_grow) allowed = Growth::any;
  if (allowed != Growth::any && log_.growth > (allowed == Growth::none ? 0 : rewriter_.savings_))
    refuse(larger_file_reason);
}

void Rewrite::check_new_nodes() {
  const auto old_operand = [this](ValueId value) -> Operand {
    if (log_.is_new(value)) return {};
    const Fact& fact = rewriter_.facts()[value];
    return {fact.other ? type_bit(*fact.other) : type_bit(fact.element), fact.rank(),
            fact.numbers() ? Constancy::derived : Constancy::varies};
  };
  const std::vector<NodeId> added = log_.new_nodes();
  if (added.empty()) return;
  std::string reason = why_not_taken(context_.target.table(), model_, added,
                                     without_repeats(log_.touched_nodes), old_operand);
  if (!reason.empty()) refuse(std::move(reason));
}

void Rewrite::record_successors() {
  Successors nodes;
  Successors weights{.values = log_.stored_weights};
  for (const NodeId node : log_.new_nodes()) {
    if (is_weight(model_, model_.node(node).output(0))) {
      weights.values.push_back(model_.node(node).output(0));
    } else {
      nodes.nodes.push_back(node);
    }
  }
  const Shared<Successors> made_weights = weights;
  // A node that nothing replaces lives on in the weights that it was folded into.
  const Shared<Successors> made_nodes = nodes.nodes.empty() ? made_weights : std::move(nodes);
  const auto note = [&](auto old, const Shared<Successors>& made) {
    if (!made->nodes.empty() || !made->values.empty()) editor_.add_successors(old, made);
  };
  std::vector<ValueId> old_weights = log_.touched_weights;
  if (reason_.empty()) log_.touched_nodes.resize(replaced_count_);
  for (const NodeId node : without_repeats(log_.touched_nodes)) {
    if (model_.contains(node) || model_.successors(node)) continue;
    if (model_.node(node).is("Constant")) old_weights.push_back(model_.node(node).output(0));
    note(node, model_.node(node).is("Constant") ? made_weights : made_nodes);
  }
  for (const ValueId weight : without_repeats(std::move(old_weights))) {
    const bool is_gone = weight && !(model_.contains(weight) && is_weight(model_, weight));
    if (is_gone && !model_.successors(weight)) note(weight, made_weights);
  }
}

bool Rewrite::commit(Growth allowed) {
  const bool is_refused = !objection(allowed).empty();
  is_open_ = false;
  if (is_refused) {
    editor_.roll_back();
    subject_ ? editor_.skip(subject_, refusal_) : editor_.skip(weight_, refusal_);
    return false;
  }
  editor_.commit();
  record_successors();
  rewriter_.savings_ = std::max<int64_t>(0, rewriter_.savings_ - log_.growth);
  rewriter_.revisit(log_.new_nodes());
  rewriter_.revisit(log_.rewired_nodes);
  return true;
}

}  // namespace tare
