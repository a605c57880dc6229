#include "core/passes/simplify/layers.h"

#include <algorithm>
#include <cmath>

#include "core/ir/queries.h"
#include "core/passes/simplify/affine.h"
#include "core/rewrite/rewrite.h"
#include "core/tensor/floats.h"
#include "core/tensor/lazy_tensors.h"
#include "core/tensor/numbers.h"

namespace tare {
namespace {

using Channels = std::vector<double>;

/// Tells which channel an element of a weight belongs to.
struct ChannelLayout {
  uint64_t channels = 0;
  uint64_t run = 0;
  uint64_t per_group = 0;
  uint64_t group_elements = 0;

  uint64_t channel_of(uint64_t index) const {
    return index / group_elements * per_group + index / run % per_group;
  }

  /// Multiplies the elements from index `first` on by the factors of their channels.
  void scale(uint64_t first, std::span<double> values, const Channels& factors) const {
    // Either a stretch of one channel, or a stretch with one element of each.
    const uint64_t stretch = run == 1 ? per_group : run;
    while (!values.empty()) {
      const size_t count = std::min<uint64_t>(values.size(), stretch - first % stretch);
      const double* factor = &factors[channel_of(first)];
      for (size_t i = 0; i < count; ++i) values[i] *= factor[run == 1 ? i : 0];
      first += count;
      values = values.subspan(count);
    }
  }
};

/// With groups, the weight's first axis says which group's channels `axis` counts.
std::optional<ChannelLayout> layout_along(const Dims& dims, size_t axis, int64_t groups) {
  const uint64_t count = element_count(dims).value_or(0);
  if (count == 0 || groups < 1 || dims[0] % groups != 0) return std::nullopt;
  const auto per_group = static_cast<uint64_t>(dims[axis]);
  const uint64_t run = *element_count(Dims(dims.begin() + axis + 1, dims.end()));
  return ChannelLayout{per_group * groups, run, per_group, count / groups};
}

TensorPtr scaled_weight(const TensorPtr& weight, const Channels& factors,
                        const ChannelLayout& layout) {
  const bool is_half = weight->type == ElementType::float16;
  const TensorPtr scaled =
      computed(is_half ? ElementType::float32 : weight->type, weight->dims,
               [weight, factors, layout](uint64_t first, std::span<double> out) {
                 read_numbers(*weight, first, out);
                 layout.scale(first, out, factors);
               });
  return is_half ? converted(scaled, weight->type) : scaled;
}

double largest_magnitude(const Channels& values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

class Absorber {
 public:
  Absorber(Rewriter& rewriter, NodeId layer, NodeId neighbour)
      : rewriter_(rewriter),
        model_(rewriter.model),
        layer_id_(layer),
        neighbour_id_(neighbour),
        layer_(rewriter.view(layer)),
        neighbour_(rewriter.view(neighbour)),
        weight_(constant_tensor(model_, layer_.node.input(1))),
        type_(weight_ ? weight_->type : layer_.input(1).element),
        dims_(weight_ ? weight_->dims : layer_.input(1).fixed_dims().value_or(Dims{})),
        is_plain_(is_plain_convolution_pair(model_, layer_.node, neighbour_.node)),
        fused_{.op_type = layer_.node.op_type,
               .inputs = layer_.node.inputs,
               .attributes = layer_.node.attributes} {}

  bool take_follower() {
    result_ = neighbour_.node.output(0);
    if (!is_layer()) return false;
    if (is_training_norm(neighbour_)) return refuse("it is in training mode");
    const auto layout = layout_of(Side::output);
    const auto axis = layout ? axis_of(result_rank(), layout->channels) : std::nullopt;
    const auto affine = axis ? affine_by_channel(model_, neighbour_, *axis) : std::nullopt;
    if (!affine || affine->source != layer_.node.output(0)) return false;
    const bool shifts = !affine->shift.empty();
    if (shifts && !make_room_for_bias()) return false;
    std::optional<Channels> bias = current_bias(layout->channels);
    if (!bias || !may_scale(*affine)) return take_as_alpha(*affine, true);
    if (!is_allowed(*affine)) return false;
    const bool adds_one_number = shifts && !neighbour_.node.is("BatchNormalization") &&
                                 affine_operand(model_, neighbour_)->count() == 1;
    for (size_t c = 0; c < bias->size(); ++c) {
      if (!affine->scale.empty()) (*bias)[c] *= affine->scale[c];
      if (adds_one_number && is_lost_beside((*bias)[c], affine->shift[c]))
        return refuse("the bias is too large for so small a term to count in it");
      if (shifts) (*bias)[c] += affine->shift[c];
    }
    if (shifts || layer_.node.input(2)) set_bias(*bias);
    return set_weight(affine->scale, *layout) && put_in_place();
  }

  bool take_leader() {
    result_ = layer_.node.output(0);
    is_plain_ = false;
    if (!is_layer() || (is_norm() && !is("BatchNormalization"))) return false;
    const auto layout = layout_of(Side::input);
    const auto affine = layout ? leader_by_channel(layout->channels) : std::nullopt;
    if (!affine) return false;
    fused_.inputs[0] = affine->source;
    if (!may_scale(*affine) || !weight_) return take_as_alpha(*affine, false);
    if (!is_allowed(*affine)) return false;
    const bool is_taken =
        is("BatchNormalization") ? move_mean(*affine) : shift_bias(affine->shift, *layout);
    return is_taken && set_weight(affine->scale, *layout) && put_in_place();
  }

 private:
  enum class Side : uint8_t { input, output };

  bool is(std::string_view op) const { return layer_.node.is(op); }
  bool is_convolution() const { return is("Conv") || is("ConvTranspose"); }
  bool is_norm() const { return has_trait(layer_.node, Trait::normalization); }
  bool has_channels_last() const {
    return is("MatMul") || is("Gemm") || is("LayerNormalization") || is("RMSNormalization");
  }

  bool is_layer() const {
    if (layer_.node.outputs.size() != 1 || is_training_norm(layer_)) return false;
    if (is_convolution()) return dims_.size() >= 3;
    if (layer_.opset < 7) return false;
    if (is("Gemm") || is("MatMul")) return dims_.size() == 2;
    // Before opset 21, GroupNormalization has one scale for each group.
    return dims_.size() == 1 &&
           (has_channels_last() || is("BatchNormalization") || is("InstanceNormalization") ||
            (is("GroupNormalization") && layer_.opset >= 21));
  }

  /// An epsilon beside a bias. A tiny bias beside a term is just one that was learned so.
  bool is_lost_beside(double bias, double term) const {
    return std::abs(term) < std::abs(bias) && is_swallowed(bias, term, type_);
  }

  bool refuse(const char* reason) const {
    rewriter_.editor.skip(neighbour_id_, reason);
    return false;
  }

  std::optional<ChannelLayout> layout_of(Side side) const {
    if (is_norm()) return layout_along(dims_, 0, 1);
    const bool has_outputs_first = is("Conv") || layer_.integer("transB", 0) != 0;
    const size_t axis = has_outputs_first == (side == Side::output) ? 0 : 1;
    return layout_along(dims_, axis, axis == 1 ? layer_.integer("group", 1) : 1);
  }

  std::optional<size_t> result_rank() const {
    if (is_convolution() || is("Gemm")) return dims_.size();
    return rewriter_.facts()[layer_.node.output(0)].rank();
  }

  std::optional<ChannelAxis> axis_of(std::optional<size_t> rank, uint64_t count) const {
    if (has_channels_last() && rank != 0U)
      return ChannelAxis{count, rank.value_or(1) - 1, rank.value_or(1)};
    return rank >= 2U ? std::optional(ChannelAxis{count, 1, *rank}) : std::nullopt;
  }

  /// The leader must not stretch its input, which the layer would not do in its place.
  std::optional<Affine> leader_by_channel(uint64_t count) const {
    const std::optional<Exprs>& dims = rewriter_.facts()[affine_source(model_, neighbour_)].dims;
    const bool normalizes = neighbour_.node.is("BatchNormalization");
    const TensorPtr operand = normalizes ? nullptr : affine_operand(model_, neighbour_);
    const bool is_single = operand && operand->count() == 1;
    if (is_single && operand->dims.size() <= (dims ? dims->size() : 0))
      return affine_by_channel(model_, neighbour_, {count, 0, operand->dims.size() + 1});
    // Scaling the rows of a MatMul's weight unevenly would make it harder to quantize.
    if (!dims || is("MatMul") || layer_.integer("transA", 0) != 0) return std::nullopt;
    const auto axis = axis_of(dims->size(), count);
    if (!axis || (!normalizes && (*dims)[axis->axis] != static_cast<int64_t>(count)))
      return std::nullopt;
    return affine_by_channel(model_, neighbour_, *axis);
  }

  /// A MatMul becomes a Gemm for that, except with Add, which is `fuse-gemm`'s.
  bool make_room_for_bias() {
    if (!is("MatMul")) return !is("RMSNormalization");
    fused_.op_type = "Gemm";
    return result_rank() == 2U && !neighbour_.node.is("Add") &&
           rewriter_.context.target.runs("Gemm", type_);
  }

  std::optional<Channels> current_bias(uint64_t count) const {
    const ValueId bias = layer_.node.input(2);
    if (!bias) return Channels(count);
    if (!is("Gemm")) return constant_vector(model_, bias, count);
    const TensorPtr addend = constant_tensor(model_, bias);
    if (!addend || !is_numeric(*addend) || layer_.real("beta", 1) == 0) return std::nullopt;
    const bool is_row = addend->count() == count && !addend->dims.empty() &&
                        std::cmp_equal(addend->dims.back(), count);
    if (!is_row && addend->count() != 1) return std::nullopt;
    Channels values = read_numbers(*addend);
    values.resize(count, double{values[0]});
    for (double& value : values) value *= layer_.real("beta", 1);
    return values;
  }

  /// A normalization's weight is small enough to be copied.
  bool may_scale(const Affine& affine) const {
    return affine.scale.empty() ||
           (weight_ && (is_norm() || rewriter_.has_one_reader(layer_.node.input(1))));
  }

  bool is_allowed(const Affine& affine) const {
    using enum ElementType;
    if (!is_floating(type_)) return false;
    if (type_ != float32 && type_ != float64 && type_ != float16)
      return refuse("a weight of lower precision would lose accuracy");
    const auto is_finite = [](double value) { return std::isfinite(value); };
    if (!std::ranges::all_of(affine.scale, is_finite) ||
        !std::ranges::all_of(affine.shift, is_finite))
      return refuse("its numbers are not all finite");
    if (is_plain_) return true;
    const double largest = affine.scale.empty() ? 1 : largest_magnitude(affine.scale);
    if (largest > 0x1p40 || largest < 0x1p-40)
      return refuse("so extreme a scale could take the weight out of its type's range");
    const bool is_decisive = !affine.is_exact() && is_rounding_decisive(model_, result_);
    return !is_decisive || refuse(decisive_rounding_reason);
  }

  /// For a Gemm whose operands cannot be changed.
  bool take_as_alpha(const Affine& affine, bool scales_addend) {
    const bool is_one_factor =
        affine.shift.empty() && std::ranges::min(affine.scale) == std::ranges::max(affine.scale);
    if (!is("Gemm") || type_ != ElementType::float32 || !is_one_factor)
      return weight_ && !may_scale(affine) && refuse("the weight has another reader");
    if (!is_allowed(affine)) return false;
    const auto multiply = [&](const char* name) {
      drop_attribute(name);
      fused_.attributes.push_back(
          real_attribute(name, static_cast<float>(layer_.real(name, 1) * affine.scale[0])));
    };
    multiply("alpha");
    if (scales_addend && layer_.node.input(2)) multiply("beta");
    return put_in_place();
  }

  /// The terms of a large shift would cancel in the layer's sums, and leave their rounding.
  bool is_mild(const Channels& shift) const {
    return largest_magnitude(shift) <= (type_ == ElementType::float16 ? 4 : 256) ||
           refuse("so large a shift would cost accuracy inside the layer");
  }

  /// Padding is not shifted, so only a layer without any can take a shift of its input.
  bool shift_bias(const Channels& shift, const ChannelLayout& inputs) {
    if (shift.empty()) return true;
    const Attribute* pads = layer_.node.attribute("pads");
    const bool is_padded =
        layer_.text("auto_pad", "NOTSET").starts_with("SAME") ||
        (pads && std::ranges::any_of(pads->integers, [](int64_t pad) { return pad != 0; }));
    const auto outputs = layout_of(Side::output);
    auto bias = outputs ? current_bias(outputs->channels) : std::nullopt;
    if ((!is("Conv") && !is("Gemm")) || is_padded || !bias || !is_mild(shift)) return false;
    const double alpha = layer_.real("alpha", 1);
    // Large weights make a small shift large, as in a mask: (1 - x) × -10⁹.
    Channels sums(bias->size());
    Channels squares(bias->size());
    for_each_scaled(shift, inputs, [&](uint64_t index, double term) {
      sums[outputs->channel_of(index)] += alpha * term;
      squares[outputs->channel_of(index)] += alpha * term * alpha * term;
    });
    if (!is_mild({largest_magnitude(sums), std::sqrt(largest_magnitude(squares))})) return false;
    for (size_t c = 0; c < sums.size(); ++c) (*bias)[c] += sums[c];
    set_bias(*bias);
    return true;
  }

  /// x × s + t - mean = s × (x - (mean - t) / s)
  bool move_mean(const Affine& affine) {
    auto mean = constant_vector(model_, layer_.node.input(3), weight_->count());
    if (!mean || std::ranges::count(affine.scale, 0.0) > 0 || !is_mild(affine.shift)) return false;
    for (size_t c = 0; c < mean->size(); ++c) {
      if (!affine.shift.empty()) (*mean)[c] -= affine.shift[c];
      if (!affine.scale.empty()) (*mean)[c] /= affine.scale[c];
    }
    set_vector(3, constant_tensor(model_, layer_.node.input(3))->type, *mean);
    return true;
  }

  template <typename Visit>
  void for_each_scaled(const Channels& factors, const ChannelLayout& layout, Visit visit) const {
    const uint64_t count = weight_->count();
    Channels block;
    for (uint64_t first = 0; first < count; first += block.size()) {
      rewriter_.context.progress.check();
      block.resize(std::min<uint64_t>(block_floats, count - first));
      read_numbers(*weight_, first, block);
      layout.scale(first, block, factors);
      for (size_t i = 0; i < block.size(); ++i) visit(first + i, block[i]);
    }
  }

  /// Below its smallest normal number float16 has fewer digits. That is harmless for the small
  /// elements of a channel, but not for its largest.
  bool fits_half(const Channels& factors, const ChannelLayout& layout) const {
    Channels peaks(layout.channels);
    for_each_scaled(factors, layout, [&](uint64_t index, double value) {
      double& peak = peaks[layout.channel_of(index)];
      peak = std::max(peak, std::abs(value));
    });
    for (size_t c = 0; c < peaks.size(); ++c) {
      if (peaks[c] > 0 && peaks[c] < 0x1p-14 && std::abs(factors[c]) < 1) return false;
    }
    return fit_in_type(peaks, ElementType::float16);
  }

  bool set_weight(const Channels& factors, const ChannelLayout& layout) {
    if (factors.empty()) return true;
    if (type_ == ElementType::float16 && !fits_half(factors, layout))
      return refuse("the scaled weight would not fit float16");
    parameters_[1] = scaled_weight(weight_, factors, layout);
    return true;
  }

  void set_bias(const Channels& bias) {
    drop_attribute("beta");
    set_vector(2, type_, bias);
  }

  void set_vector(size_t input, ElementType type, const Channels& values) {
    overflows_ |= !fit_in_type(values, type);
    parameters_[input] = tensor_of_numbers(type, {std::ssize(values)}, values);
  }

  void drop_attribute(std::string_view name) {
    std::erase_if(fused_.attributes, [&](const Attribute& each) { return each.name == name; });
  }

  bool put_in_place() {
    if (overflows_) return refuse("the new bias would not fit its type");
    for (const ValueId parameter : std::span(layer_.node.inputs).subspan(1)) {
      if (is_weight(model_, parameter) && !rewriter_.context.may_touch(parameter)) return false;
    }
    Rewrite rewrite(rewriter_, neighbour_id_,
                    neighbour_.node.op_type + " is fused into " + layer_.node.op_type);
    rewrite.insert_before(model_.value(result_).producer);
    for (const auto& [input, tensor] : parameters_) {
      // The new weight and bias take the names of the old ones, which go.
      const ValueId old = layer_.node.input(input);
      fused_.inputs.resize(std::max(fused_.inputs.size(), input + 1));
      fused_.inputs[input] = rewrite.constant(
          tensor, old && rewriter_.has_one_reader(old) ? model_.value(old).name : "");
    }
    fused_.outputs = {result_};
    rewrite.name_after(layer_id_);
    rewrite.remove(std::array{layer_id_, neighbour_id_});
    rewrite.add(std::move(fused_));
    return rewrite.commit();
  }

  Rewriter& rewriter_;
  const Model& model_;
  NodeId layer_id_;
  NodeId neighbour_id_;
  NodeView layer_;
  NodeView neighbour_;
  /// Null if it is not a constant.
  TensorPtr weight_;
  ElementType type_;
  Dims dims_;
  bool is_plain_;

  /// The node that will replace both, its output, and the constants that it needs, by input.
  Node fused_;
  ValueId result_;
  std::map<size_t, TensorPtr> parameters_;
  bool overflows_ = false;
};

}  // namespace

bool is_plain_convolution_pair(const Model& model, const Node& layer, const Node& follower) {
  if (!layer.is("Conv") && !layer.is("ConvTranspose")) return false;
  const TensorPtr weight = constant_tensor(model, layer.input(1));
  return weight && bit_width(weight->type) >= 32 &&
         (follower.is("BatchNormalization") || follower.is("Add") || follower.is("Mul"));
}

bool absorb_follower(Rewriter& rewriter, NodeId layer, NodeId follower) {
  return Absorber(rewriter, layer, follower).take_follower();
}

bool absorb_leader(Rewriter& rewriter, NodeId layer, NodeId leader) {
  return Absorber(rewriter, layer, leader).take_leader();
}

}  // namespace tare
