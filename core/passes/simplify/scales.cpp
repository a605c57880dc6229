// Before: a = Mul(x, 2); b = Div(a, s); g = Gemm(b, w, c); y = BatchNormalization(g, ...)
// After:  y = Gemm(x, w', c')

#include <algorithm>
#include <cmath>

#include "core/ir/queries.h"
#include "core/passes/simplify/affine.h"
#include "core/passes/simplify/gelu_pattern.h"
#include "core/passes/simplify/layers.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

constexpr Trait layer_traits = Trait::product | Trait::normalization;

bool ends_gelu(const Rewriter& rewriter, NodeId id) {
  return rewriter.model.node(id).is("Mul") && match::find(rewriter, gelu_pattern().whole, id);
}

/// Whether the node is the scale or the bias of a normalization that is spelled out, which
/// `fuse-norms` and runtimes recognize only with them.
bool ends_spelled_norm(const Rewriter& rewriter, const NodeView& view) {
  using namespace match;
  static const Pattern norm = [] {
    const Pattern root = op("Sqrt", {any()});
    const Pattern inverse = either({op("Reciprocal", {root}), op("Div", {any(), root})});
    const Pattern scaled =
        op("Mul", {either({op("Div", {any(), root}), op("Mul", {any(), inverse})}), any()});
    return either({scaled, op("Add", {scaled, any()})});
  }();
  return find(rewriter, norm, rewriter.model.value(view.node.output(0)).producer).has_value();
}

/// Joins arithmetic with constants, where fewer nodes can do it.
class ArithmeticJoiner {
 public:
  explicit ArithmeticJoiner(Rewriter& rewriter) : rewriter_(rewriter), model_(rewriter.model) {}

  /// `nodes` are in running order, and each is the only reader of the one before.
  bool join(std::span<const NodeId> nodes) {
    if (!saves_a_node(nodes) || !find_shape(nodes)) return false;
    size_t inexact_steps = 0;
    for (const NodeId id : nodes) {
      const Affine step = arithmetic_of(model_, rewriter_.view(id));
      inexact_steps += step.is_exact() ? 0 : 1;
      if (!append(step))
        return refuse(nodes.back(), "joined, its constants would cancel or leave their range");
    }
    const ValueId result = model_.node(nodes.back()).output(0);
    const auto divides = [&](NodeId id) { return model_.node(id).is("Div"); };
    const bool rounds_anew =
        inexact_steps > 1 || (inexact_steps > 0 && std::ranges::any_of(nodes, divides));
    if (is_floating(type_) && rounds_anew && is_rounding_decisive(model_, result))
      return refuse(nodes.back(), decisive_rounding_reason);

    Rewrite rewrite(rewriter_, nodes.back(), "its constant is joined with its neighbour's");
    rewrite.remove(nodes);
    rewrite.replace(result, add_nodes(rewrite));
    return rewrite.commit();
  }

 private:
  bool refuse(NodeId node, const char* reason) {
    rewriter_.editor.skip(node, reason);
    return false;
  }

  /// A product and a sum need two nodes, but a Sub from a constant is both.
  bool saves_a_node(std::span<const NodeId> nodes) const {
    const auto scales = std::ranges::count_if(
        nodes, [&](NodeId id) { return model_.node(id).is("Mul") || model_.node(id).is("Div"); });
    return nodes.size() > 2 || scales != 1;
  }

  /// Each constant must be one number, or vary along the same axes as the others.
  bool find_shape(std::span<const NodeId> nodes) {
    using enum ElementType;
    constexpr uint64_t most_elements = 1 << 16;
    for (const NodeId id : nodes) {
      const TensorPtr operand = affine_operand(model_, rewriter_.view(id));
      type_ = operand->type;
      const bool is_ring = (type_ == int32 || type_ == int64) && !model_.node(id).is("Div");
      if (!is_ring && type_ != float32 && type_ != float64 && type_ != float16) return false;
      Dims dims = operand->dims;
      const size_t rank = std::max(dims.size(), dims_.size());
      for (Dims* each : {&dims, &dims_}) each->insert(each->begin(), rank - each->size(), 1);
      if (operand->count() == 1) continue;
      if (operand->count() > most_elements || (element_count(dims_) != 1U && dims != dims_))
        return false;
      dims_ = std::move(dims);
    }
    return true;
  }

  /// Far from where a type overflows or loses digits. Integers wrap around alike in any order, but
  /// are computed here as doubles.
  bool is_moderate(double value, bool is_factor) const {
    const double size = std::abs(value);
    if (!is_floating(type_)) return size < 0x1p26;
    const double limit = type_ == ElementType::float16 ? 0x1p14 : 0x1p40;
    return size <= limit && (!is_factor || size >= 1 / limit);
  }

  /// x + 2²³ - 2²³ is a way to round, and (x - 10⁶) × s is more exact than x × s - 10⁶ × s.
  bool loses_digits(double before, double after, double bound) const {
    if (type_ == ElementType::float16) bound = 4;
    return is_floating(type_) && std::abs(before) > bound * std::max(std::abs(after), 1.0);
  }

  bool append(const Affine& step) {
    if (!whole_.source) whole_.source = step.source;
    const auto multiply = [&](double& own, double factor) {
      own *= factor;
      return is_moderate(factor, true) && is_moderate(own, true);
    };
    const auto multiply_shift = [&](double& own, double factor) {
      const bool is_risky = (loses_digits(own, 0, 256) || loses_digits(own * factor, 0, 256)) &&
                            std::abs(factor) != 1;
      own *= factor;
      return !is_risky && is_moderate(own, false);
    };
    // An epsilon or a mask is one number. Among learned shifts, some always happen to be tiny.
    const bool has_one_term = whole_.shift.size() == 1 || step.shift.size() == 1;
    const auto add = [&](double& own, double term) {
      const double before = std::exchange(own, own + term);
      return is_moderate(term, false) && is_moderate(own, false) &&
             !loses_digits(before, own, 16) &&
             (!has_one_term || !is_swallowed(before, term, type_));
    };
    return combine(whole_.scale, step.scale, 1, multiply) &&
           (whole_.shift.empty() || combine(whole_.shift, step.scale, 0, multiply_shift)) &&
           combine(whole_.shift, step.shift, 0, add);
  }

  template <typename Operation>
  static bool combine(std::vector<double>& own, const std::vector<double>& other, double neutral,
                      Operation operation) {
    if (own.size() < other.size()) own.resize(other.size(), own.empty() ? neutral : own[0]);
    for (size_t i = 0; !other.empty() && i < own.size(); ++i) {
      if (!operation(own[i], other[other.size() == 1 ? 0 : i])) return false;
    }
    return true;
  }

  ValueId add_nodes(Rewrite& rewrite) const {
    const auto constant = [&](const std::vector<double>& values) {
      const Dims dims = values.size() == 1 ? Dims(dims_.size(), 1) : dims_;
      return rewrite.constant(tensor_of_numbers(type_, dims, values));
    };
    // A scale may be left out only if the shift stretches the result as far as it would.
    const auto scale_is = [&](double factor) {
      return whole_.scale.size() <= whole_.shift.size() &&
             std::ranges::count(whole_.scale, factor) == std::ssize(whole_.scale);
    };
    ValueId value = whole_.source;
    if (!whole_.scale.empty() && scale_is(-1))
      return rewrite.add("Sub", {constant(whole_.shift), value});
    if (!scale_is(1)) value = rewrite.add("Mul", {value, constant(whole_.scale)});
    return whole_.shift.empty() ? value : rewrite.add("Add", {value, constant(whole_.shift)});
  }

  Rewriter& rewriter_;
  const Model& model_;
  Affine whole_;
  ElementType type_ = ElementType::undefined;
  /// What all the constants broadcast to.
  Dims dims_;
};

bool join_arithmetic(Rewriter& rewriter, NodeId last) {
  const Model& model = rewriter.model;
  std::vector<NodeId> nodes{last};
  while (nodes.size() < 3) {
    const ValueId source = affine_source(model, rewriter.view(nodes.front()));
    const NodeId before =
        rewriter.producer(source, model.node(last).graph, {"Add", "Sub", "Mul", "Div"});
    if (!before || !rewriter.has_one_reader(source) ||
        !affine_source(model, rewriter.view(before)) || ends_gelu(rewriter, before))
      return false;
    nodes.insert(nodes.begin(), before);
    if (ArithmeticJoiner(rewriter).join(nodes)) return true;
  }
  return false;
}

bool move_into_producer(Rewriter& rewriter, NodeId id, const NodeView& view, ValueId source) {
  const NodeId layer = rewriter.producer(source, view.node.graph, layer_traits);
  return layer && rewriter.has_one_reader(source) &&
         !is_plain_convolution_pair(rewriter.model, rewriter.model.node(layer), view.node) &&
         absorb_follower(rewriter, layer, id);
}

void move_into_reader(Rewriter& rewriter, NodeId id, const NodeView& view) {
  const Model& model = rewriter.model;
  if (!rewriter.has_one_reader(view.node.output(0))) return;
  const Use use = model.value(view.node.output(0)).uses[0];
  const Node& layer = model.node(use.node);
  if (use.input != 0 ||
      rewriter.producer(layer.output(0), view.node.graph, layer_traits) != use.node ||
      ends_spelled_norm(rewriter, view))
    return;
  // Without its 0.5 a Gelu cannot be fused, by `fuse-gelu` or by a runtime. In a transformer that
  // costs more than the node; the converters of convolutional networks count the nodes.
  if (ends_gelu(rewriter, id) && (view.opset >= 20 || !has_trait(layer, Trait::convolution)))
    return;
  absorb_leader(rewriter, use.node, id);
}

void run_scales(const PassContext& context) {
  Rewriter rewriter(context);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    const ValueId source = affine_source(context.model, view);
    if (!source || move_into_producer(rewriter, id, view, source)) return;
    if (view.node.is("BatchNormalization") || !join_arithmetic(rewriter, id))
      move_into_reader(rewriter, id, view);
  });
}

}  // namespace

extern const Pass scales_pass{
    .name = "scales",
    .summary = "Join constant scales and shifts, and move them into a Conv, Gemm or normalization",
    .fidelity = Fidelity::rounding,
    .run = run_scales,
    .finding = {"loose-scales", "Loose scales and shifts",
                "These nodes multiply by a constant or add one, which the weights of a "
                "neighbouring layer can do."},
};

}  // namespace tare
