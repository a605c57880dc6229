#include "core/rewrite/rewriter.h"

#include <algorithm>

#include "core/analysis/size/patterns.h"
#include "core/analysis/structure/quantized_graphs.h"
#include "core/ir/queries.h"
#include "core/onnx/newer_opsets.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

/// ONNX Runtime lets an empty part of a Concat have any other sizes, but its optimizer believes
/// them as soon as the rest of the shape is known.
bool may_mislead_inference(const Model& model, const Node& node, const Facts& facts) {
  if (!node.is("Concat")) return false;
  return std::ranges::any_of(node.inputs, [&](ValueId part) {
    const std::optional<Dims> dims = facts[part].fixed_dims();
    if (!dims || dims->size() < 2 || element_count(*dims) != 0U || model.value(part).is_input)
      return false;
    const auto axis = normalized_axis(NodeView{node, 0, facts}.integer("axis", 1), dims->size());
    return std::ranges::any_of(node.inputs, [&](ValueId other) {
      bool differs = facts[other].rank() != dims->size();
      for (size_t each = 0; each < dims->size() && !differs; ++each)
        differs = each != axis && (*facts[other].dims)[each] != (*dims)[each];
      return differs;
    });
  });
}

}  // namespace

Rewriter::Rewriter(const PassContext& pass_context)
    : context(pass_context), model(pass_context.model), editor(pass_context.editor) {}

const Rewriter::Problems& Rewriter::problems() const {
  if (problems_) return *problems_;
  Problems found;
  const Model& base = editor.base();
  std::vector<ValueId> pending;
  for (const InferenceProblem& problem : facts().problems) {
    found.nodes.insert(problem.node);
    std::ranges::copy(base.node(problem.node).inputs, std::back_inserter(pending));
  }
  for (const NodeId node : editable_nodes(base)) {
    if (may_mislead_inference(base, base.node(node), facts()))
      std::ranges::copy(base.node(node).inputs, std::back_inserter(pending));
  }
  while (!pending.empty()) {
    const NodeId node = pending.back() ? base.value(pending.back()).producer : NodeId{};
    pending.pop_back();
    if (!node || !found.upstream.insert(node).second) continue;
    std::ranges::copy(base.node(node).inputs, std::back_inserter(pending));
    for (const GraphId graph : base.node(node).subgraphs()) {
      for (const ValueInfo& output : *base.graph(graph).outputs) pending.push_back(output.value);
    }
  }
  return problems_.emplace(std::move(found));
}

bool Rewriter::may_reveal(NodeId node) {
  if (!problems().upstream.contains(node)) return true;
  editor.skip(node, "a later node would then fail shape inference, and the model might not load");
  return false;
}

const char* Rewriter::why_structure_stays(NodeId node) const {
  if (context.pass.keeps_structure || context.pass.fidelity == Fidelity::lossy) return nullptr;
  if (const char* reason = context.why_fixed(node)) return reason;
  // The rewrite under way may have moved the node's readers already.
  const Model& base = editor.base();
  if (!base.contains(node)) return nullptr;
  const Node& own = base.node(node);
  // What an earlier pass of this run made for each reader, they may as well share.
  if (own.is("DynamicQuantizeLinear") && !context.source.contains(node)) return nullptr;
  // Runtimes drop an Identity before they choose kernels, but this one keeps two scales apart.
  const bool matters = own.is("Identity") || own.is("Constant")
                           ? is_quantization_parameter(base, own.output(0))
                           : is_part_of_quantization(base, node);
  return matters ? quantized_reason : nullptr;
}

NodeView Rewriter::view(NodeId node) const {
  return {model.node(node), opset_version(model, model.node(node).graph).value_or(0), facts()};
}

bool Rewriter::is_understood(NodeId id) const {
  const Node& node = model.node(id);
  return node.is_standard() && node.output(0) && !problems().nodes.contains(id) &&
         schema_fit(model, node) != SchemaFit::unknown &&
         std::ranges::none_of(node.attributes, &Attribute::is_reference);
}

void Rewriter::for_each_node(const std::function<void(NodeId, const NodeView&)>& visit) {
  const auto visit_if_fit = [&](NodeId id) {
    context.progress.check();
    if (model.contains(id) && is_understood(id)) visit(id, view(id));
  };
  is_visiting_ = true;
  for (const NodeId id : editable_nodes(model)) {
    waiting_.erase(id);
    visit_if_fit(id);
  }
  for (; !worklist_.empty(); worklist_.pop_front()) {
    if (waiting_.erase(worklist_.front()) > 0) visit_if_fit(worklist_.front());
  }
  is_visiting_ = false;
}

void Rewriter::revisit(std::span<const NodeId> nodes) {
  for (const NodeId node : nodes) {
    if (is_visiting_ && waiting_.insert(node).second) worklist_.push_back(node);
  }
}

NodeId Rewriter::producer(ValueId value, GraphId graph,
                          std::initializer_list<std::string_view> ops) const {
  const NodeId id = value ? model.value(value).producer : NodeId{};
  if (!id) return {};
  const Node& node = model.node(id);
  const bool fits = node.graph == graph && node.output(0) == value &&
                    std::ranges::count(ops, node.op_type) > 0 && is_understood(id);
  return fits ? id : NodeId{};
}

NodeId Rewriter::producer(ValueId value, GraphId graph, Trait traits) const {
  const NodeId id = value ? model.value(value).producer : NodeId{};
  return id && has_trait(model.node(id), traits) ? producer(value, graph, {model.node(id).op_type})
                                                 : NodeId{};
}

bool Rewriter::has_one_reader(ValueId value) const {
  const Value& record = model.value(value);
  return record.uses.size() == 1 && !record.is_output() && !record.pinned;
}

std::optional<double> Rewriter::uniform_value(ValueId value) const {
  const auto [known, is_new] = uniform_values_.try_emplace(value);
  if (!is_new) return known->second;
  const TensorPtr tensor = constant_tensor(model, value);
  if (!tensor || !is_numeric(*tensor) || tensor->count() == 0 || bit_width(tensor->type) > 64 ||
      tensor->type == ElementType::complex64) {
    return std::nullopt;
  }
  if (tensor->count() > 1) {
    const std::optional<Pattern> pattern = find_pattern(*tensor, context.progress);
    if (!pattern || pattern->kind != Pattern::Kind::uniform) return std::nullopt;
  }
  double first = 0;
  read_numbers(*tensor, 0, {&first, 1});
  return known->second = first;
}

bool Rewriter::bypass(NodeId node, ValueId value, std::string reason) {
  if (is_visiting_ && is_weight(model, value) && !may_reveal(node)) return false;
  Rewrite rewrite(*this, node, std::move(reason));
  rewrite.replace(model.node(node).output(0), value);
  return rewrite.commit(Growth::none);
}

NodeId Rewriter::front_of(GraphId graph) {
  NodeId& front = fronts_[graph];
  if (!model.contains(front)) front = editor.first_node(graph);
  return front;
}

ValueId& Rewriter::shared_constant(GraphId graph, const Tensor& tensor) {
  return constants_[{graph, describe(tensor) + tensor.data->read_all()}];
}

bool can_hold_constant(const Model& model, GraphId graph, ElementType type) {
  return can_hold_initializers(model, graph) || opset_version(model, graph).value_or(0) >= 9 ||
         type == ElementType::float32;
}

}  // namespace tare
