#include "core/passes/precision/quantizing.h"

#include <algorithm>
#include <numeric>
#include <ranges>

#include <fmt/format.h>

#include "core/ir/scopes.h"
#include "core/passes/convert/opset_raising.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/block_search.h"
#include "core/tensor/lazy_tensors.h"

namespace tare {
namespace {

/// Whether a product is x·W or x·W + c.
bool is_plain_product(const Node& node) {
  return std::ranges::all_of(node.attributes, [](const Attribute& attribute) {
    if (attribute.name == "alpha" || attribute.name == "beta")
      return attribute.reals == std::vector{1.0F};
    return attribute.name == "transB" ||
           (attribute.name == "transA" && attribute.integers == std::vector<int64_t>{0});
  });
}

bool has_plain_readers(const Model& model, const WeightRole& role) {
  return role.is_plain && role.weight.tensor->dims.size() == 2 &&
         root_graph(model, model.value(role.weight.value).graph) == main_graph &&
         std::ranges::all_of(role.readers, [&](const WeightReader& reader) {
           const Node& node = model.node(reader.node);
           return reader.channel_axis == role.readers[0].channel_axis && node.output(0) &&
                  model.graph(node.graph).editable && opset_version(model, node.graph) >= 7 &&
                  (reader.kind == WeightReader::Kind::table ||
                   (reader.kind == WeightReader::Kind::product && reader.input == 1 &&
                    is_plain_product(node)));
         });
}

/// Blocks run along the axis that is summed. A convolution of few channels also sums along its
/// kernel, which may be longer. Nothing if they would be so short that their scales outweigh the
/// four bits saved.
std::optional<size_t> block_axis(const WeightRole& role) {
  constexpr int64_t shortest_block = 9;
  const Dims& dims = role.weight.tensor->dims;
  const WeightReader& first = role.readers[0];
  if (dims[first.summed_axis] >= shortest_block) return first.summed_axis;
  const bool has_kernel = first.kind == WeightReader::Kind::convolution && role.views.empty();
  return has_kernel && dims.back() >= shortest_block ? std::optional(dims.size() - 1)
                                                     : std::nullopt;
}

/// ONNX Runtime 1.24 multiplies in integers as if there were no zero points when those lie in an
/// outer graph, which is where the weights of branches are merged.
BlockLevels block_levels(const Model& model, const WeightRole& role, ElementType type) {
  if (type == ElementType::int8) return BlockLevels::eight_bits;
  const auto is_nested = [&](const WeightReader& reader) {
    return model.node(reader.node).graph != main_graph;
  };
  return std::ranges::any_of(role.readers, is_nested) ? BlockLevels::four_bits
                                                      : BlockLevels::four_bits_with_zero_point;
}

class Quantizer {
 public:
  Quantizer(const PassContext& context, const QuantizationScheme& scheme)
      : converter_(context), model_(context.model), scheme_(scheme) {}

  void run() {
    std::vector<Planned> planned = plan();
    if (planned.empty()) {
      const auto is_quantized = [](const StoredWeight& weight) {
        return bit_width(weight.tensor->type) <= 8 && weight.tensor->type != ElementType::boolean;
      };
      if (std::ranges::any_of(converter_.large_weights(), is_quantized))
        converter_.editor.note("The model has weights of 8 bits or fewer already, and they stay.");
      return;
    }
    const int64_t opset = std::ranges::max(planned, {}, &Planned::opset).opset;
    const int64_t had = opset_version(model_, main_graph).value_or(opset);
    const auto is_behind = [&](const Planned& each) {
      return opset_version(model_, model_.value(each.weight.role.weight.value).graph) < each.opset;
    };
    if (std::ranges::any_of(planned, is_behind)) {
      if (raise_opset(converter_.context, std::max(opset, had)) && had < opset) {
        converter_.editor.note(fmt::format("The opset was raised from {} to {}, which {} needs.",
                                           had, opset, type_name(scheme_.type)));
      }
    }
    for (Planned& each : planned) {
      converter_.context.progress.check();
      // Where the opset could not rise, 8 bits in the folded form are the most that can be had.
      if (is_behind(each)) each = plan_weight(each.weight.role, true).value_or(each);
      if (is_behind(each)) {
        converter_.editor.skip(each.weight.role.weight.value,
                               fmt::format("it needs opset {}", each.opset));
      } else if (each.form == Form::direct) {
        rewrite_readers(each.weight, *each.direct);
      } else if (each.form == Form::folded) {
        store_folded(each.weight);
      } else {
        dequantize(each.weight);
      }
    }
  }

 private:
  enum class Form : uint8_t { dequantized, folded, direct };

  struct Planned {
    QuantizedWeight weight;
    Form form = Form::dequantized;
    int64_t opset = 0;
    const DirectForm* direct = nullptr;
  };

  std::vector<Planned> plan() {
    std::vector<WeightRole> roles = find_weight_roles(converter_);
    Progress& progress = converter_.context.progress;
    uint64_t bytes = 0;
    for (const WeightRole& role : roles) bytes += role.weight.tensor->bytes();
    progress.begin("Finding scales", bytes);
    std::vector<Planned> planned;
    for (const WeightRole& role : roles) {
      if (std::optional<Planned> each = plan_weight(role, false))
        planned.push_back(std::move(*each));
    }
    return planned;
  }

  /// Records the skip if the weight stays.
  std::optional<Planned> plan_weight(const WeightRole& role, bool must_fold) const {
    const TensorPtr& tensor = role.weight.tensor;
    const std::optional<size_t> summed =
        scheme_.type == ElementType::int4 && !must_fold ? block_axis(role) : std::nullopt;
    const ElementType type = summed ? ElementType::int4 : ElementType::int8;
    const DirectForm* direct = type == scheme_.type && !must_fold ? direct_form_for(role) : nullptr;
    const bool searches = direct != nullptr && direct->takes_searched_blocks;
    const std::optional<size_t> axis = searches ? role.readers[0].summed_axis : summed;
    const Grouping grouping =
        axis ? Grouping{*axis, scheme_.block} : Grouping{role.readers[0].channel_axis};
    const uint64_t scales = element_count(grouping.scale_dims(tensor->dims)).value_or(0);
    // With a scale for each channel, each also has a zero point.
    if (packed_bytes(type, tensor->count()) + packed_bytes(tensor->type, scales) +
            (axis ? 0 : scales) >=
        tensor->stored_bytes()) {
      converter_.editor.skip(role.weight.value, larger_file_reason);
      return std::nullopt;
    }
    Progress& progress = converter_.context.progress;
    const auto data =
        searches ? quantized_by_search(tensor, grouping, block_levels(model_, role, type), progress)
                 : quantized(tensor, grouping, summed ? int4_levels : int8_levels, progress);
    if (!data) {
      converter_.editor.skip(role.weight.value, "it holds a NaN or an infinity");
      return std::nullopt;
    }
    const QuantizedWeight weight{role, type, grouping, *data};
    if (direct != nullptr) return Planned{weight, Form::direct, direct->opset, direct};
    if (!axis && (must_fold || scheme_.folds ||
                  std::ranges::any_of(role.readers, &WeightReader::is_fused))) {
      // Before opset 9, a Constant node holds no integers.
      return Planned{weight, Form::folded,
                     can_hold_initializers(model_, model_.value(role.weight.value).graph) ? 7 : 9};
    }
    // DequantizeLinear has an axis from opset 13, float16 from 19, and blocks from 21.
    return Planned{weight, Form::dequantized,
                   axis                                   ? 21
                   : tensor->type == ElementType::float16 ? 19
                                                          : 13};
  }

  const DirectForm* direct_form_for(const WeightRole& role) const {
    if (!has_plain_readers(model_, role)) return nullptr;
    const auto found = std::ranges::find_if(
        scheme_.direct, [&](const DirectForm& form) { return form.fits(role, scheme_.block); });
    return found == scheme_.direct.end() ? nullptr : &*found;
  }

  /// They are all 0, but without them ONNX Runtime's optimizer takes a transposed weight for uint8,
  /// and the model does not load.
  ValueId zero_points(Rewrite& rewrite, GraphId graph, const Dims& dims) {
    const auto zeros = [](uint64_t /*first*/, std::span<double> out) { std::ranges::fill(out, 0); };
    ValueId& shared = zero_points_[{graph, dims}];
    if (!model_.contains(shared))
      shared = rewrite.constant(computed(ElementType::int8, dims, zeros),
                                fmt::format("zeros_{}", dims[0]));
    return shared;
  }

  std::string reason(const QuantizedWeight& weight, std::string_view form) const {
    return weight.grouping.block == 0 ? fmt::format("int8, a scale for each channel, {}", form)
                                      : fmt::format("{}, a scale for each {} values, {}",
                                                    type_name(weight.type), scheme_.block, form);
  }

  void dequantize(const QuantizedWeight& weight) {
    const StoredWeight& source = weight.role.weight;
    const auto& [levels, scales, no_zero_points] = weight.data;
    const TensorPtr stored =
        weight.type == ElementType::int4 ? packed_int4(levels.tensor) : levels.tensor;
    Rewrite rewrite(converter_.rewriter, source.value, "");
    converter_.record(source, reason(weight, "behind DequantizeLinear"),
                      stored->bytes() + scales->bytes(), levels.loss);
    Node node{
        .op_type = "DequantizeLinear",
        .inputs = {converter_.add_beside(rewrite, source, type_name(weight.type), stored),
                   converter_.add_beside(rewrite, source, "scale", scales)},
        .attributes = {integer_attribute("axis", static_cast<int64_t>(weight.grouping.axis))}};
    if (weight.type == ElementType::int4) {
      node.attributes.push_back(
          integer_attribute("block_size", static_cast<int64_t>(scheme_.block)));
    } else {
      node.inputs.push_back(zero_points(rewrite, model_.value(source.value).graph, scales->dims));
    }
    rewrite.replace(source.value, rewrite.add(std::move(node))[0]);
    state_permutations(weight.role);
    converter_.editor.note(
        !scheme_.direct.empty()
            ? fmt::format("Some weights do not fit {}, and are behind DequantizeLinear.",
                          scheme_.direct[0].name)
            : "Weights behind DequantizeLinear make the file smaller. A runtime may turn them into "
              "floats on every run, which takes time and memory; the option \"form\" avoids that.");
    rewrite.commit(Growth::none);
  }

  void store_folded(const QuantizedWeight& weight) {
    const StoredWeight& source = weight.role.weight;
    const auto& [levels, scales, no_zero_points] = weight.data;
    const ElementType type = source.tensor->type;
    Dims broadcast(source.tensor->dims.size() - weight.grouping.axis, 1);
    broadcast[0] = scales->dims[0];
    Rewrite rewrite(converter_.rewriter, source.value, "");
    converter_.record(source, reason(weight, "widened on loading"),
                      levels.tensor->bytes() + scales->bytes(), levels.loss);
    const ValueId stored = converter_.add_beside(rewrite, source, "int8", levels.tensor);
    const ValueId steps =
        converter_.add_beside(rewrite, source, "scale", make_tensor(type, broadcast, scales->data));
    // ONNX Runtime's CPU provider folds no arithmetic in float16.
    const ValueId product =
        rewrite.add("Mul", {rewrite.cast(stored, ElementType::int8, ElementType::float32),
                            rewrite.cast(steps, type, ElementType::float32)});
    rewrite.replace(source.value, rewrite.cast(product, ElementType::float32, type));
    converter_.editor.note(
        "A runtime widens the weights behind Cast and Mul once, on loading. They save file size "
        "only.");
    rewrite.commit(Growth::none);
  }

  /// ONNX Runtime's optimizer fails on a dequantized weight whose Transpose has no `perm`.
  void state_permutations(const WeightRole& role) {
    std::vector<int64_t> reversed(role.weight.tensor->dims.size());
    std::iota(reversed.rbegin(), reversed.rend(), 0);
    for (const NodeId view : role.views) {
      if (model_.node(view).is("Transpose") && !model_.node(view).attribute("perm"))
        converter_.editor.set_attribute(view, integers_attribute("perm", reversed));
    }
  }

  void rewrite_readers(const QuantizedWeight& weight, const DirectForm& form) {
    const StoredWeight& source = weight.role.weight;
    Rewrite rewrite(converter_.rewriter, source.value, "");
    const uint64_t bytes = form.apply(converter_, rewrite, weight);
    converter_.record(source, reason(weight, fmt::format("for {}", form.name)), bytes,
                      weight.data.levels.loss);
    for (const NodeId view : weight.role.views | std::views::reverse) {
      converter_.editor.record(Change::Action::removed, view, left_over_reason);
      rewrite.remove(view);
    }
    converter_.editor.record(Change::Action::removed, source.value,
                             "its readers take the quantized form");
    if (!form.note.empty()) converter_.editor.note(std::string(form.note));
    rewrite.commit(Growth::none);
  }

  Converter converter_;
  const Model& model_;
  const QuantizationScheme& scheme_;
  std::map<std::pair<GraphId, Dims>, ValueId> zero_points_;
};

}  // namespace

void quantize_weights(const PassContext& context, const QuantizationScheme& scheme) {
  Quantizer(context, scheme).run();
}

}  // namespace tare
