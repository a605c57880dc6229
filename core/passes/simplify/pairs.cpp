// Before: p = Softmax(x); l = Log(p); r = Relu(l); y = Clip(r, -1, 6)
// After:  l = LogSoftmax(x); y = Clip(l, 0, 6)
//
// Each rule here looks at one node and the node that it reads, and puts one in the place of both.

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "core/base/varint.h"
#include "core/ir/queries.h"
#include "core/passes/simplify/affine.h"
#include "core/passes/simplify/padding.h"
#include "core/passes/simplify/slices.h"
#include "core/rewrite/rewrite.h"

namespace tare {
namespace {

void put_attribute(Node& node, Attribute attribute) {
  std::erase_if(node.attributes,
                [&](const Attribute& each) { return each.name == attribute.name; });
  node.attributes.push_back(std::move(attribute));
}

/// A list of small integers takes a byte for each in int64_data, and eight as raw data.
TensorPtr compact_list(const std::vector<int64_t>& values) {
  Tensor tensor = *make_tensor(ElementType::int64, {std::ssize(values)}, values);
  std::string encoded;
  for (const int64_t value : values) append_varint(encoded, static_cast<uint64_t>(value));
  tensor.storage = Tensor::Storage::typed;
  tensor.typed_data = memory_payload(std::move(encoded));
  return std::make_shared<const Tensor>(std::move(tensor));
}

class PairFuser {
 public:
  /// `second` reads the output of `first` as its input `input`.
  PairFuser(Rewriter& rewriter, NodeId first, NodeId second, size_t input)
      : rewriter_(rewriter),
        model_(rewriter.model),
        first_id_(first),
        second_id_(second),
        first_(rewriter.view(first)),
        second_(rewriter.view(second)),
        input_(input) {}

  /// Returns whether anything changed.
  bool fuse() {
    const Node& first = first_.node;
    const Node& second = second_.node;
    if (!first.input(0)) return false;
    const bool is_repeated = first.op_type == second.op_type;
    if (is_repeated && has_trait(first, Trait::idempotent) && !first.is("Identity"))
      return rewriter_.bypass(second_id_, first.output(0), "doing it again changes nothing");
    if (is_repeated && (first.is("Not") || first.is("Neg")))
      return rewriter_.bypass(second_id_, first.input(0), "it undoes the one before");
    if (is_repeated && first.is("Slice")) return slices();
    if (first.is("Not") && second.is("Where")) return negated_condition();
    if (!rewriter_.has_one_reader(first.output(0))) return false;
    if (is_repeated && first.is("Concat")) return nested_concats();
    if (first.is("Softmax") && second.is("Log")) return log_softmax();
    if (first.is("Pad") && (second.is("AveragePool") || second.is("MaxPool"))) return padded_pool();
    if (clips(first) && clips(second)) return clip_twice();
    const bool reduces =
        has_trait(first, Trait::reduction) || first.is("ArgMax") || first.is("ArgMin");
    return reduces && (second.is("Unsqueeze") || second.is("Squeeze")) && reduced_axes();
  }

 private:
  static bool clips(const Node& node) { return node.is("Relu") || node.is("Clip"); }

  static Node like(const Node& node) {
    return {.op_type = node.op_type, .inputs = node.inputs, .attributes = node.attributes};
  }

  std::string joint_reason() const {
    return "one node does the work of " + first_.node.op_type + " and " + second_.node.op_type;
  }

  bool finish(Rewrite& rewrite, Node fused, NodeId namesake) const {
    fused.outputs = second_.node.outputs;
    rewrite.name_after(namesake);
    rewrite.remove(first_id_);
    rewrite.add(std::move(fused));
    return rewrite.commit();
  }

  bool replace_both(Node fused, NodeId namesake) const {
    Rewrite rewrite(rewriter_, second_id_, joint_reason());
    return finish(rewrite, std::move(fused), namesake);
  }

  bool log_softmax() const {
    Node fused = like(first_.node);
    fused.op_type = "LogSoftmax";
    return rewriter_.context.target.runs(fused.op_type, first_.input(0).element) &&
           replace_both(std::move(fused), first_id_);
  }

  bool nested_concats() const {
    // A limit keeps the work linear where a list grows by one part at a time.
    constexpr size_t most_parts = 128;
    const auto axis_of = [&](const NodeView& view) {
      const int64_t axis = view.integer("axis", 1);
      return axis < 0 ? axis + static_cast<int64_t>(second_.input(input_).rank().value_or(0))
                      : axis;
    };
    if (axis_of(first_) != axis_of(second_) ||
        first_.node.inputs.size() + second_.node.inputs.size() > most_parts)
      return false;
    Node fused = like(second_.node);
    const auto place = fused.inputs.erase(fused.inputs.begin() + input_);
    fused.inputs.insert(place, first_.node.inputs.begin(), first_.node.inputs.end());
    return replace_both(std::move(fused), second_id_);
  }

  /// Counts positions in the larger of the two tensors, which is the reduction's input.
  bool reduced_axes() const {
    // Where the rank is not known, axes that count from the same end can still be compared.
    constexpr size_t some_large_rank = 1000;
    const bool restores = second_.node.is("Unsqueeze");
    if ((first_.integer("keepdims", 1) == 0) != restores) return false;
    const size_t rank = first_.input(0).rank().value_or(some_large_rank);
    std::optional<std::vector<int64_t>> axes;
    if (has_trait(first_.node, Trait::reduction)) {
      axes = first_.axes(rank, first_.node.is("ReduceSum") ? 13 : 18);
    } else if (const auto axis = normalized_axis(first_.integer("axis", 0), rank)) {
      axes = {{static_cast<int64_t>(*axis)}};
    }
    if (!axes || axes->empty() || axes != second_.axes(rank, 13)) return false;
    Node fused = like(first_.node);
    put_attribute(fused, integer_attribute("keepdims", restores ? 1 : 0));
    return rewriter_.may_reveal(second_id_) && replace_both(std::move(fused), first_id_);
  }

  /// MaxPool's own padding never wins, and AveragePool's is zeros, if it is counted.
  bool pads_as_pool(double value, const std::vector<int64_t>& own) const {
    if (second_.node.is("AveragePool")) {
      const bool has_none = std::ranges::max(own) == 0;
      return value == 0 && second_.opset >= 7 &&
             (has_none || second_.integer("count_include_pad", 0) != 0);
    }
    return value == -std::numeric_limits<double>::infinity() ||
           (value <= 0 && rewriter_.producer(first_.node.input(0), first_.node.graph, {"Relu"}));
  }

  /// From opset 19, ONNX Runtime 1.24 mixes up the axes when it counts uneven padding. And no
  /// release pools an empty axis, or counts all of a window that passes the padding.
  bool pools_alike(const std::vector<int64_t>& pads, const std::vector<int64_t>& kernel) const {
    const bool is_uneven = kernel.size() > 1 && std::ranges::min(pads) != std::ranges::max(pads);
    if (second_.node.is("AveragePool") && second_.opset >= 19 && is_uneven) {
      rewriter_.editor.skip(first_id_, "ONNX Runtime 1.24 miscounts uneven padding at this opset");
      return false;
    }
    const std::optional<Exprs>& dims = first_.input(0).dims;
    for (size_t axis = 0; dims && axis < kernel.size() && axis + 2 < dims->size(); ++axis) {
      const std::optional<int64_t> size = (*dims)[axis + 2].number();
      if (size == 0 || (size && *size < kernel[axis] - pads[axis] - pads[axis + kernel.size()]))
        return false;
    }
    return true;
  }

  bool padded_pool() const {
    const auto extra = spatial_padding(rewriter_, first_);
    auto pads = extra ? explicit_pads(second_, extra->amounts.size()) : std::nullopt;
    const Attribute* kernel = second_.node.attribute("kernel_shape");
    const Attribute* dilations = second_.node.attribute("dilations");
    // A dilated window may hold nothing but padding, and `ceil_mode` drops one that starts in it.
    const bool dilates = dilations && std::ranges::any_of(dilations->integers,
                                                          [](int64_t each) { return each != 1; });
    if (!pads || !kernel || 2 * kernel->integers.size() != pads->size() || dilates ||
        second_.integer("ceil_mode", 0) != 0 || second_.node.outputs.size() != 1 ||
        !pads_as_pool(extra->value, *pads))
      return false;
    for (size_t i = 0; i < pads->size(); ++i) {
      (*pads)[i] += extra->amounts[i];
      if ((*pads)[i] < kernel->integers[i % kernel->integers.size()]) continue;
      rewriter_.editor.skip(first_id_, "runtimes pool only with padding smaller than the kernel");
      return false;
    }
    if (!pools_alike(*pads, kernel->integers)) return false;
    Node fused = like(second_.node);
    fused.inputs[0] = first_.node.input(0);
    put_attribute(fused, integers_attribute("pads", *pads));
    if (fused.is("AveragePool")) put_attribute(fused, integer_attribute("count_include_pad", 1));
    return replace_both(std::move(fused), second_id_);
  }

  /// A bound that a Clip omits is its type's largest number, which is less than infinity.
  static constexpr double omitted_bound = std::numeric_limits<double>::max();

  std::optional<std::array<double, 2>> bounds_of(const NodeView& view) const {
    if (view.node.is("Relu")) return {{0, std::numeric_limits<double>::infinity()}};
    std::array bounds{-omitted_bound, omitted_bound};
    for (size_t side = 0; side < 2; ++side) {
      const char* name = side == 0 ? "min" : "max";
      if (view.node.attribute(name)) bounds[side] = view.real(name, 0);
      if (!view.node.input(1 + side)) continue;
      const std::optional<double> bound = rewriter_.uniform_value(view.node.input(1 + side));
      if (!bound) return std::nullopt;
      bounds[side] = *bound;
    }
    return bounds[0] <= bounds[1] ? std::optional(bounds) : std::nullopt;
  }

  bool clip_twice() const {
    using enum ElementType;
    const ElementType type = second_.input(0).element;
    const auto inner = bounds_of(first_);
    const auto outer = bounds_of(second_);
    if (!inner || !outer || second_.opset < 6 ||
        (type != float32 && type != float16 && type != float64))
      return false;
    Rewrite rewrite(rewriter_, second_id_, joint_reason());
    Node fused{.op_type = "Clip", .inputs = {first_.node.input(0)}};
    for (size_t side = 0; side < 2; ++side) {
      const double bound = std::clamp((*inner)[side], (*outer)[0], (*outer)[1]);
      if (bound == (side == 0 ? -omitted_bound : omitted_bound)) continue;
      if (std::abs(bound) == omitted_bound) return false;
      if (second_.opset < 11) {
        put_attribute(fused, real_attribute(side == 0 ? "min" : "max", static_cast<float>(bound)));
        continue;
      }
      fused.inputs.resize(2 + side);
      fused.inputs.back() = existing_bound(bound);
      if (!fused.inputs.back())
        fused.inputs.back() = rewrite.constant(tensor_of_numbers(type, {}, {bound}));
    }
    return finish(rewrite, std::move(fused), second_.node.is("Clip") ? second_id_ : first_id_);
  }

  ValueId existing_bound(double bound) const {
    for (const Node* node : {&first_.node, &second_.node}) {
      for (const ValueId input : {node->input(1), node->input(2)}) {
        if (input && rewriter_.uniform_value(input) == bound) return input;
      }
    }
    return {};
  }

  /// The readers of the first node, if each is this operator and reads it as its first input.
  std::vector<NodeId> readers_if_all_are(std::string_view op) const {
    const Value& value = model_.value(first_.node.output(0));
    // Only one of the readers asks for all, or the work would be quadratic.
    if (value.is_output() || value.uses[0].node != second_id_) return {};
    std::vector<NodeId> nodes;
    for (const Use& use : value.uses) {
      const ValueId result = model_.node(use.node).output(0);
      if (use.input != 0 || rewriter_.producer(result, first_.node.graph, {op}) != use.node)
        return {};
      nodes.push_back(use.node);
    }
    return nodes;
  }

  static void take_place_of(Rewrite& rewrite, NodeId old, Node node) {
    rewrite.insert_before(old);
    rewrite.name_after(old);
    rewrite.add(std::move(node));
  }

  bool negated_condition() const {
    const std::vector<NodeId> readers = readers_if_all_are("Where");
    if (readers.empty()) return false;
    Rewrite rewrite(rewriter_, first_id_, "Where takes its choices the other way round instead");
    rewrite.remove(first_id_);
    for (const NodeId id : readers) {
      const Node& where = model_.node(id);
      take_place_of(rewrite, id,
                    {.op_type = "Where",
                     .inputs = {first_.node.input(0), where.input(2), where.input(1)},
                     .outputs = where.outputs});
    }
    return rewrite.commit();
  }

  /// What `chains` leaves: steps along one axis, several readers, and lists that cost bytes.
  bool slices() const {
    std::vector<std::pair<NodeId, SliceOperands>> joined;
    for (const NodeId reader : readers_if_all_are("Slice")) {
      auto operands = joined_slices(first_, rewriter_.view(reader));
      if (!operands) return false;
      joined.emplace_back(reader, std::move(*operands));
    }
    if (joined.empty()) return false;
    for (const bool is_compact : {false, true}) {
      Rewrite rewrite(rewriter_, first_id_, joint_reason());
      rewrite.remove(first_id_);
      for (const auto& [reader, operands] : joined) {
        Node slice{.op_type = "Slice",
                   .inputs = {first_.node.input(0)},
                   .outputs = model_.node(reader).outputs,
                   .attributes = operands.attributes};
        for (const std::vector<int64_t>& list : operands.lists)
          slice.inputs.push_back(is_compact ? rewrite.constant(compact_list(list))
                                            : rewrite.integers(list));
        take_place_of(rewrite, reader, std::move(slice));
      }
      if (is_compact || rewrite.objection(Growth::within_savings) != larger_file_reason)
        return rewrite.commit();
    }
    return false;
  }

  Rewriter& rewriter_;
  const Model& model_;
  NodeId first_id_;
  NodeId second_id_;
  NodeView first_;
  NodeView second_;
  size_t input_;
};

bool may_end_pair(const Node& node) {
  static const std::set<std::string_view> others{"AveragePool", "Clip",  "Concat",   "Log",
                                                 "MaxPool",     "Neg",   "Not",      "Slice",
                                                 "Squeeze",     "Where", "Unsqueeze"};
  return others.contains(node.op_type) || has_trait(node, Trait::idempotent);
}

void run_pairs(const PassContext& context) {
  const Model& model = context.model;
  Rewriter rewriter(context);
  rewriter.grant(context.spare_bytes);
  rewriter.for_each_node([&](NodeId id, const NodeView& view) {
    if (!may_end_pair(view.node)) return;
    const size_t count = view.node.is("Concat") ? view.node.inputs.size() : 1;
    for (size_t input = 0; input < count; ++input) {
      const ValueId value = view.node.input(input);
      const NodeId first = value ? model.value(value).producer : NodeId{};
      if (first && rewriter.producer(value, view.node.graph, {model.node(first).op_type}) &&
          PairFuser(rewriter, first, id, input).fuse())
        return;
    }
  });
}

}  // namespace

extern const Pass pairs_pass{
    .name = "pairs",
    .summary = "Replace two nodes by one, as Relu and Clip, Pad and pooling, or Softmax and Log",
    .fidelity = Fidelity::rounding,
    .run = run_pairs,
    .finding = {"node-pairs", "Two nodes where one does",
                "The source calls two functions here, and ONNX has one operator that does both."},
};

}  // namespace tare
