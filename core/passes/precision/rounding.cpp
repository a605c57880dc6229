#include "core/passes/precision/rounding.h"

#include <algorithm>

#include "core/tensor/lazy_tensors.h"
#include "core/tensor/rounding/balancing.h"
#include "core/tensor/rounding/block_search.h"
#include "core/tensor/transposition.h"

namespace tare {
namespace {

GridKind grid_kind(const Model& model, const WeightRole& role, Scheme scheme) {
  using enum Scheme::Form;
  if (scheme.form == signed_dynamic || scheme.form == static_inputs) return GridKind::seven_bits;
  if (scheme.bits == 8) return GridKind::eight_bits;
  // ONNX Runtime 1.24 multiplies in integers as if there were no zero points when those lie in an
  // outer graph, which is where the weights of branches are merged. In the folded form they would
  // take a byte each, which is more than they are worth.
  const bool is_nested = std::ranges::any_of(role.readers, [&](const WeightReader& reader) {
    return model.node(reader.node).graph != main_graph;
  });
  return is_nested || (scheme.form != nbits && scheme.form != blocked)
             ? GridKind::four_bits
             : GridKind::four_bits_with_zero_point;
}

bool has_searched_blocks(Scheme scheme) {
  return scheme.block > 0 && scheme.can_be_calibrated();
}

/// The tensor that is rounded, and which of its values share a scale.
std::pair<TensorPtr, Grouping> layout_of(const WeightRole& role, Scheme scheme) {
  if (scheme.block == 0) return {role.weight.tensor, {role.readers[0].channel_axis}};
  if (!has_searched_blocks(scheme))
    return {role.weight.tensor, {plain_block_axis(role).value(), scheme.block}};
  const WeightMatrix matrix(role);
  return {matrix.tensor, {matrix.summed_axis, scheme.block}};
}

/// How many neighbouring values of the weight meet neighbouring pixels, or 1.
size_t window_of(const Model& model, const WeightRole& role) {
  constexpr uint64_t largest_window = 256;
  const Dims& dims = role.weight.tensor->dims;
  const auto convolves = [&](const WeightReader& reader) {
    return model.node(reader.node).is("Conv");
  };
  if (!role.views.empty() || dims.size() < 3 || !std::ranges::all_of(role.readers, convolves))
    return 1;
  const uint64_t window = element_count(Dims(dims.begin() + 2, dims.end())).value_or(1);
  return window <= largest_window ? window : 1;
}

TensorPtr shaped_as(const Tensor& tensor, const WeightRole& role) {
  return make_tensor(tensor.type, role.weight.tensor->dims, tensor.data);
}

}  // namespace

RoundedWeight RoundedWeight::with_blocks_along(size_t axis) const {
  if (axis == grouping.axis) return *this;
  return {{{transposed(data.levels.tensor), data.levels.loss},
           transposed(data.scales),
           data.zero_points ? transposed(data.zero_points) : nullptr},
          {axis, grouping.block},
          shifts};
}

std::optional<RoundedWeight> round_weight(const Model& model, const WeightRole& role, Scheme scheme,
                                          Progress& progress) {
  const auto [source, grouping] = layout_of(role, scheme);
  const GridKind kind = grid_kind(model, role, scheme);
  std::optional<Quantized> data = has_searched_blocks(scheme)
                                      ? quantized_by_search(source, grouping, kind, progress)
                                      : quantized(source, grouping, levels_of(kind), progress);
  if (!data) return std::nullopt;
  const size_t window = window_of(model, role);
  if (window > 1 && scheme.can_be_calibrated() && !data->zero_points)
    data->levels = balanced_levels(source, data->scales, grouping, levels_of(kind), window);
  return RoundedWeight{*data, grouping};
}

bool can_calibrate(const Model& model, const WeightRole& role) {
  const WeightReader& reader = role.readers[0];
  const Node& node = model.node(reader.node);
  const auto is_set = [&](const char* name, int64_t usual) {
    const Attribute* attribute = node.attribute(name);
    return attribute != nullptr && attribute->integers != std::vector{usual};
  };
  if (reader.is_lookup() || reader.input != 1 || is_weight(model, node.input(0))) return false;
  if (node.is("Conv")) return role.views.empty() && !is_set("group", 1);
  return role.weight.tensor->dims.size() == 2 && !node.is("Einsum") && !is_set("transA", 0);
}

std::vector<RoundedWeight> calibrate_weight(const Model& model, const WeightRole& role,
                                            std::span<const Scheme> schemes,
                                            const ErrorFeedback& feedback, Progress& progress) {
  std::vector<GridChoice> choices;
  for (const Scheme& scheme : schemes)
    choices.push_back({grid_kind(model, role, scheme), scheme.block});
  const WeightMatrix matrix(role);
  std::vector<RoundedWeight> results;
  for (Calibrated& each : feedback.round(*matrix.tensor, matrix.summed_axis, choices, progress)) {
    const uint64_t block = schemes[results.size()].block;
    RoundedWeight& result =
        results.emplace_back(each.data, Grouping{1, block}, std::move(each.shifts));
    if (block > 0) continue;
    TensorPtr& levels = result.data.levels.tensor;
    levels = matrix.summed_axis == 0 ? transposed(levels) : shaped_as(*levels, role);
    result.grouping.axis = role.readers[0].channel_axis;
  }
  return results;
}

RoundedWeight placeholder(const Model& model, const WeightRole& role, Scheme scheme) {
  const auto ones = [](ElementType type, const Dims& dims) {
    const auto fill = [](uint64_t /*first*/, std::span<double> out) { std::ranges::fill(out, 1); };
    return converted(computed(ElementType::float32, dims, fill), type);
  };
  const auto [source, grouping] = layout_of(role, scheme);
  const Dims grid_dims = grouping.scale_dims(source->dims);
  const bool has_zeros = grid_kind(model, role, scheme) == GridKind::four_bits_with_zero_point;
  return {{{ones(ElementType::int8, source->dims)},
           ones(has_searched_blocks(scheme) ? ElementType::float16 : source->type, grid_dims),
           has_zeros ? ones(ElementType::int8, grid_dims) : nullptr},
          grouping};
}

TensorPtr restored(const WeightRole& role, Scheme scheme, const RoundedWeight& rounded) {
  const TensorPtr floats = restored(rounded.data, rounded.grouping, role.weight.tensor->type);
  const bool is_turned =
      has_searched_blocks(scheme) && rounded.grouping.axis != WeightMatrix(role).summed_axis;
  return shaped_as(is_turned ? *transposed(floats) : *floats, role);
}

}  // namespace tare
