#include "core/passes/precision/half_arithmetic.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>
#include <unordered_set>

#include "core/ir/operator_traits.h"
#include "core/ir/scopes.h"
#include "core/onnx/half_inputs.h"
#include "core/rewrite/rewrite.h"
#include "core/shapes/facts.h"
#include "core/tensor/floats.h"
#include "core/tensor/kernels.h"
#include "core/tensor/lazy_tensors.h"

namespace tare {
namespace {

/// Whether it is worth converting this node's other inputs so that it can compute in float16.
bool leads_in_half(const Node& node) {
  // DeformConv's offsets are coordinates, which need their digits.
  return has_trait(node, Trait::product) && !has_trait(node, Trait::quantization) &&
         !node.is("DeformConv");
}

/// Whether it is safe in float16, given inputs that are float16 already.
bool follows_in_half(const Model& model, const Node& node) {
  // clang-format off
  static const std::set<std::string_view> operators{
      "Abs", "Add", "Clip", "Concat", "Elu", "Erf", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu",
      "Max", "MaxPool", "Min", "Neg", "Pad", "PRelu", "Relu", "Resize", "Sigmoid", "Sub", "Tanh",
      "Where"};
  // clang-format on
  // A square overflows from 256 on, and only a single divisor is known not to vanish.
  if (node.op_type == "Mul") return node.input(0) != node.input(1);
  if (node.op_type == "Div") {
    const TensorPtr divisor = constant_tensor(model, node.input(1));
    return divisor && divisor->count() == 1;
  }
  return has_trait(node, Trait::layout | Trait::gather) || operators.contains(node.op_type);
}

/// Not so for an epsilon, nor for the large number that stands for "masked".
bool suits_half(const Tensor& constant) {
  if (constant.type != ElementType::float32 || constant.bytes() > small_tensor_bytes) return false;
  const Buffer<float> values(constant.count());
  read_floats(constant, 0, values.span());
  const Extent extent = kernels().extent(values.span());
  const float largest = std::max({0.0F, -extent.least, extent.most});
  return largest == 0 || (largest >= least_normal_half && largest < 8192);
}

class HalfArithmetic {
 public:
  HalfArithmetic(Converter& converter, const std::function<bool(ValueId)>& stays_float32)
      : converter_(converter),
        stays_float32_(stays_float32),
        model_(converter.model),
        editor_(converter.editor),
        facts_(converter.context.facts()) {}

  void run(const std::vector<NodeId>& casts) {
    const std::vector<NodeId> nodes = editable_nodes(model_);
    for (const NodeId cast : casts) adopt_weight(cast);
    for (const NodeId node : nodes) {
      converter_.context.progress.check();
      // The types in a function's body are its callers' to choose.
      if (root_graph(model_, model_.node(node).graph) == main_graph) visit(node);
    }
    drop_unused();
  }

 private:
  using Place = std::pair<ValueId, GraphId>;

  void adopt_weight(NodeId cast) {
    const ValueId stored = model_.node(cast).input(0);
    const ValueId wide = model_.node(cast).output(0);
    note_half(wide, stored);
    // Where the Target needs subgraphs to read the same outer values, all read the float16 one.
    Rewrite rewrite(converter_.rewriter, wide, "");
    std::map<GraphId, ValueId> local;
    for (const Use use : std::vector(model_.value(wide).uses)) {
      const GraphId graph = model_.node(use.node).graph;
      if (!is_counted_capture(wide, graph)) continue;
      ValueId& copy = local[graph];
      if (!copy) {
        rewrite.insert_at_front(graph);
        copy = rewrite.cast(stored, ElementType::float16, ElementType::float32);
        editor_.rename(copy, model_.value(wide).name);
      }
      editor_.set_input(use.node, use.input, copy);
    }
    if (!rewrite.commit()) return;
    for (const auto& [graph, copy] : local) note_half(copy, stored);
  }

  bool is_counted_capture(ValueId value, GraphId reader) const {
    return converter_.context.target.counts_capture(model_, value, reader);
  }

  void note_half(ValueId wide, ValueId half) {
    halves_[wide] = half;
    from_weights_.insert(wide);
    widened_.push_back(wide);
  }

  /// The float16 form that a value has anyway, if this graph may read it.
  ValueId half_for(ValueId value, GraphId graph) const {
    const auto found = halves_.find(value);
    if (found == halves_.end() || is_counted_capture(value, graph)) return {};
    return found->second;
  }

  void visit(NodeId id) {
    const Node& node = model_.node(id);
    const std::vector<ValueId> read = values_read(model_, id);
    if (std::ranges::none_of(read, [&](ValueId value) { return from_weights_.contains(value); }))
      return;
    if (has_trait(node, Trait::shape_query)) {
      const ValueId half = half_for(node.input(0), node.graph);
      if (half && !converter_.is_kept(id)) editor_.set_input(id, 0, half);
      return;
    }
    for (const ValueId output : node.outputs) {
      if (output && may_be_float(output)) from_weights_.insert(output);
    }
    for (const GraphId graph : node.subgraphs()) {
      for (const ValueInfo& input : *model_.graph(graph).inputs) {
        if (may_be_float(input.value)) from_weights_.insert(input.value);
      }
    }
    const auto inputs = inputs_to_halve(node);
    if (!inputs) return;
    if (converter_.is_kept(id)) {
      editor_.skip(id, converter_.context.keep_reason(id));
    } else if (converter_.context.may_touch(id)) {
      halve(id, *inputs);
    }
  }

  bool may_be_float(ValueId value) const {
    return facts_[value].element == ElementType::float32 || !facts_[value].is_known();
  }

  /// Nothing if the node stays in float32.
  std::optional<std::vector<size_t>> inputs_to_halve(const Node& node) const {
    const bool leads = leads_in_half(node);
    if (!node.is_standard() || !node.output(0) || !(leads || follows_in_half(model_, node)))
      return std::nullopt;
    if (std::ranges::any_of(node.outputs, stays_float32_)) return std::nullopt;
    auto inputs = half_inputs(model_, node);
    if (!inputs) return std::nullopt;
    bool has_half = false;
    bool is_fed = false;
    for (const size_t index : *inputs) {
      const ValueId input = node.inputs[index];
      if (half_for(input, node.graph)) {
        has_half = true;
      } else if (is_weight(model_, input)) {
        const TensorPtr constant = constant_tensor(model_, input);
        if (!constant || !suits_half(*constant)) return std::nullopt;
      } else if (!leads) {
        return std::nullopt;
      }
      is_fed |= from_weights_.contains(input) && facts_[input].element == ElementType::float32;
    }
    return has_half || (leads && is_fed) ? inputs : std::nullopt;
  }

  ValueId halved_input(Rewrite& rewrite, ValueId value, GraphId graph) {
    if (const ValueId half = half_for(value, graph)) return half;
    ValueId& made = narrowed_[{value, graph}];
    if (model_.contains(made)) return made;
    const std::string name = model_.value(value).name + "_float16";
    if (is_weight(model_, value) && !is_counted_capture(value, graph)) {
      return made = rewrite.constant(converted(stored_tensor(model_, value), ElementType::float16),
                                     name);
    }
    made = rewrite.cast(value, ElementType::float32, ElementType::float16);
    editor_.rename(made, name);
    return made;
  }

  /// Its old outputs are then produced by Casts, which go again once nothing needs them.
  void halve(NodeId id, const std::vector<size_t>& inputs) {
    Rewrite rewrite(converter_.rewriter, id, "");
    rewrite.name_after({});
    editor_.record(Change::Action::changed, id, "computes in float16");
    Node node = model_.node(id);
    for (const size_t index : inputs)
      node.inputs[index] = halved_input(rewrite, node.inputs[index], node.graph);
    std::vector<std::pair<ValueId, ValueId>> results;
    for (size_t i = 0; i < (node.is("Split") ? node.outputs.size() : 1); ++i) {
      const ValueId wide = node.outputs[i];
      if (!wide) continue;
      node.outputs[i] = editor_.add_value(node.graph, model_.value(wide).name + "_float16");
      results.emplace_back(wide, node.outputs[i]);
    }
    rewrite.add(std::move(node));
    editor_.add_successors(id, Successors{{model_.value(results[0].second).producer}});
    for (const auto& [wide, half] : results)
      rewrite.replace(wide, rewrite.cast(half, ElementType::float16, ElementType::float32));
    if (!rewrite.commit()) return;
    for (const auto& [wide, half] : results) note_half(wide, half);
  }

  /// A float16 value whose wide form nothing needs takes its name.
  void drop_unused() {
    std::unordered_map<ValueId, ValueId> heirs;
    for (const ValueId wide : widened_) {
      if (model_.contains(wide) && model_.value(wide).is_used()) continue;
      const ValueId half = halves_.at(wide);
      if (model_.contains(wide)) editor_.remove_node(model_.value(wide).producer);
      editor_.add_successors(wide, Successors{.values = {half}});
      if (model_.value(half).graph != model_.value(wide).graph) continue;
      editor_.rename(half, model_.value(wide).name);
      heirs[wide] = half;
    }
    for (const GraphId graph : model_.graphs()) inherit_shapes(graph, heirs);
  }

  /// What the file declared of a value goes to the float16 value that took its name.
  void inherit_shapes(GraphId graph, const std::unordered_map<ValueId, ValueId>& heirs) {
    std::vector<ValueInfo> infos = *model_.graph(graph).value_infos;
    bool changed = false;
    for (ValueInfo& info : infos) {
      const auto heir = heirs.find(info.value);
      if (heir == heirs.end() || info.type->kind != Type::Kind::tensor) continue;
      info.value = heir->second;
      info.type = Type{Type::Kind::tensor, ElementType::float16, info.type->shape};
      editor_.set_type(info.value, info.type);
      changed = true;
    }
    if (changed) editor_.set_value_infos(graph, std::move(infos));
  }

  Converter& converter_;
  const std::function<bool(ValueId)>& stays_float32_;
  const Model& model_;
  Editor& editor_;
  const Facts& facts_;

  /// For each float32 value that a Cast widens, what it is widened from.
  std::unordered_map<ValueId, ValueId> halves_;
  std::vector<ValueId> widened_;
  /// The float16 copies that were made for a graph's products.
  std::map<Place, ValueId> narrowed_;
  std::unordered_set<ValueId> from_weights_;
};

}  // namespace

void compute_in_half(Converter& converter, const std::vector<NodeId>& casts,
                     const std::function<bool(ValueId)>& stays_float32) {
  HalfArithmetic(converter, stays_float32).run(casts);
}

}  // namespace tare
